package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SessionState;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** Registers plugins, for the batch path, in a session that is already running. */
public final class WasmUdf {
  private final SparkSession session;

  public WasmUdf(SparkSession session) {
    this.session = session;
  }

  /** Registers the functions of every plugin jar that the session has, and gives their names. */
  public static List<String> register(SparkSession session) {
    List<String> names = new ArrayList<>();
    for (Registration plugin : Registration.ofJars(session.sharedState().jarClassLoader())) {
      names.addAll(new WasmUdf(session).register(plugin));
    }
    return names;
  }

  /**
   * Registers one plugin that an added jar holds, and gives its functions' names.
   *
   * @param prefix empty for none
   * @param settings limits by name, and {@code null_on_error}
   * @param files for each side file's name, the name of a file that has been added to Spark
   */
  public List<String> register(
      String sha256, String prefix, Map<String, String> settings, Map<String, String> files) {
    return register(new Registration(sha256, prefix, Map.copyOf(settings), Map.copyOf(files)));
  }

  private List<String> register(Registration plugin) {
    SessionState state = session.sessionState();
    Registration.Registry registry =
        new Registration.Registry() {
          @Override
          public void addFunction(
              ExpressionInfo info, Function1<Seq<Expression>, Expression> builder) {
            state.functionRegistry().registerFunction(temporary(info), info, builder);
          }

          @Override
          public void addTableFunction(
              ExpressionInfo info, Function1<Seq<Expression>, LogicalPlan> builder) {
            state.tableFunctionRegistry().registerFunction(temporary(info), info, builder);
          }
        };
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(session.sharedState().jarClassLoader());
    try {
      return plugin.addTo(registry, takenNames(state.catalog(), plugin));
    } finally {
      thread.setContextClassLoader(previous);
    }
  }

  private static FunctionIdentifier temporary(ExpressionInfo info) {
    return new FunctionIdentifier(info.getName(), Option.apply("session"), Option.apply("system"));
  }

  /** A plugin's own names are free, so that registering it again only changes its options. */
  private static List<String> takenNames(SessionCatalog catalog, Registration plugin) {
    List<String> taken = new ArrayList<>();
    for (var function : Scala.asJava(catalog.listFunctions(catalog.getCurrentDatabase()))) {
      String name = function._1().funcName();
      if (!catalog
          .lookupBuiltinOrTempFunction(name)
          .exists(info -> plugin.className().equals(info.getClassName()))) {
        taken.add(name);
      }
    }
    return taken;
  }
}
