package wasmudf;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A result in Arrow's layout. It lives on the Java heap and never changes, so it may be kept. */
public final class Column {
  private static final int ABSENT = -1;

  public final Type type;
  public final int length;
  public final Column[] children;

  private final ByteBuffer frame;
  // Where each buffer starts in the frame.
  private final int validity;
  private final int offsets;
  private final int values;

  Column(Type type, Reply reply) {
    this.type = type;
    frame = reply.frame;
    length = reply.getInt();
    validity = reply.getBoolean() ? reply.skipBuffer() : ABSENT;
    offsets = type.kind.hasOffsets() ? reply.skipBuffer() : ABSENT;
    children = new Column[type.children.length];
    values = children.length == 0 ? reply.skipBuffer() : ABSENT;
    for (int i = 0; i < children.length; i++) {
      children[i] = new Column(type.children[i], reply);
    }
  }

  private boolean bit(int bitmap, int row) {
    return (frame.get(bitmap + (row >> 3)) >> (row & 7) & 1) != 0;
  }

  /** The heap that the whole result takes. */
  public int frameBytes() {
    return frame.capacity();
  }

  public boolean mayHaveNulls() {
    return validity != ABSENT;
  }

  public boolean isNull(int row) {
    return validity != ABSENT && !bit(validity, row);
  }

  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  public byte getByte(int row) {
    return frame.get(values + row);
  }

  public short getShort(int row) {
    return frame.getShort(values + 2 * row);
  }

  public int getInt(int row) {
    return frame.getInt(values + 4 * row);
  }

  public long getLong(int row) {
    return frame.getLong(values + 8 * row);
  }

  public float getFloat(int row) {
    return frame.getFloat(values + 4 * row);
  }

  public double getDouble(int row) {
    return frame.getDouble(values + 8 * row);
  }

  public BigDecimal getDecimal(int row) {
    long low = getLong(2 * row);
    long high = getLong(2 * row + 1);
    if (high == low >> 63) {
      return BigDecimal.valueOf(low, type.scale);
    }
    byte[] bigEndian = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
    return new BigDecimal(new BigInteger(bigEndian), type.scale);
  }

  public int getMonths(int row) {
    return getInt(4 * row);
  }

  public int getDays(int row) {
    return getInt(4 * row + 1);
  }

  public long getNanoseconds(int row) {
    return getLong(2 * row + 1);
  }

  /** The first child row of a list or map. */
  public int start(int row) {
    return frame.getInt(offsets + 4 * row);
  }

  /** How many items a list or map has, or how many bytes a text or binary value. */
  public int size(int row) {
    return start(row + 1) - start(row);
  }

  /** The array that holds every text or binary value, each at {@link #bytesStart}. */
  public byte[] bytes() {
    return frame.array();
  }

  public int bytesStart(int row) {
    return values + start(row);
  }

  public byte[] getBytes(int row) {
    return Arrays.copyOfRange(bytes(), bytesStart(row), bytesStart(row + 1));
  }
}
