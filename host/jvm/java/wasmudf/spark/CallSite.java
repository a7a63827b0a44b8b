package wasmudf.spark;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;
import wasmudf.Arguments;
import wasmudf.Call;
import wasmudf.ColumnWriter;
import wasmudf.Environment;
import wasmudf.Plugin;
import wasmudf.Type;

/** What analysis settled about a call. The optimiser may go on to rewrite its arguments. */
final class CallSite implements Serializable {
  private static final long serialVersionUID = 1L;

  final Plugin.Function function;
  final DataType dataType;

  private final Environment environment = SparkEnvironment.current();
  private final Map<String, String> ownFiles;
  private final Type resultType;

  /** Fails on wrong types, a missing side file, and whatever else binding can find out. */
  CallSite(Plugin.Function function, Registration registration, Seq<Expression> arguments) {
    this.function = function;
    ownFiles = registration.files();
    environment.settings.putAll(registration.settings());
    environment.files.putAll(ownFiles);
    resultType = call(arguments, null).resultType();
    dataType = SparkTypes.dataTypeOf(resultType);
  }

  Call call(Seq<Expression> arguments) {
    return call(arguments, resultType);
  }

  private Call call(Seq<Expression> expressions, Type resultType) {
    Arguments arguments = new Arguments();
    for (Expression expression : Scala.asJava(expressions)) {
      Type type = SparkTypes.typeOf(expression.dataType(), function.sqlName);
      InternalRow constant = constant(expression);
      if (constant == null) {
        arguments.addColumn(type);
      } else {
        ColumnWriter value = new ColumnWriter(type);
        SparkValues.write(constant, 0, value);
        arguments.addConstant(value);
      }
    }
    return new Call(environment, function.plugin, function.name, arguments, resultType);
  }

  /** A row of the expression's one value, or null if it has none yet. */
  private static InternalRow constant(Expression expression) {
    if (!expression.foldable()) {
      return null;
    }
    try {
      return new GenericInternalRow(new Object[] {expression.eval(null)});
    } catch (Exception e) {
      // Such as 1 / 0, which must fail only if a row reaches it.
      return null;
    }
  }

  boolean isDeterministic(Seq<Expression> arguments) {
    return !function.isVolatile && arguments.forall(Expression::deterministic);
  }

  /** The application's files are left out, since Spark never changes a file once it is added. */
  private List<Object> identity() {
    return List.of(function.plugin, function.name, environment.settings, ownFiles);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CallSite site && identity().equals(site.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }
}
