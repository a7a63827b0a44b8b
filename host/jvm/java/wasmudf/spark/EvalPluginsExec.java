package wasmudf.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function2;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Runs {@link EvalPlugins}: on column batches if its input has them, else on buffered rows. */
public final class EvalPluginsExec extends SparkPlan implements CaseClass {
  private static final long serialVersionUID = 1L;

  private final Seq<Expression> guards;
  private final Seq<Expression> calls;
  private final Seq<Attribute> results;
  private final SparkPlan child;

  public EvalPluginsExec(
      Seq<Expression> guards, Seq<Expression> calls, Seq<Attribute> results, SparkPlan child) {
    this.guards = guards;
    this.calls = calls;
    this.results = results;
    this.child = child;
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  /** Scala's own function types are not serialisable when Java implements them. */
  private interface PartitionMapper<T>
      extends Function2<Object, Iterator<T>, Iterator<T>>, Serializable {}

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    BatchEvaluator.Plan plan = new BatchEvaluator.Plan(guards, calls, output());
    PartitionMapper<ColumnarBatch> extend =
        (partition, batches) -> batches.map(new BatchEvaluator(plan, (int) partition)::extend);
    return child
        .executeColumnar()
        .mapPartitionsWithIndex(extend, true, Scala.tag(ColumnarBatch.class));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    BatchEvaluator.Plan plan = new BatchEvaluator.Plan(guards, calls, output());
    PartitionMapper<InternalRow> extend =
        (partition, rows) -> new BatchEvaluator(plan, (int) partition).extend(rows);
    return child.execute().mapPartitionsWithIndex(extend, true, Scala.tag(InternalRow.class));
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
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new EvalPluginsExec(guards, calls, results, children.head());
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
