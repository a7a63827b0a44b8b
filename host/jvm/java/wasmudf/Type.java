package wasmudf;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/** The type of a column that crosses JNI. */
public final class Type implements Serializable {
  private static final long serialVersionUID = 1L;

  /** {@code src/types.rs} knows these by name. Times of every kind count microseconds. */
  public enum Kind {
    NULL(0),
    BOOLEAN(0),
    INT8(1),
    INT16(2),
    INT32(4),
    INT64(8),
    FLOAT32(4),
    FLOAT64(8),
    DECIMAL(16),
    TEXT(0),
    BINARY(0),
    DATE(4),
    TIME(8),
    /** A wall-clock reading. */
    TIMESTAMP(8),
    INSTANT(8),
    /** Months, days and nanoseconds. */
    INTERVAL(16),
    /** Only in arguments. */
    MONTHS(4),
    /** Only in arguments. */
    DURATION(8),
    LIST(0),
    MAP(0),
    STRUCT(0);

    /** Bytes a value, where that is fixed. */
    final int width;

    Kind(int width) {
      this.width = width;
    }

    boolean hasOffsets() {
      return this == TEXT || this == BINARY || this == LIST || this == MAP;
    }
  }

  public final Kind kind;
  public final int precision;
  public final int scale;

  /** A list's item, a map's key and value, or a struct's members. */
  public final Type[] children;

  /** One for each child; they mean something only in a struct. */
  public final String[] names;

  private Type(Kind kind, int precision, int scale, String[] names, Type[] children) {
    this.kind = kind;
    this.precision = precision;
    this.scale = scale;
    this.names = names;
    this.children = children;
  }

  public static Type of(Kind kind, Type... children) {
    String[] names = new String[children.length];
    Arrays.fill(names, "");
    return new Type(kind, 0, 0, names, children);
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, precision, scale, new String[0], new Type[0]);
  }

  public static Type struct(String[] names, Type[] members) {
    return new Type(Kind.STRUCT, 0, 0, names, members);
  }

  void write(Bytes frame) {
    frame.putString(kind.name());
    frame.putInt(precision);
    frame.putInt(scale);
    frame.putInt(children.length);
    for (int i = 0; i < children.length; i++) {
      frame.putString(names[i]);
      children[i].write(frame);
    }
  }

  static Type read(Reply reply) {
    Kind kind = Kind.valueOf(reply.getString());
    int precision = reply.getInt();
    int scale = reply.getInt();
    String[] names = new String[reply.getInt()];
    Type[] children = new Type[names.length];
    for (int i = 0; i < names.length; i++) {
      names[i] = reply.getString();
      children[i] = read(reply);
    }
    return new Type(kind, precision, scale, names, children);
  }

  @Override
  public boolean equals(Object object) {
    if (!(object instanceof Type)) {
      return false;
    }
    Type other = (Type) object;
    return kind == other.kind
        && precision == other.precision
        && scale == other.scale
        && Arrays.equals(names, other.names)
        && Arrays.equals(children, other.children);
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind.name(), precision, scale, Arrays.hashCode(children));
  }
}
