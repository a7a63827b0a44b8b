package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.RemoveNoopOperators;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Moves scalar calls into {@link EvalPlugins} operators, after Spark's own optimisations. */
final class BatchRule extends Rule<LogicalPlan> {
  private static final BatchRule INSTANCE = new BatchRule();

  /** Up to this LIMIT, calling a row at a time beats working out a batch that is then dropped. */
  private static final int SMALL_LIMIT = 1000;

  /** These lists, unlike a session extension's rules, can be added to while a session runs. */
  static synchronized void install(SparkSession session) {
    ExperimentalMethods methods = session.experimental();
    if (!methods.extraOptimizations().contains(INSTANCE)) {
      methods.extraStrategies_$eq(
          Scala.concat(methods.extraStrategies(), Scala.seq(List.of(new BatchStrategy()))));
      methods.extraOptimizations_$eq(
          Scala.concat(methods.extraOptimizations(), Scala.seq(List.of(INSTANCE))));
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A correlated subquery comes here again as a join, and Spark can turn only its own operators.
    if (plan instanceof Subquery subquery && subquery.correlated()) {
      return plan;
    }
    if (!anyExpression(plan, ScalarCall.class::isInstance)
        || anyExpression(plan, BatchRule::asksForCurrentFile)) {
      return plan;
    }
    LogicalPlan rewritten = rewrite(plan);
    return rewritten == plan ? plan : RemoveNoopOperators.apply(ColumnPruning.apply(rewritten));
  }

  private static boolean anyExpression(LogicalPlan plan, scala.Function1<Expression, Object> test) {
    return plan.exists(node -> node.expressions().exists(root -> root.exists(test)));
  }

  /** Reading a batch ahead would change the answer. */
  private static boolean asksForCurrentFile(Expression expression) {
    return expression instanceof InputFileName
        || expression instanceof InputFileBlockStart
        || expression instanceof InputFileBlockLength;
  }

  private static LogicalPlan rewrite(LogicalPlan original) {
    if (original instanceof LocalLimit limit
        && limit.child() instanceof Project
        && limit.limitExpr() instanceof Literal rows
        && (int) rows.value() <= SMALL_LIMIT) {
      return original.mapChildren(project -> project.mapChildren(BatchRule::rewrite));
    }
    LogicalPlan plan = original.mapChildren(BatchRule::rewrite);
    if (plan instanceof Filter filter) {
      return rewriteFilter(filter);
    }
    Extractor extractor = new Extractor();
    LogicalPlan rewritten = plan;
    if (plan instanceof Project || plan instanceof Generate) {
      rewritten = plan.mapExpressions(extractor::extract);
    } else if (plan instanceof Aggregate) {
      rewritten = plan.mapExpressions(extractor::extractFromAggregates);
    }
    if (extractor.isEmpty()) {
      return plan;
    }
    rewritten = rewritten.mapChildren(extractor::evaluateOver);
    return plan instanceof Generate ? withOutputOf(plan, rewritten) : rewritten;
  }

  /**
   * Conditions that can go first stay next to the scan, which prunes partitions and rows by them.
   */
  private static LogicalPlan rewriteFilter(Filter filter) {
    List<Expression> before = new ArrayList<>();
    List<Expression> after = new ArrayList<>();
    for (Expression condition :
        Scala.asJava(filter.splitConjunctivePredicates(filter.condition()))) {
      boolean goesFirst = after.isEmpty() ? !Extractor.hasCall(condition) : cannotFail(condition);
      (goesFirst ? before : after).add(condition);
    }
    Extractor extractor = new Extractor();
    Expression rest = after.stream().reduce(And::new).map(extractor::extract).orElse(null);
    if (extractor.isEmpty()) {
      return filter;
    }
    LogicalPlan input =
        before.isEmpty()
            ? filter.child()
            : new Filter(before.stream().reduce(And::new).get(), filter.child());
    return withOutputOf(filter, new Filter(rest, extractor.evaluateOver(input)));
  }

  private static boolean cannotFail(Expression condition) {
    return condition instanceof DynamicPruning
        || condition instanceof Attribute
        || condition instanceof Literal
        || (condition instanceof Predicate && condition.children().forall(BatchRule::cannotFail));
  }

  private static LogicalPlan withOutputOf(LogicalPlan original, LogicalPlan rewritten) {
    return new Project(Scala.seq(Scala.asJava(original.output())), rewritten);
  }
}
