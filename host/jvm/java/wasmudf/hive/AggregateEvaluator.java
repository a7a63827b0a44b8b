package wasmudf.hive;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;
import wasmudf.Accumulator;

/** Runs an aggregate in any of Hive's modes. A partial result is the plugin's saved state. */
public final class AggregateEvaluator extends GenericUDAFEvaluator implements Serializable {
  private static final long serialVersionUID = 1L;

  private CallSite site;
  private transient BinaryObjectInspector partialInspector;
  private transient boolean hasSeenRow;

  /** For Hive, which copies evaluators by reflection. */
  public AggregateEvaluator() {}

  AggregateEvaluator(CallSite site) {
    this.site = site;
  }

  @AggregationType(estimable = true)
  private static final class Group extends AbstractAggregationBuffer {
    final Accumulator accumulator = new Accumulator();

    @Override
    public int estimate() {
      return (int) Math.min(accumulator.size(), Integer.MAX_VALUE);
    }
  }

  private static Accumulator accumulator(Object group) {
    return ((Group) group).accumulator;
  }

  @Override
  public ObjectInspector init(Mode mode, ObjectInspector[] parameters) throws HiveException {
    super.init(mode, parameters);
    if (mode == Mode.PARTIAL1 || mode == Mode.COMPLETE) {
      site.readWith(parameters);
    } else {
      partialInspector = (BinaryObjectInspector) parameters[0];
    }
    return mode == Mode.PARTIAL1 || mode == Mode.PARTIAL2
        ? PrimitiveObjectInspectorFactory.writableBinaryObjectInspector
        : site.resultInspector();
  }

  @Override
  public AbstractAggregationBuffer getNewAggregationBuffer() {
    return new Group();
  }

  @Override
  @SuppressWarnings("deprecation")
  public void reset(AggregationBuffer group) {
    accumulator(group).clear();
  }

  @Override
  @SuppressWarnings("deprecation")
  public void iterate(AggregationBuffer group, Object[] arguments) {
    if (!hasSeenRow && isPlaceholder()) {
      return;
    }
    hasSeenRow = true;
    Accumulator accumulator = accumulator(group);
    site.write(arguments, accumulator.input(site.binding()));
    accumulator.endRow(site.binding());
  }

  /**
   * A task with no input makes up one row of NULLs as it closes, which an aggregate that takes NULL
   * would count. Only the caller tells it from a real row.
   */
  private static boolean isPlaceholder() {
    return Arrays.stream(new Throwable().getStackTrace())
        .filter(frame -> frame.getClassName().endsWith(".GroupByOperator"))
        .findFirst()
        .filter(frame -> frame.getMethodName().equals("closeOp"))
        .isPresent();
  }

  @Override
  @SuppressWarnings("deprecation")
  public Object terminatePartial(AggregationBuffer group) {
    return new BytesWritable(accumulator(group).save(site.binding()));
  }

  @Override
  @SuppressWarnings("deprecation")
  public void merge(AggregationBuffer group, Object partial) {
    if (partial != null) {
      byte[] state = partialInspector.getPrimitiveWritableObject(partial).copyBytes();
      accumulator(group).merge(site.binding(), state);
    }
  }

  @Override
  @SuppressWarnings("deprecation")
  public Object terminate(AggregationBuffer group) {
    return HiveValues.read(accumulator(group).finish(site.binding()), 0);
  }

  @Override
  public void close() {
    site.close();
  }
}
