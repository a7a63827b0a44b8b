package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import scala.collection.immutable.Seq;
import wasmudf.Batch;
import wasmudf.Binding;

/** A call in one task: its binding, and the way from an input row to its arguments. */
final class BoundCall {
  final Binding binding;
  final Batch batch;

  /**
   * For each column, its place in the input row, or the complement of its place among the computed.
   */
  private final int[] ordinals;

  private final UnaryOperator<InternalRow> compute;

  /** For use inside an expression, whose children Spark has prepared to be interpreted. */
  BoundCall(CallSite site, Seq<Expression> arguments) {
    this(site, arguments, BoundCall::interpreter);
  }

  BoundCall(
      CallSite site,
      Seq<Expression> arguments,
      Function<List<Expression>, UnaryOperator<InternalRow>> compiler) {
    binding = new Binding(site.call(arguments));
    batch = binding.call.newBatch();
    ordinals = new int[batch.columns.length];
    List<Expression> computed = new ArrayList<>();
    for (int i = 0; i < ordinals.length; i++) {
      Expression argument = arguments.apply(binding.call.columnPositions[i]);
      if (argument instanceof BoundReference reference) {
        ordinals[i] = reference.ordinal();
      } else {
        ordinals[i] = ~computed.size();
        computed.add(argument);
      }
    }
    compute = computed.isEmpty() ? null : compiler.apply(computed);
  }

  private static UnaryOperator<InternalRow> interpreter(List<Expression> expressions) {
    InternalRow values = new GenericInternalRow(expressions.size());
    return row -> {
      for (int i = 0; i < expressions.size(); i++) {
        values.update(i, expressions.get(i).eval(row));
      }
      return values;
    };
  }

  void write(InternalRow row, Batch out) {
    InternalRow computed = compute == null ? null : compute.apply(row);
    for (int i = 0; i < ordinals.length; i++) {
      int ordinal = ordinals[i];
      if (ordinal >= 0) {
        SparkValues.write(row, ordinal, out.columns[i]);
      } else {
        SparkValues.write(computed, ~ordinal, out.columns[i]);
      }
    }
  }

  void add(InternalRow row) {
    write(row, batch);
    batch.endRow();
  }

  /** A batch of just this row. */
  Batch batchOf(InternalRow row) {
    batch.clear();
    add(row);
    return batch;
  }
}
