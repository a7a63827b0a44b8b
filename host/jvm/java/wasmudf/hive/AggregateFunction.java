package wasmudf.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import wasmudf.Environment;

/** The superclass of each aggregate's class in a plugin's jar. */
public abstract class AggregateFunction extends AbstractGenericUDAFResolver {
  private final String plugin;
  private final String function;

  /**
   * Spark makes one of these objects for a call, and sends it to tasks to make evaluators there.
   */
  private volatile CallSite sparkSite;

  /** Jars of every release call this constructor, and the first jar added supplies it to all. */
  protected AggregateFunction(String pluginSha256, String function) {
    this.plugin = pluginSha256;
    this.function = function;
  }

  @Override
  public GenericUDAFEvaluator getEvaluator(GenericUDAFParameterInfo info) throws SemanticException {
    if (info.isWindowing() && info.isDistinct()) {
      throw new UDFArgumentException(
          function + ": Hive does not apply DISTINCT over a window; use a subquery");
    }
    CallSite site = sparkSite == null ? null : sparkSite.unboundCopy();
    Environment environment = site == null ? HiveEnvironment.current() : null;
    if (site == null) {
      site = new CallSite(plugin, function, environment);
    }
    site.plan(info.getParameterObjectInspectors());
    // Hive shares one of these objects between all queries, so there it must remember nothing.
    if (!(environment instanceof HiveEnvironment)) {
      sparkSite = site.unboundCopy();
    }
    return new AggregateEvaluator(site);
  }
}
