package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** For SQL's {@code reflect}, which calls these inside an executor. */
public final class Probe {
  private Probe() {}

  public static long pid() {
    return ProcessHandle.current().pid();
  }

  /** Makes a file in {@code folder} named after this process, and waits for one named "open". */
  public static boolean waitAtGate(String folder) throws IOException, InterruptedException {
    Files.writeString(Path.of(folder, Long.toString(pid())), "");
    while (!Files.exists(Path.of(folder, "open"))) {
      Thread.sleep(50);
    }
    return true;
  }
}
