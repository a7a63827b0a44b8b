package wasmudf.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import wasmudf.Column;

/** Adds the results of {@link EvalPlugins}' calls to one partition's input. */
final class BatchEvaluator {
  /** Few, since nothing is known yet of how large the results are. */
  private static final int FIRST_ROWS = 16;

  private static final int BUFFERED_ROWS = 2048;
  private static final int BUFFERED_BYTES = 4 << 20;

  /** {@code output} is the input's columns, then one for each call. */
  record Plan(Seq<Expression> guards, Seq<Expression> calls, Seq<Attribute> output)
      implements Serializable {}

  /** {@code guard} is null if every row passes. */
  private record Step(BasePredicate guard, BoundCall call, DataType type) {}

  private final Seq<Attribute> output;
  private final List<Step> steps = new ArrayList<>();

  BatchEvaluator(Plan plan, int partition) {
    output = plan.output;
    for (int i = 0; i < plan.calls.size(); i++) {
      BasePredicate guard = null;
      if (!plan.guards.apply(i).equals(Literal.TrueLiteral())) {
        guard = Predicate.create(plan.guards.apply(i), output);
        guard.initialize(partition);
      }
      ScalarCall call =
          (ScalarCall)
              BindReferences.bindReference(
                  plan.calls.apply(i), package$.MODULE$.AttributeSeq(output), false);
      BoundCall bound =
          new BoundCall(call.site, call.children(), computed -> compile(computed, partition));
      steps.add(new Step(guard, bound, call.dataType()));
    }
  }

  private static UnaryOperator<InternalRow> compile(List<Expression> expressions, int partition) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(expressions));
    projection.initialize(partition);
    return projection::apply;
  }

  /** The input's own vectors pass through untouched. */
  ColumnarBatch extend(ColumnarBatch input) {
    ColumnVector[] vectors = new ColumnVector[output.size()];
    for (int i = 0; i < input.numCols(); i++) {
      vectors[i] = input.column(i);
    }
    ColumnarBatch extended = new ColumnarBatch(vectors, input.numRows());
    evaluate(extended::getRow, input.numRows(), vectors);
    return extended;
  }

  Iterator<InternalRow> extend(Iterator<InternalRow> input) {
    return new BufferedRows(input);
  }

  /** Fills the end of {@code vectors}, through which {@code rows} sees the results so far. */
  private void evaluate(IntFunction<InternalRow> rows, int count, ColumnVector[] vectors) {
    int next = vectors.length - steps.size();
    for (Step step : steps) {
      vectors[next++] = evaluate(step, rows, count);
    }
  }

  private static ColumnVector evaluate(Step step, IntFunction<InternalRow> rows, int count) {
    BoundCall call = step.call;
    call.batch.clear();
    int[] positions = step.guard == null && count > 0 ? null : new int[count];
    for (int i = 0; i < count; i++) {
      InternalRow row = rows.apply(i);
      if (positions != null) {
        positions[i] = step.guard.eval(row) ? call.batch.rows() : ResultVector.SKIPPED;
        if (positions[i] == ResultVector.SKIPPED) {
          continue;
        }
      }
      call.add(row);
    }
    Column result = call.batch.rows() == 0 ? null : call.binding.evaluate(call.batch);
    return new ResultVector(step.type, result, positions);
  }

  private final class BufferedRows extends AbstractIterator<InternalRow> {
    private final Iterator<InternalRow> input;
    private final List<InternalRow> buffer = new ArrayList<>();
    private final ResultVector[] vectors = new ResultVector[steps.size()];
    private final ColumnarBatch results = new ColumnarBatch(vectors, BUFFERED_ROWS);
    private final JoinedRow joined = new JoinedRow();
    private final UnsafeProjection flatten =
        UnsafeProjection.create(Scala.<Expression>seq(Scala.asJava(output)), output);
    private int next;
    private long rowLimit = FIRST_ROWS;

    BufferedRows(Iterator<InternalRow> input) {
      this.input = input;
    }

    @Override
    public boolean hasNext() {
      return next < buffer.size() || input.hasNext();
    }

    @Override
    public InternalRow next() {
      if (next == buffer.size()) {
        refill();
      }
      return flatten.apply(row(next++));
    }

    private InternalRow row(int index) {
      return joined.apply(buffer.get(index), results.getRow(index));
    }

    private void refill() {
      buffer.clear();
      next = 0;
      long bytes = 0;
      do {
        InternalRow row = input.next().copy();
        bytes += row instanceof UnsafeRow unsafe ? unsafe.getSizeInBytes() : 0;
        buffer.add(row);
      } while (buffer.size() < rowLimit && bytes < BUFFERED_BYTES && input.hasNext());
      evaluate(this::row, buffer.size(), vectors);
      long resultBytes = 1 + Arrays.stream(vectors).mapToLong(ResultVector::bytes).sum();
      rowLimit = Math.min(BUFFERED_ROWS, buffer.size() * (long) BUFFERED_BYTES / resultBytes);
    }
  }
}
