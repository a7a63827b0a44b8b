package wasmudf.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import wasmudf.WasmUdfException;

/** The superclass of each scalar function's class in a plugin's jar. */
public abstract class ScalarFunction extends GenericUDF {
  private CallSite site;
  private transient Object[] values;

  /** Jars of every release call this constructor, and the first jar added supplies it to all. */
  protected ScalarFunction(String pluginSha256, String function) {
    site = new CallSite(pluginSha256, function, null);
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    values = new Object[arguments.length];
    return site.plan(arguments);
  }

  /**
   * Any answer but null stops Hive and Spark from calling the function while they plan, where a
   * call in a CASE branch that is never taken could fail the query.
   */
  @Override
  public String[] getRequiredFiles() {
    return new String[0];
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    for (int position : site.columnPositions()) {
      values[position] = arguments[position].get();
    }
    try {
      return HiveValues.read(site.binding().evaluate(site.batchOf(values)), 0);
    } catch (WasmUdfException e) {
      throw new HiveException(e.getMessage());
    }
  }

  @Override
  public void copyToNewInstance(Object copy) throws UDFArgumentException {
    super.copyToNewInstance(copy);
    ((ScalarFunction) copy).site = site.unboundCopy();
  }

  @Override
  public String getDisplayString(String[] arguments) {
    return getStandardDisplayString(site.function(), arguments);
  }

  @Override
  public void close() {
    site.close();
  }
}
