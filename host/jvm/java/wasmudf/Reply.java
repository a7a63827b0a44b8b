package wasmudf;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads a frame from the native library, in order. */
final class Reply {
  final ByteBuffer frame;

  Reply(byte[] frame) {
    this.frame = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
  }

  int getInt() {
    return frame.getInt();
  }

  boolean getBoolean() {
    return frame.get() != 0;
  }

  /** Passes over a buffer, and gives the position of its first byte. */
  int skipBuffer() {
    int length = frame.getInt();
    int start = (frame.position() + Bytes.ALIGNMENT - 1) & -Bytes.ALIGNMENT;
    frame.position(start + length);
    return start;
  }

  byte[] getBuffer() {
    int start = skipBuffer();
    return Arrays.copyOfRange(frame.array(), start, frame.position());
  }

  String getString() {
    return new String(getBuffer(), StandardCharsets.UTF_8);
  }
}
