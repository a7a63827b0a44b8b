package wasmudf.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.FileSourceStrategy;
import scala.collection.immutable.Seq;

/** Plans {@link EvalPlugins}. */
final class BatchStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return Scala.seq(plan instanceof EvalPlugins node ? List.of(plan(node)) : List.of());
  }

  private SparkPlan plan(EvalPlugins node) {
    // A scan of partitioned files comes with a projection that only drops or reorders columns, and
    // would turn the batches into rows. It can as well come after the calls.
    Seq<SparkPlan> scans = FileSourceStrategy.apply(node.child);
    if (scans.nonEmpty()
        && scans.head() instanceof ProjectExec project
        && project.child().supportsColumnar()
        && project.projectList().forall(Attribute.class::isInstance)) {
      project.child().setLogicalLink(node.child);
      return new ProjectExec(
          Scala.seq(Scala.asJava(node.output())), evaluate(node, project.child()));
    }
    return evaluate(node, planLater(node.child));
  }

  private static SparkPlan evaluate(EvalPlugins node, SparkPlan input) {
    return new EvalPluginsExec(node.guards, node.calls, node.results, input);
  }
}
