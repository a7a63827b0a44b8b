package wasmudf;

import java.io.Serializable;
import java.util.TreeMap;

/**
 * A query's settings and side files. They are read where the query is planned, and travel with the
 * plan, by Java serialisation or by Kryo.
 */
public abstract class Environment implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The runtime's limits by name, and {@code null_on_error}. */
  public final TreeMap<String, String> settings = new TreeMap<>();

  /** Each side file's name, and what {@link #locate} needs to find it. */
  public final TreeMap<String, String> files = new TreeMap<>();

  final long startMillis = System.currentTimeMillis();

  /** A unit of work whose end the engine announces. */
  public interface Task {
    /** Called from another thread. */
    boolean isCancelled();

    void onEnd(Runnable action);
  }

  /** The task on this thread, or null. */
  public abstract Task currentTask();

  /** The path, on this machine, of a value in {@link #files}. */
  protected abstract String locate(String file);

  /**
   * Takes the setting if {@code key} is one of ours. The runtime refuses names it does not know.
   */
  protected final void offerSetting(String prefix, String key, String value) {
    if (key.startsWith(prefix)) {
      settings.put(key.substring(prefix.length()), value);
    }
  }
}
