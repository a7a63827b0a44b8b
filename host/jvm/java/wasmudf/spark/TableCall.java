package wasmudf.spark;

import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.AbstractIterator;
import scala.collection.IterableOnce;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import wasmudf.Binding;
import wasmudf.Column;

/** A table function's call. Each input row's output is fetched in batches, as Spark asks for it. */
public final class TableCall extends RowCall implements Generator {
  private static final long serialVersionUID = 1L;

  public TableCall(CallSite site, Seq<Expression> arguments) {
    super(site, arguments);
  }

  @Override
  public IterableOnce<InternalRow> eval(InternalRow input) {
    BoundCall call = bound();
    return new Rows(call.binding, call.binding.startRows(call.batchOf(input)));
  }

  private static final class Rows extends AbstractIterator<InternalRow> {
    private final Binding binding;
    private Column batch;
    private int row;

    Rows(Binding binding, Column first) {
      this.binding = binding;
      batch = first;
    }

    @Override
    public boolean hasNext() {
      while (batch != null && row == batch.length) {
        batch = binding.moreRows();
        row = 0;
      }
      return batch != null;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return (InternalRow) SparkValues.read(batch, row++);
    }
  }

  @Override
  public StructType elementSchema() {
    return (StructType) site.dataType;
  }

  @Override
  public DataType dataType() {
    return Generator.super.dataType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seq(List.of(TreePattern.GENERATOR()));
  }

  /** Scala would call this to set the trait's {@code nodePatterns}. */
  @Override
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> arguments) {
    return new TableCall(site, arguments);
  }
}
