package wasmudf.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A scalar function's call. {@link BatchRule} moves most; the rest run here a row at a time. */
public final class ScalarCall extends RowCall {
  private static final long serialVersionUID = 1L;

  public ScalarCall(CallSite site, Seq<Expression> arguments) {
    super(site, arguments);
  }

  @Override
  public Object eval(InternalRow row) {
    BoundCall call = bound();
    return SparkValues.read(call.binding.evaluate(call.batchOf(row)), 0);
  }

  @Override
  public DataType dataType() {
    return site.dataType;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> arguments) {
    return new ScalarCall(site, arguments);
  }
}
