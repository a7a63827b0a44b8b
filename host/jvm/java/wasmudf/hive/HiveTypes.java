package wasmudf.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import wasmudf.Environment;
import wasmudf.Type;
import wasmudf.Type.Kind;
import wasmudf.WasmUdfException;

/** Translates between Hive's object inspectors and our types. */
final class HiveTypes {
  private final String function;

  /** Hive's TIMESTAMP is a wall-clock reading. Spark passes its instants in the same class. */
  private final Kind timestamp;

  HiveTypes(String function, Environment environment) {
    this.function = function;
    timestamp = environment instanceof HiveEnvironment ? Kind.TIMESTAMP : Kind.INSTANT;
  }

  Type typeOf(ObjectInspector inspector) {
    switch (inspector.getCategory()) {
      case PRIMITIVE:
        return primitiveType((PrimitiveObjectInspector) inspector);
      case LIST:
        return Type.of(
            Kind.LIST, typeOf(((ListObjectInspector) inspector).getListElementObjectInspector()));
      case MAP:
        MapObjectInspector map = (MapObjectInspector) inspector;
        return Type.of(
            Kind.MAP,
            typeOf(map.getMapKeyObjectInspector()),
            typeOf(map.getMapValueObjectInspector()));
      case STRUCT:
        List<? extends StructField> fields =
            ((StructObjectInspector) inspector).getAllStructFieldRefs();
        return Type.struct(
            fields.stream().map(StructField::getFieldName).toArray(String[]::new),
            fields.stream().map(f -> typeOf(f.getFieldObjectInspector())).toArray(Type[]::new));
      default:
        throw unsupported(inspector);
    }
  }

  private Type primitiveType(PrimitiveObjectInspector inspector) {
    switch (inspector.getPrimitiveCategory()) {
      case VOID:
        return Type.of(Kind.NULL);
      case BOOLEAN:
        return Type.of(Kind.BOOLEAN);
      case BYTE:
        return Type.of(Kind.INT8);
      case SHORT:
        return Type.of(Kind.INT16);
      case INT:
        return Type.of(Kind.INT32);
      case LONG:
        return Type.of(Kind.INT64);
      case FLOAT:
        return Type.of(Kind.FLOAT32);
      case DOUBLE:
        return Type.of(Kind.FLOAT64);
      case DECIMAL:
        return Type.decimal(inspector.precision(), inspector.scale());
      case STRING:
      case CHAR:
      case VARCHAR:
        return Type.of(Kind.TEXT);
      case BINARY:
        return Type.of(Kind.BINARY);
      case DATE:
        return Type.of(Kind.DATE);
      case TIMESTAMP:
        return Type.of(timestamp);
      case INTERVAL_YEAR_MONTH:
        return Type.of(Kind.MONTHS);
      case INTERVAL_DAY_TIME:
        return Type.of(Kind.DURATION);
      default:
        throw unsupported(inspector);
    }
  }

  private WasmUdfException unsupported(ObjectInspector inspector) {
    return new WasmUdfException(
        function + ": a plugin cannot take a value of type " + inspector.getTypeName());
  }

  /** The inspector for what {@link HiveValues#read} gives. */
  ObjectInspector inspectorOf(Type type) {
    List<ObjectInspector> children = new ArrayList<>();
    for (Type child : type.children) {
      children.add(inspectorOf(child));
    }
    switch (type.kind) {
      case TEXT:
        return PrimitiveObjectInspectorFactory.writableStringObjectInspector;
      case LIST:
        return ObjectInspectorFactory.getStandardListObjectInspector(children.get(0));
      case MAP:
        return ObjectInspectorFactory.getStandardMapObjectInspector(
            children.get(0), children.get(1));
      case STRUCT:
        return ObjectInspectorFactory.getStandardStructObjectInspector(
            Arrays.asList(type.names), children);
      default:
        return PrimitiveObjectInspectorFactory.getPrimitiveJavaObjectInspector(primitiveInfo(type));
    }
  }

  private PrimitiveTypeInfo primitiveInfo(Type type) {
    switch (type.kind) {
      case BOOLEAN:
        return TypeInfoFactory.booleanTypeInfo;
      case INT8:
        return TypeInfoFactory.byteTypeInfo;
      case INT16:
        return TypeInfoFactory.shortTypeInfo;
      case INT32:
        return TypeInfoFactory.intTypeInfo;
      case INT64:
        return TypeInfoFactory.longTypeInfo;
      case FLOAT32:
        return TypeInfoFactory.floatTypeInfo;
      case FLOAT64:
        return TypeInfoFactory.doubleTypeInfo;
      case DECIMAL:
        return TypeInfoFactory.getDecimalTypeInfo(type.precision, type.scale);
      case BINARY:
        return TypeInfoFactory.binaryTypeInfo;
      case DATE:
        return TypeInfoFactory.dateTypeInfo;
      case TIMESTAMP:
        return timestampInfo(type, "a timestamp without a zone");
      case INSTANT:
        return timestampInfo(type, "a timestamp with a zone");
      default:
        throw unreturnable(type.kind == Kind.TIME ? "a time of day" : "an interval");
    }
  }

  private PrimitiveTypeInfo timestampInfo(Type type, String description) {
    if (type.kind != timestamp) {
      throw unreturnable(description);
    }
    return TypeInfoFactory.timestampTypeInfo;
  }

  private WasmUdfException unreturnable(String description) {
    return new WasmUdfException(
        String.format(
            "%s: its result holds %s, which a Hive function cannot return here; Spark's batch path"
                + " can (spark.sql.extensions=wasmudf.spark.Extension)",
            function, description));
  }
}
