package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Gives every session the functions of every plugin jar that the application was started with:
 *
 * <pre>spark-submit --jars text.jar --conf spark.sql.extensions=wasmudf.spark.Extension ...</pre>
 */
public final class Extension implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    List<String> taken = new ArrayList<>();
    FunctionRegistry.functionSet().foreach(builtIn -> taken.add(builtIn.funcName()));
    TableFunctionRegistry.functionSet().foreach(builtIn -> taken.add(builtIn.funcName()));
    Registration.Registry registry =
        new Registration.Registry() {
          @Override
          public void addFunction(
              ExpressionInfo info, Function1<Seq<Expression>, Expression> builder) {
            extensions.injectFunction(
                new Tuple3<>(new FunctionIdentifier(info.getName()), info, builder));
          }

          @Override
          public void addTableFunction(
              ExpressionInfo info, Function1<Seq<Expression>, LogicalPlan> builder) {
            extensions.injectTableFunction(
                new Tuple3<>(new FunctionIdentifier(info.getName()), info, builder));
          }
        };
    for (Registration plugin :
        Registration.ofJars(Thread.currentThread().getContextClassLoader())) {
      taken.addAll(plugin.addTo(registry, taken));
    }
    return BoxedUnit.UNIT;
  }
}
