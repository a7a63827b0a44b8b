package wasmudf;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;

/** A growing array of little-endian values: a frame being written, or one buffer of a column. */
final class Bytes {
  /** Buffers start at multiples of this within a frame, so that Rust can use them in place. */
  static final int ALIGNMENT = 16;

  private static final int MAX_LENGTH = Integer.MAX_VALUE - 2 * ALIGNMENT;
  private static final byte[] EMPTY = {};

  byte[] array = EMPTY;
  int length;

  /** Adds {@code count} bytes of unspecified content, and gives their position. */
  int extend(int count) {
    int start = length;
    if (count > array.length - start) {
      grow(count);
    }
    length = start + count;
    return start;
  }

  private void grow(int count) {
    if (count > MAX_LENGTH - length) {
      throw new WasmUdfException("one call into a plugin cannot take more than 2 GiB of values");
    }
    long wanted = Math.max(2L * array.length, (long) length + count + ALIGNMENT);
    array = Arrays.copyOf(array, (int) Math.min(wanted, MAX_LENGTH));
  }

  void putByte(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  void putShort(int value) {
    putByte(value);
    putByte(value >> 8);
  }

  void putInt(int value) {
    int at = extend(4);
    byte[] to = array;
    to[at] = (byte) value;
    to[at + 1] = (byte) (value >> 8);
    to[at + 2] = (byte) (value >> 16);
    to[at + 3] = (byte) (value >> 24);
  }

  void putLong(long value) {
    putInt((int) value);
    putInt((int) (value >> 32));
  }

  void putBoolean(boolean value) {
    putByte(value ? 1 : 0);
  }

  /** Adds bit number {@code index} to a bitmap that has all those before it. */
  void putBit(int index, boolean value) {
    if ((index & 7) == 0) {
      putByte(0);
    }
    if (value) {
      array[index >> 3] |= (byte) (1 << (index & 7));
    }
  }

  void put(byte[] source, int count) {
    int at = extend(count);
    System.arraycopy(source, 0, array, at, count);
  }

  void putAll(InputStream source) throws IOException {
    byte[] chunk = new byte[1 << 16];
    for (int count; (count = source.read(chunk)) >= 0; ) {
      put(chunk, count);
    }
  }

  /** A length, padding, and the bytes. */
  void putBuffer(byte[] source, int count) {
    putInt(count);
    extend(-length & (ALIGNMENT - 1));
    put(source, count);
  }

  void putBuffer(Bytes source) {
    putBuffer(source.array, source.length);
  }

  void putString(String value) {
    byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
    putBuffer(utf8, utf8.length);
  }

  void putStrings(Collection<String> values) {
    putInt(values.size());
    values.forEach(this::putString);
  }

  void putPairs(Map<String, String> pairs) {
    putInt(pairs.size());
    pairs.forEach(
        (key, value) -> {
          putString(key);
          putString(value);
        });
  }

  byte[] toArray() {
    return Arrays.copyOf(array, length);
  }
}
