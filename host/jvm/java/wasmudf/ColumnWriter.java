package wasmudf;

import java.math.BigInteger;
import java.util.Arrays;

/** Collects values in Arrow's layout. The caller uses the methods that suit the column's type. */
public final class ColumnWriter {
  public final Type type;
  public final ColumnWriter[] children;

  private final Bytes values = new Bytes();
  private final Bytes offsets;
  /** Null until the first NULL. */
  private Bytes validity;

  private int length;

  public ColumnWriter(Type type) {
    this.type = type;
    offsets = type.kind.hasOffsets() ? new Bytes() : null;
    children = new ColumnWriter[type.children.length];
    for (int i = 0; i < children.length; i++) {
      children[i] = new ColumnWriter(type.children[i]);
    }
    clear();
  }

  public void putNull() {
    if (validity == null) {
      validity = new Bytes();
      for (int i = 0; i < length; i++) {
        validity.putBit(i, true);
      }
    }
    switch (type.kind) {
      case BOOLEAN:
        values.putBit(length, false);
        break;
      case TEXT:
      case BINARY:
        offsets.putInt(values.length);
        break;
      case LIST:
      case MAP:
        offsets.putInt(children[0].length);
        break;
      case STRUCT:
        for (ColumnWriter member : children) {
          member.putNull();
        }
        break;
      default:
        int at = values.extend(type.kind.width);
        Arrays.fill(values.array, at, values.length, (byte) 0);
    }
    validity.putBit(length++, false);
  }

  private void countValue() {
    if (validity != null) {
      validity.putBit(length, true);
    }
    length++;
  }

  public void putBoolean(boolean value) {
    values.putBit(length, value);
    countValue();
  }

  public void putByte(byte value) {
    values.putByte(value);
    countValue();
  }

  public void putShort(short value) {
    values.putShort(value);
    countValue();
  }

  public void putInt(int value) {
    values.putInt(value);
    countValue();
  }

  public void putLong(long value) {
    values.putLong(value);
    countValue();
  }

  public void putFloat(float value) {
    putInt(Float.floatToRawIntBits(value));
  }

  public void putDouble(double value) {
    putLong(Double.doubleToRawLongBits(value));
  }

  public void putDecimal(BigInteger unscaled) {
    values.putLong(unscaled.longValue());
    putLong(unscaled.shiftRight(64).longValue());
  }

  public void putInterval(int months, int days, long nanoseconds) {
    values.putInt(months);
    values.putInt(days);
    putLong(nanoseconds);
  }

  public void putBytes(byte[] source, int count) {
    int at = reserveBytes(count);
    System.arraycopy(source, 0, values.array, at, count);
  }

  /**
   * Adds a text or binary value, which the caller then copies to this position in {@link #bytes}.
   */
  public int reserveBytes(int count) {
    int at = values.extend(count);
    offsets.putInt(values.length);
    countValue();
    return at;
  }

  public byte[] bytes() {
    return values.array;
  }

  /** Adds a list, map or struct, made of what the children have been given since the last one. */
  public void putNested() {
    if (offsets != null) {
      offsets.putInt(children[0].length);
    }
    countValue();
  }

  /** About how many bytes the values take. */
  long size() {
    long size = values.length + (offsets == null ? length >> 3 : offsets.length);
    for (ColumnWriter child : children) {
      size += child.size();
    }
    return size;
  }

  void clear() {
    length = 0;
    values.length = 0;
    validity = null;
    if (offsets != null) {
      offsets.length = 0;
      offsets.putInt(0);
    }
    for (ColumnWriter child : children) {
      child.clear();
    }
  }

  void write(Bytes frame) {
    frame.putInt(length);
    frame.putBoolean(validity != null);
    if (validity != null) {
      frame.putBuffer(validity);
    }
    if (offsets != null) {
      frame.putBuffer(offsets);
    }
    if (children.length == 0) {
      frame.putBuffer(values);
    }
    for (ColumnWriter child : children) {
      child.write(frame);
    }
  }
}
