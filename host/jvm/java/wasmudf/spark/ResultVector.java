package wasmudf.spark;

import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import wasmudf.Column;

/** Shows a result to Spark without copying it. */
final class ResultVector extends ColumnVector {
  /** In place of a position, for a row that was not sent to the plugin. It reads as NULL. */
  static final int SKIPPED = -1;

  private final Column column;
  private final int[] positions;
  private final ResultVector[] children;

  /**
   * @param column null if every row was skipped
   * @param positions where each row is in {@code column}; null if each is in its own place
   */
  ResultVector(DataType type, Column column, int[] positions) {
    super(type);
    this.column = column;
    this.positions = positions;
    children = new ResultVector[column == null ? 0 : column.children.length];
    for (int i = 0; i < children.length; i++) {
      children[i] =
          new ResultVector(
              childType(i), column.children[i], type instanceof StructType ? positions : null);
    }
  }

  private DataType childType(int i) {
    if (type instanceof MapType map) {
      return i == 0 ? map.keyType() : map.valueType();
    }
    return type instanceof ArrayType list
        ? list.elementType()
        : ((StructType) type).apply(i).dataType();
  }

  int bytes() {
    return column == null ? 0 : column.frameBytes();
  }

  private int at(int row) {
    return positions == null ? row : positions[row];
  }

  @Override
  public boolean isNullAt(int row) {
    int position = at(row);
    return position == SKIPPED || column.isNull(position);
  }

  @Override
  public boolean hasNull() {
    return positions != null || column.mayHaveNulls();
  }

  @Override
  public int numNulls() {
    int rows = positions == null ? column.length : positions.length;
    return (int) IntStream.range(0, rows).filter(this::isNullAt).count();
  }

  @Override
  public boolean getBoolean(int row) {
    return column.getBoolean(at(row));
  }

  @Override
  public byte getByte(int row) {
    return column.getByte(at(row));
  }

  @Override
  public short getShort(int row) {
    return column.getShort(at(row));
  }

  @Override
  public int getInt(int row) {
    return column.getInt(at(row));
  }

  @Override
  public long getLong(int row) {
    return SparkValues.readLong(column, at(row));
  }

  @Override
  public float getFloat(int row) {
    return column.getFloat(at(row));
  }

  @Override
  public double getDouble(int row) {
    return column.getDouble(at(row));
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : SparkValues.readDecimal(column, at(row));
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : SparkValues.readText(column, at(row));
  }

  @Override
  public byte[] getBinary(int row) {
    return isNullAt(row) ? null : column.getBytes(at(row));
  }

  @Override
  public CalendarInterval getInterval(int row) {
    return isNullAt(row) ? null : SparkValues.readInterval(column, at(row));
  }

  @Override
  public ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], column.start(at(row)), column.size(at(row)));
  }

  @Override
  public ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], column.start(at(row)), column.size(at(row)));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {}
}
