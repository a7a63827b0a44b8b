package wasmudf.hive;

import java.io.Serializable;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import wasmudf.Arguments;
import wasmudf.Batch;
import wasmudf.Binding;
import wasmudf.Call;
import wasmudf.ColumnWriter;
import wasmudf.Environment;
import wasmudf.Type;
import wasmudf.WasmUdfException;

/** What the three kinds of Hive function share: a call that is planned, shipped, and then bound. */
final class CallSite implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String plugin;
  private final String function;
  private Environment environment;
  private Call call;

  private transient ObjectInspector[] inspectors;
  private transient Binding binding;
  private transient Batch row;

  /**
   * @param environment null to take the one in force at {@link #plan}
   */
  CallSite(String plugin, String function, Environment environment) {
    this.plugin = plugin;
    this.function = function;
    this.environment = environment;
  }

  CallSite unboundCopy() {
    CallSite copy = new CallSite(plugin, function, environment);
    copy.call = call;
    return copy;
  }

  String function() {
    return function;
  }

  /** Checks the arguments. Engines ask many times, so the same arguments are checked only once. */
  ObjectInspector plan(ObjectInspector[] inspectors) throws UDFArgumentException {
    close();
    try {
      if (environment == null) {
        environment = HiveEnvironment.current();
      }
      Call planned = new Call(environment, plugin, function, describe(inspectors), null);
      if (call == null || !call.hasSameArguments(planned)) {
        call = planned;
      }
      readWith(inspectors);
      return resultInspector();
    } catch (WasmUdfException e) {
      throw new UDFArgumentException(e.getMessage());
    }
  }

  private Arguments describe(ObjectInspector[] inspectors) {
    HiveTypes types = new HiveTypes(function, environment);
    Arguments arguments = new Arguments();
    for (ObjectInspector inspector : inspectors) {
      Type type = types.typeOf(inspector);
      if (inspector instanceof ConstantObjectInspector || type.kind == Type.Kind.NULL) {
        ColumnWriter value = new ColumnWriter(type);
        writeConstant(inspector, value);
        arguments.addConstant(value);
      } else {
        arguments.addColumn(type);
      }
    }
    return arguments;
  }

  private static void writeConstant(ObjectInspector inspector, ColumnWriter out) {
    if (out.type.kind == Type.Kind.NULL) {
      out.putNull();
    } else {
      Object value = ((ConstantObjectInspector) inspector).getWritableConstantValue();
      HiveValues.write(value, inspector, out);
    }
  }

  ObjectInspector resultInspector() {
    return new HiveTypes(function, environment).inspectorOf(call.resultType());
  }

  /** Says how the rows will come, which may differ between the stages of a query. */
  void readWith(ObjectInspector[] inspectors) {
    this.inspectors = inspectors;
  }

  /** The positions of the arguments that are not constants. */
  int[] columnPositions() {
    return call.columnPositions;
  }

  void write(Object[] arguments, Batch out) {
    for (int i = 0; i < out.columns.length; i++) {
      int position = call.columnPositions[i];
      HiveValues.write(arguments[position], inspectors[position], out.columns[i]);
    }
  }

  /** A batch of just this row. */
  Batch batchOf(Object[] arguments) {
    if (row == null) {
      row = call.newBatch();
    }
    row.clear();
    write(arguments, row);
    row.endRow();
    return row;
  }

  Binding binding() {
    if (binding == null) {
      binding = new Binding(call);
    }
    return binding;
  }

  void close() {
    if (binding != null) {
      binding.close();
    }
    binding = null;
    row = null;
  }
}
