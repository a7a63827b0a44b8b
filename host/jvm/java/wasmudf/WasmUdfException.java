package wasmudf;

/** A plugin could not be loaded, bound or called. The message is the whole story. */
public final class WasmUdfException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public WasmUdfException(String message) {
    super(message);
  }

  public WasmUdfException(String message, Throwable cause) {
    super(message, cause);
  }

  /** A Spark driver reads a task's failure without the session's jars, so without this class. */
  private Object writeReplace() {
    RuntimeException plain = new RuntimeException(getMessage(), getCause());
    plain.setStackTrace(getStackTrace());
    return plain;
  }
}
