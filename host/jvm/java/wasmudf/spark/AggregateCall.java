package wasmudf.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import wasmudf.Accumulator;
import wasmudf.Binding;

/** An aggregate's call. Spark shuffles the plugin's saved states, not the rows. */
public final class AggregateCall extends TypedImperativeAggregate<Accumulator>
    implements CaseClass, Serializable {
  private static final long serialVersionUID = 1L;

  private final CallSite site;
  private final Seq<Expression> arguments;
  private final int mutableOffset;
  private final int inputOffset;
  private transient BoundCall bound;

  public AggregateCall(
      CallSite site, Seq<Expression> arguments, int mutableOffset, int inputOffset) {
    this.site = site;
    this.arguments = arguments;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  private Binding binding() {
    if (bound == null) {
      bound = new BoundCall(site, arguments);
    }
    return bound.binding;
  }

  @Override
  public Accumulator createAggregationBuffer() {
    return new Accumulator();
  }

  @Override
  public Accumulator update(Accumulator group, InternalRow row) {
    Binding binding = binding();
    bound.write(row, group.input(binding));
    group.endRow(binding);
    return group;
  }

  @Override
  public Accumulator merge(Accumulator group, Accumulator later) {
    group.merge(binding(), later.save(binding()));
    return group;
  }

  @Override
  public Object eval(Accumulator group) {
    return SparkValues.read(group.finish(binding()), 0);
  }

  @Override
  public byte[] serialize(Accumulator group) {
    return group.save(binding());
  }

  @Override
  public Accumulator deserialize(byte[] state) {
    Accumulator group = new Accumulator();
    group.merge(binding(), state);
    return group;
  }

  /** The result for no rows, which Spark needs when it turns a correlated subquery into a join. */
  @Override
  public Option<Literal> defaultResult() {
    try (Binding binding = new Binding(site.call(arguments))) {
      Object result = SparkValues.read(new Accumulator().finish(binding), 0);
      return Option.apply(new Literal(result, dataType()));
    }
  }

  @Override
  public DataType dataType() {
    return site.dataType;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public boolean deterministic() {
    return site.isDeterministic(arguments);
  }

  @Override
  public Seq<Expression> children() {
    return arguments;
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new AggregateCall(site, arguments, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new AggregateCall(site, arguments, mutableOffset, offset);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> arguments) {
    return new AggregateCall(site, arguments, mutableOffset, inputOffset);
  }

  @Override
  public String prettyName() {
    return site.function.sqlName;
  }

  @Override
  public Iterator<Object> flatArguments() {
    return arguments.iterator().map(argument -> argument);
  }

  @Override
  public List<Object> fields() {
    return List.of(site, arguments, mutableOffset, inputOffset);
  }

  @Override
  public boolean equals(Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
