package wasmudf.spark;

import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import wasmudf.Type;
import wasmudf.Type.Kind;
import wasmudf.WasmUdfException;

/** Translates between Spark's types and ours. */
final class SparkTypes {
  private static final int MICROSECOND_DIGITS = 6;

  private SparkTypes() {}

  static Type typeOf(DataType type, String function) {
    if (type instanceof DecimalType decimal) {
      return Type.decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof ArrayType list) {
      return Type.of(Kind.LIST, typeOf(list.elementType(), function));
    } else if (type instanceof MapType map) {
      return Type.of(Kind.MAP, typeOf(map.keyType(), function), typeOf(map.valueType(), function));
    } else if (type instanceof StructType struct) {
      return Type.struct(
          struct.fieldNames(),
          Arrays.stream(struct.fields())
              .map(field -> typeOf(field.dataType(), function))
              .toArray(Type[]::new));
    }
    Kind kind = simpleKind(type);
    if (kind == null) {
      throw new WasmUdfException(
          function + ": a plugin cannot take a value of type " + type.sql() + "; cast it");
    }
    return Type.of(kind);
  }

  private static Kind simpleKind(DataType type) {
    if (type instanceof NullType) return Kind.NULL;
    if (type instanceof BooleanType) return Kind.BOOLEAN;
    if (type instanceof ByteType) return Kind.INT8;
    if (type instanceof ShortType) return Kind.INT16;
    if (type instanceof IntegerType) return Kind.INT32;
    if (type instanceof LongType) return Kind.INT64;
    if (type instanceof FloatType) return Kind.FLOAT32;
    if (type instanceof DoubleType) return Kind.FLOAT64;
    if (type instanceof StringType) return Kind.TEXT;
    if (type instanceof BinaryType) return Kind.BINARY;
    if (type instanceof DateType) return Kind.DATE;
    if (type instanceof TimeType time && time.precision() <= MICROSECOND_DIGITS) return Kind.TIME;
    if (type instanceof TimestampNTZType) return Kind.TIMESTAMP;
    if (type instanceof TimestampType) return Kind.INSTANT;
    if (type instanceof CalendarIntervalType) return Kind.INTERVAL;
    if (type instanceof YearMonthIntervalType) return Kind.MONTHS;
    if (type instanceof DayTimeIntervalType) return Kind.DURATION;
    return null;
  }

  static DataType dataTypeOf(Type type) {
    return switch (type.kind) {
      case NULL -> DataTypes.NullType;
      case BOOLEAN -> DataTypes.BooleanType;
      case INT8 -> DataTypes.ByteType;
      case INT16 -> DataTypes.ShortType;
      case INT32 -> DataTypes.IntegerType;
      case INT64 -> DataTypes.LongType;
      case FLOAT32 -> DataTypes.FloatType;
      case FLOAT64 -> DataTypes.DoubleType;
      case DECIMAL -> DataTypes.createDecimalType(type.precision, type.scale);
      case TEXT -> DataTypes.StringType;
      case BINARY -> DataTypes.BinaryType;
      case DATE -> DataTypes.DateType;
      case TIME -> new TimeType(MICROSECOND_DIGITS);
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      case INSTANT -> DataTypes.TimestampType;
      case INTERVAL -> DataTypes.CalendarIntervalType;
      case MONTHS -> DataTypes.createYearMonthIntervalType();
      case DURATION -> DataTypes.createDayTimeIntervalType();
      case LIST -> DataTypes.createArrayType(dataTypeOf(type.children[0]));
      case MAP -> DataTypes.createMapType(
          dataTypeOf(type.children[0]), dataTypeOf(type.children[1]));
      case STRUCT -> {
        StructField[] fields = new StructField[type.children.length];
        Arrays.setAll(
            fields,
            i -> DataTypes.createStructField(type.names[i], dataTypeOf(type.children[i]), true));
        yield new StructType(fields);
      }
    };
  }
}
