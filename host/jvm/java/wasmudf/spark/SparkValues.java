package wasmudf.spark;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import wasmudf.Column;
import wasmudf.ColumnWriter;
import wasmudf.Type;
import wasmudf.WasmUdfException;

/** Moves Spark's internal values into and out of columns. */
final class SparkValues {
  private static final long NANOS_PER_MICRO = 1000;

  private SparkValues() {}

  static void write(SpecializedGetters row, int ordinal, ColumnWriter out) {
    if (row.isNullAt(ordinal)) {
      out.putNull();
      return;
    }
    switch (out.type.kind) {
      case TEXT -> {
        UTF8String text = row.getUTF8String(ordinal);
        int at = out.reserveBytes(text.numBytes());
        text.writeToMemory(out.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) at);
      }
      case INT32, DATE, MONTHS -> out.putInt(row.getInt(ordinal));
      case INT64, TIMESTAMP, INSTANT, DURATION -> out.putLong(row.getLong(ordinal));
      case FLOAT64 -> out.putDouble(row.getDouble(ordinal));
      default -> writeRarer(row, ordinal, out);
    }
  }

  /** Apart, so that {@link #write} is small enough to be inlined in the loop over rows. */
  private static void writeRarer(SpecializedGetters row, int ordinal, ColumnWriter out) {
    Type type = out.type;
    switch (type.kind) {
      case BOOLEAN -> out.putBoolean(row.getBoolean(ordinal));
      case INT8 -> out.putByte(row.getByte(ordinal));
      case INT16 -> out.putShort(row.getShort(ordinal));
      case FLOAT32 -> out.putFloat(row.getFloat(ordinal));
      case TIME -> out.putLong(row.getLong(ordinal) / NANOS_PER_MICRO);
      case DECIMAL -> {
        Decimal decimal = row.getDecimal(ordinal, type.precision, type.scale);
        out.putDecimal(decimal.toJavaBigDecimal().setScale(type.scale).unscaledValue());
      }
      case BINARY -> {
        byte[] bytes = row.getBinary(ordinal);
        out.putBytes(bytes, bytes.length);
      }
      case INTERVAL -> {
        CalendarInterval interval = row.getInterval(ordinal);
        long nanos = Math.multiplyExact(interval.microseconds, NANOS_PER_MICRO);
        out.putInterval(interval.months, interval.days, nanos);
      }
      case LIST -> {
        writeItems(row.getArray(ordinal), out.children[0]);
        out.putNested();
      }
      case MAP -> {
        MapData map = row.getMap(ordinal);
        writeItems(map.keyArray(), out.children[0]);
        writeItems(map.valueArray(), out.children[1]);
        out.putNested();
      }
      case STRUCT -> {
        InternalRow struct = row.getStruct(ordinal, out.children.length);
        for (int i = 0; i < out.children.length; i++) {
          write(struct, i, out.children[i]);
        }
        out.putNested();
      }
      default -> out.putNull();
    }
  }

  private static void writeItems(ArrayData items, ColumnWriter out) {
    for (int i = 0; i < items.numElements(); i++) {
      write(items, i, out);
    }
  }

  static Object read(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    return switch (column.type.kind) {
      case NULL -> null;
      case BOOLEAN -> column.getBoolean(row);
      case INT8 -> column.getByte(row);
      case INT16 -> column.getShort(row);
      case INT32, DATE, MONTHS -> column.getInt(row);
      case INT64, TIME, TIMESTAMP, INSTANT, DURATION -> readLong(column, row);
      case FLOAT32 -> column.getFloat(row);
      case FLOAT64 -> column.getDouble(row);
      case DECIMAL -> readDecimal(column, row);
      case TEXT -> readText(column, row);
      case BINARY -> column.getBytes(row);
      case INTERVAL -> readInterval(column, row);
      case LIST -> readItems(column, 0, row);
      case MAP -> new ArrayBasedMapData(readItems(column, 0, row), readItems(column, 1, row));
      case STRUCT -> {
        Object[] members = new Object[column.children.length];
        Arrays.setAll(members, i -> read(column.children[i], row));
        yield new GenericInternalRow(members);
      }
    };
  }

  private static ArrayData readItems(Column column, int child, int row) {
    Object[] items = new Object[column.size(row)];
    Arrays.setAll(items, i -> read(column.children[child], column.start(row) + i));
    return new GenericArrayData(items);
  }

  static long readLong(Column column, int row) {
    long value = column.getLong(row);
    return column.type.kind == Type.Kind.TIME ? value * NANOS_PER_MICRO : value;
  }

  static Decimal readDecimal(Column column, int row) {
    return Decimal.apply(column.getDecimal(row), column.type.precision, column.type.scale);
  }

  static UTF8String readText(Column column, int row) {
    return UTF8String.fromBytes(column.bytes(), column.bytesStart(row), column.size(row));
  }

  static CalendarInterval readInterval(Column column, int row) {
    long nanos = column.getNanoseconds(row);
    if (nanos % NANOS_PER_MICRO != 0) {
      throw new WasmUdfException(
          "a plugin returned an interval of " + nanos + " nanoseconds; Spark's hold microseconds");
    }
    return new CalendarInterval(
        column.getMonths(row), column.getDays(row), nanos / NANOS_PER_MICRO);
  }
}
