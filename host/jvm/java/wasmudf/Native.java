package wasmudf;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/**
 * The native library. Requests and replies are frames: the first {@code length} bytes of an array,
 * laid out as {@code src/frame.rs} says. A failure is a {@link WasmUdfException}.
 */
final class Native {
  /**
   * Changes whenever a frame does, since the library may come from another jar than the classes.
   */
  static final int PROTOCOL = 1;

  private static boolean loaded;

  private Native() {}

  static native byte[] load(byte[] request, int length);

  static native byte[] names(byte[] request, int length);

  /** Makes a handle for one binding. */
  static native long open();

  static native byte[] bind(long handle, byte[] request, int length);

  static native byte[] call(long handle, byte[] request, int length);

  /** May run beside {@link #bind} and {@link #call}. */
  static native void cancel(long handle);

  /** Must not run beside any other use of the handle, which is invalid afterwards. */
  static native void close(long handle);

  static synchronized void ensureLoaded() {
    if (loaded) {
      return;
    }
    String platform = platform();
    try (InputStream library = Resources.open("wasmudf/native/" + platform + ".bin")) {
      if (library == null) {
        throw new WasmUdfException(
            String.format(
                "this jar has no wasm-udf library for %1$s; make it again with"
                    + " `wasm-udf jar --native %1$s=LIBRARY`",
                platform));
      }
      loadCopy(library);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new WasmUdfException(
          String.format(
              "cannot load the wasm-udf library for %s through java.io.tmpdir (%s), which must"
                  + " allow writing and executing files: %s",
              platform, System.getProperty("java.io.tmpdir"), e.getMessage()),
          e);
    }
    loaded = true;
  }

  private static void loadCopy(InputStream library) throws IOException {
    // The folder is private, so no other user can swap the file before it is loaded.
    Path folder = Files.createTempDirectory("wasm-udf");
    File copy = folder.resolve(System.mapLibraryName("wasm_udf_jvm")).toFile();
    try {
      Files.copy(library, copy.toPath(), StandardCopyOption.REPLACE_EXISTING);
      System.load(copy.getAbsolutePath());
    } finally {
      copy.delete();
      folder.toFile().delete();
    }
  }

  /** The names are Rust's, as in linux-x86_64 and macos-aarch64. */
  private static String platform() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String arch = System.getProperty("os.arch");
    return (os.equals("mac") ? "macos" : os) + "-" + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
