package wasmudf.hive;

import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.io.Text;
import wasmudf.Column;
import wasmudf.ColumnWriter;
import wasmudf.Type.Kind;
import wasmudf.WasmUdfException;

/** Moves Hive's objects into and out of columns. */
final class HiveValues {
  private static final long MICROS_PER_SECOND = 1_000_000;

  private HiveValues() {}

  static void write(Object value, ObjectInspector inspector, ColumnWriter out) {
    if (value == null || out.type.kind == Kind.NULL) {
      out.putNull();
      return;
    }
    switch (out.type.kind) {
      case TEXT:
        writeText(value, (PrimitiveObjectInspector) inspector, out);
        return;
      case LIST:
        ListObjectInspector list = (ListObjectInspector) inspector;
        List<?> items = list.getList(value);
        if (items == null) {
          out.putNull();
          return;
        }
        for (Object item : items) {
          write(item, list.getListElementObjectInspector(), out.children[0]);
        }
        break;
      case MAP:
        MapObjectInspector map = (MapObjectInspector) inspector;
        Map<?, ?> entries = map.getMap(value);
        if (entries == null) {
          out.putNull();
          return;
        }
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
          write(entry.getKey(), map.getMapKeyObjectInspector(), out.children[0]);
          write(entry.getValue(), map.getMapValueObjectInspector(), out.children[1]);
        }
        break;
      case STRUCT:
        StructObjectInspector struct = (StructObjectInspector) inspector;
        int member = 0;
        for (StructField field : struct.getAllStructFieldRefs()) {
          Object data = struct.getStructFieldData(value, field);
          write(data, field.getFieldObjectInspector(), out.children[member++]);
        }
        break;
      default:
        writePrimitive(((PrimitiveObjectInspector) inspector).getPrimitiveJavaObject(value), out);
        return;
    }
    out.putNested();
  }

  private static void writeText(
      Object value, PrimitiveObjectInspector inspector, ColumnWriter out) {
    Text text =
        inspector instanceof StringObjectInspector
            ? ((StringObjectInspector) inspector).getPrimitiveWritableObject(value)
            : new Text(PrimitiveObjectInspectorUtils.getString(value, inspector));
    out.putBytes(text.getBytes(), text.getLength());
  }

  private static void writePrimitive(Object value, ColumnWriter out) {
    if (value == null) {
      out.putNull();
      return;
    }
    switch (out.type.kind) {
      case BOOLEAN:
        out.putBoolean((Boolean) value);
        break;
      case INT8:
        out.putByte((Byte) value);
        break;
      case INT16:
        out.putShort((Short) value);
        break;
      case INT32:
        out.putInt((Integer) value);
        break;
      case INT64:
        out.putLong((Long) value);
        break;
      case FLOAT32:
        out.putFloat((Float) value);
        break;
      case FLOAT64:
        out.putDouble((Double) value);
        break;
      case DECIMAL:
        out.putDecimal(
            ((HiveDecimal) value).bigDecimalValue().setScale(out.type.scale).unscaledValue());
        break;
      case BINARY:
        out.putBytes((byte[]) value, ((byte[]) value).length);
        break;
      case DATE:
        out.putInt(Math.toIntExact(((Date) value).toLocalDate().toEpochDay()));
        break;
      case TIMESTAMP:
        Instant reading = ((Timestamp) value).toLocalDateTime().toInstant(ZoneOffset.UTC);
        out.putLong(micros(reading.getEpochSecond(), reading.getNano(), value));
        break;
      case INSTANT:
        out.putLong(SparkInstants.toMicros((Timestamp) value));
        break;
      case MONTHS:
        out.putInt(((HiveIntervalYearMonth) value).getTotalMonths());
        break;
      case DURATION:
        HiveIntervalDayTime interval = (HiveIntervalDayTime) value;
        out.putLong(micros(interval.getTotalSeconds(), interval.getNanos(), value));
        break;
      default:
        throw new AssertionError(out.type.kind);
    }
  }

  private static long micros(long seconds, int nanos, Object value) {
    if (nanos % 1000 != 0) {
      throw new WasmUdfException(
          value + " is finer than the microseconds that a plugin gets from Hive; round it first");
    }
    return Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), nanos / 1000);
  }

  static Object read(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    switch (column.type.kind) {
      case BOOLEAN:
        return column.getBoolean(row);
      case INT8:
        return column.getByte(row);
      case INT16:
        return column.getShort(row);
      case INT32:
        return column.getInt(row);
      case INT64:
        return column.getLong(row);
      case FLOAT32:
        return column.getFloat(row);
      case FLOAT64:
        return column.getDouble(row);
      case DECIMAL:
        return HiveDecimal.create(column.getDecimal(row));
      case TEXT:
        Text text = new Text();
        text.set(column.bytes(), column.bytesStart(row), column.size(row));
        return text;
      case BINARY:
        return column.getBytes(row);
      case DATE:
        return toDate(LocalDate.ofEpochDay(column.getInt(row)));
      case TIMESTAMP:
        return toTimestamp(column.getLong(row));
      case INSTANT:
        return SparkInstants.fromMicros(column.getLong(row));
      case LIST:
        List<Object> items = new ArrayList<>(column.size(row));
        for (int i = column.start(row); i < column.start(row + 1); i++) {
          items.add(read(column.children[0], i));
        }
        return items;
      case MAP:
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = column.start(row); i < column.start(row + 1); i++) {
          entries.put(read(column.children[0], i), read(column.children[1], i));
        }
        if (entries.size() != column.size(row)) {
          throw new WasmUdfException("a plugin returned a map with a key that repeats");
        }
        return entries;
      case STRUCT:
        Object[] members = new Object[column.children.length];
        for (int i = 0; i < members.length; i++) {
          members[i] = read(column.children[i], row);
        }
        return members;
      default:
        throw new AssertionError(column.type.kind);
    }
  }

  private static Date toDate(LocalDate day) {
    Date date = Date.valueOf(day);
    requireSame(day, date.toLocalDate());
    return date;
  }

  private static Timestamp toTimestamp(long micros) {
    LocalDateTime reading =
        LocalDateTime.ofEpochSecond(
            Math.floorDiv(micros, MICROS_PER_SECOND),
            (int) Math.floorMod(micros, MICROS_PER_SECOND) * 1000,
            ZoneOffset.UTC);
    Timestamp timestamp = Timestamp.valueOf(reading);
    requireSame(reading, timestamp.toLocalDateTime());
    return timestamp;
  }

  /** {@code java.sql} silently moves a day or hour that its calendar or the JVM's zone skips. */
  private static void requireSame(Object result, Object stored) {
    if (!result.equals(stored)) {
      throw new WasmUdfException(
          "a plugin returned " + result + ", which Hive's calendar and this JVM's time zone lack");
    }
  }
}
