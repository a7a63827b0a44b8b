package wasmudf.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import wasmudf.Binding;
import wasmudf.Column;
import wasmudf.WasmUdfException;

/** The superclass of each table function's class in a plugin's jar. */
public abstract class TableFunction extends GenericUDTF {
  private final CallSite site;

  /** Jars of every release call this constructor, and the first jar added supplies it to all. */
  protected TableFunction(String pluginSha256, String function) {
    site = new CallSite(pluginSha256, function, null);
  }

  @Override
  public StructObjectInspector initialize(StructObjectInspector arguments)
      throws UDFArgumentException {
    return (StructObjectInspector)
        site.plan(
            arguments.getAllStructFieldRefs().stream()
                .map(StructField::getFieldObjectInspector)
                .toArray(ObjectInspector[]::new));
  }

  @Override
  public void process(Object[] arguments) throws HiveException {
    Binding binding = site.binding();
    try {
      Column rows = binding.startRows(site.batchOf(arguments));
      for (; rows != null; rows = binding.moreRows()) {
        for (int row = 0; row < rows.length; row++) {
          forward(HiveValues.read(rows, row));
        }
      }
    } catch (WasmUdfException e) {
      throw new HiveException(e.getMessage());
    } finally {
      binding.dropRows();
    }
  }

  @Override
  public void close() {
    site.close();
  }

  @Override
  public String toString() {
    return site.function();
  }
}
