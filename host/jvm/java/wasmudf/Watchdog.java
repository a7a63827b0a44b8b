package wasmudf;

import java.util.HashSet;
import java.util.Set;

/**
 * Looks over the open bindings from a thread of its own, since a thread inside a guest cannot
 * notice that it was interrupted. The thread ends when no binding is open.
 */
public final class Watchdog {
  private static final long PERIOD_MILLIS = 50;
  private static final Set<Binding> OPEN = new HashSet<>();

  private static boolean running;

  private Watchdog() {}

  /** How many bindings hold native memory now. */
  public static synchronized int openBindings() {
    return OPEN.size();
  }

  static synchronized void watch(Binding binding) {
    OPEN.add(binding);
    if (!running) {
      Thread thread = new Thread(Watchdog::run, "wasm-udf-watchdog");
      thread.setDaemon(true);
      thread.start();
      running = true;
    }
  }

  static synchronized void forget(Binding binding) {
    OPEN.remove(binding);
  }

  private static synchronized Binding[] nextRound() {
    running = !OPEN.isEmpty();
    return OPEN.toArray(new Binding[0]);
  }

  private static void run() {
    for (Binding[] round = {}; ; ) {
      long now = System.nanoTime();
      for (Binding binding : round) {
        binding.patrol(now);
      }
      try {
        Thread.sleep(PERIOD_MILLIS);
      } catch (InterruptedException e) {
        // Engines interrupt whole thread groups. The open bindings still need watching.
      }
      round = nextRound();
      if (round.length == 0) {
        return;
      }
    }
  }
}
