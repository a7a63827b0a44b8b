package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.Metadata;
import scala.Option;
import scala.Tuple2;

/**
 * Takes the scalar calls out of one operator's expressions, leaving columns in their place.
 *
 * <p>Each call gets a guard: the condition under which Spark would have reached it. So a row that
 * CASE, IF, AND, OR, COALESCE or FILTER excludes is never sent to the plugin. A call whose guard
 * cannot be stated stays where it is, and runs a row at a time.
 */
final class Extractor {
  private static final Expression ALWAYS = Literal.TrueLiteral();

  private final List<Expression> guards = new ArrayList<>();
  private final List<Expression> calls = new ArrayList<>();
  private final List<Attribute> results = new ArrayList<>();

  static boolean hasCall(Expression expression) {
    return expression.exists(node -> node instanceof ScalarCall);
  }

  boolean isEmpty() {
    return calls.isEmpty();
  }

  /** {@code child} with the columns that the extracted calls give. */
  LogicalPlan evaluateOver(LogicalPlan child) {
    return new EvalPlugins(Scala.seq(guards), Scala.seq(calls), Scala.seq(results), child);
  }

  Expression extract(Expression expression) {
    return extract(expression, ALWAYS);
  }

  /** Takes only calls that see input rows: those inside an aggregate function or its FILTER. */
  Expression extractFromAggregates(Expression expression) {
    if (!(expression instanceof AggregateExpression aggregate)) {
      return expression.mapChildren(this::extractFromAggregates);
    }
    List<Expression> children = new ArrayList<>(Scala.asJava(aggregate.children()));
    Expression guard = ALWAYS;
    if (aggregate.filter().isDefined()) {
      guard = extract(aggregate.filter().get());
      children.set(1, guard);
    }
    children.set(0, extract(aggregate.aggregateFunction(), guard));
    return expression.withNewChildren(Scala.seq(children));
  }

  private Expression extract(Expression expression, Expression guard) {
    // The guard is evaluated here and again in its own place, so it must say the same both times.
    if (!hasCall(expression) || !guard.deterministic()) {
      return expression;
    } else if (expression instanceof CaseWhen || expression instanceof If) {
      return extractFromBranches(expression, guard);
    } else if (expression instanceof And) {
      return extractInTurn(expression, guard, Not::new);
    } else if (expression instanceof Or) {
      return extractInTurn(expression, guard, operand -> operand);
    } else if (expression instanceof Coalesce) {
      return extractInTurn(expression, guard, IsNotNull::new);
    } else if (expression instanceof In in) {
      return new In(extract(in.value(), guard), in.list());
    } else if (expression instanceof ConditionalExpression
        || expression instanceof LambdaFunction
        || expression instanceof TryEval) {
      return expression;
    }
    Expression rewritten = expression.mapChildren(child -> extract(child, guard));
    return rewritten instanceof ScalarCall ? resultOf(rewritten, guard) : rewritten;
  }

  /** The children are a condition and its value, any number of times, and perhaps a last value. */
  private Expression extractFromBranches(Expression expression, Expression guard) {
    List<Expression> children = new ArrayList<>(Scala.asJava(expression.children()));
    List<Expression> exits = new ArrayList<>();
    for (int i = 0; i < children.size(); i += 2) {
      Expression condition = extractUnless(children.get(i), guard, exits, ALWAYS);
      children.set(i, condition);
      if (i + 1 < children.size()) {
        children.set(i + 1, extractUnless(children.get(i + 1), guard, exits, condition));
        exits.add(condition);
      }
    }
    return expression.withNewChildren(Scala.seq(children));
  }

  /** The children are evaluated in order, until one's {@code exit} is true. */
  private Expression extractInTurn(
      Expression expression, Expression guard, UnaryOperator<Expression> exit) {
    List<Expression> children = new ArrayList<>();
    List<Expression> exits = new ArrayList<>();
    for (Expression child : Scala.asJava(expression.children())) {
      Expression rewritten = extractUnless(child, guard, exits, ALWAYS);
      children.add(rewritten);
      exits.add(exit.apply(rewritten));
    }
    return expression.withNewChildren(Scala.seq(children));
  }

  /**
   * For an expression that is reached if {@code guard}, none of {@code exits}, and {@code last}.
   */
  private Expression extractUnless(
      Expression expression, Expression guard, List<Expression> exits, Expression last) {
    if (!hasCall(expression)) {
      return expression;
    }
    List<Tuple2<Expression, Expression>> refusals = new ArrayList<>();
    exits.forEach(exit -> refusals.add(new Tuple2<>(exit, Literal.FalseLiteral())));
    Expression reached =
        exits.isEmpty() ? last : new CaseWhen(Scala.seq(refusals), Option.apply(last));
    return extract(expression, both(guard, reached));
  }

  /** Not AND, which would go on to {@code second} after a NULL. */
  private static Expression both(Expression first, Expression second) {
    if (first == ALWAYS || second == ALWAYS) {
      return first == ALWAYS ? second : first;
    }
    return new If(first, second, Literal.FalseLiteral());
  }

  private Attribute resultOf(Expression call, Expression guard) {
    for (int i = 0; i < calls.size(); i++) {
      boolean covers = guards.get(i) == ALWAYS || guards.get(i).semanticEquals(guard);
      if (covers && calls.get(i).semanticEquals(call)) {
        return results.get(i);
      }
    }
    Attribute result =
        new AttributeReference(
            call.prettyName(),
            call.dataType(),
            true,
            Metadata.empty(),
            NamedExpression.newExprId(),
            Scala.seq(List.of()));
    guards.add(guard);
    calls.add(call);
    results.add(result);
    return result;
  }
}
