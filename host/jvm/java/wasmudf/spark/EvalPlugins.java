package wasmudf.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Adds a column to its input for each call, NULL where the call's guard is not true. A call or
 * guard may use the results of the calls before it.
 */
public final class EvalPlugins extends LogicalPlan implements CaseClass {
  final Seq<Expression> guards;
  final Seq<Expression> calls;
  final Seq<Attribute> results;
  final LogicalPlan child;

  public EvalPlugins(
      Seq<Expression> guards, Seq<Expression> calls, Seq<Attribute> results, LogicalPlan child) {
    this.guards = guards;
    this.calls = calls;
    this.results = results;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(child.output(), results);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(Scala.asJava(results)));
  }

  @Override
  public Option<Object> maxRows() {
    return child.maxRows();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new EvalPlugins(guards, calls, results, children.head());
  }

  @Override
  public List<Object> fields() {
    return List.of(guards, calls, results, child);
  }

  @Override
  public boolean equals(Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
