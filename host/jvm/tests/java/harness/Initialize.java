package harness;

import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** Initialises the scalar function whose class is named, which loads the native library. */
public final class Initialize {
  private Initialize() {}

  public static void main(String[] arguments) throws Exception {
    GenericUDF function = (GenericUDF) Class.forName(arguments[0]).getConstructor().newInstance();
    function.initialize(new ObjectInspector[0]);
  }
}
