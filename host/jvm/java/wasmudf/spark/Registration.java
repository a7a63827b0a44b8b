package wasmudf.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Map.Map1;
import scala.collection.immutable.Seq;
import wasmudf.Plugin;
import wasmudf.Resources;
import wasmudf.WasmUdfException;

/**
 * A plugin and the options that it is registered with.
 *
 * @param settings these win over the session's
 * @param files each side file's name, and the name that Spark knows it by
 */
record Registration(
    String sha256, String prefix, Map<String, String> settings, Map<String, String> files) {
  private static final String DESCRIPTOR = "META-INF/wasm-udf/plugin.properties";

  /** Where functions are put. */
  interface Registry {
    void addFunction(ExpressionInfo info, Function1<Seq<Expression>, Expression> builder);

    void addTableFunction(ExpressionInfo info, Function1<Seq<Expression>, LogicalPlan> builder);
  }

  /** One for each jar from {@code wasm-udf jar} that the application has. */
  static List<Registration> ofJars(ClassLoader loader) {
    List<Registration> found = new ArrayList<>();
    try {
      for (URL url : Collections.list(loader.getResources(DESCRIPTOR))) {
        Properties descriptor = new Properties();
        try (InputStream in = Resources.open(url)) {
          descriptor.load(in);
        }
        String sha256 = descriptor.getProperty("sha256");
        found.add(new Registration(sha256, descriptor.getProperty("prefix"), Map.of(), Map.of()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found.stream().distinct().toList();
  }

  /** What DESCRIBE FUNCTION shows as the class, and how a plugin knows its own functions. */
  String className() {
    return "wasm-udf:" + sha256;
  }

  /** Adds every function, or none if one's name is taken. Gives the names. */
  List<String> addTo(Registry registry, Collection<String> taken) {
    List<String> names = new ArrayList<>();
    for (Plugin.Function function : Plugin.functions(sha256, settings, prefix, taken)) {
      ExpressionInfo info =
          new ExpressionInfo(
              className(),
              null,
              function.sqlName,
              function.summary,
              function.details.isEmpty() ? "" : "\n" + function.details + "\n",
              "",
              "",
              "",
              "",
              "",
              "");
      registry.addFunction(info, arguments -> expression(function, arguments));
      if (function.kind.equals("table")) {
        registry.addTableFunction(info, arguments -> relation(expression(function, arguments)));
      }
      names.add(function.sqlName);
    }
    return names;
  }

  private Expression expression(Plugin.Function function, Seq<Expression> arguments) {
    BatchRule.install(SparkSession.active());
    CallSite site;
    try {
      site = new CallSite(function, this, arguments);
    } catch (WasmUdfException e) {
      throw Registration.<RuntimeException>unchecked(analysisError(e.getMessage()));
    }
    return switch (function.kind) {
      case "table" -> new TableCall(site, arguments);
      case "aggregate" -> new AggregateCall(site, arguments, 0, 0);
      default -> new ScalarCall(site, arguments);
    };
  }

  private static LogicalPlan relation(Expression call) {
    return new Generate(
        (Generator) call,
        Scala.seq(List.of()),
        false,
        Option.empty(),
        Scala.seq(List.of()),
        new OneRowRelation());
  }

  private static AnalysisException analysisError(String message) {
    return new AnalysisException("USER_RAISED_EXCEPTION", new Map1<>("errorMessage", message));
  }

  /** Scala has no checked exceptions, so its callers expect this one undeclared. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> E unchecked(Exception exception) throws E {
    throw (E) exception;
  }
}
