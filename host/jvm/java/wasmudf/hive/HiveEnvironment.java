package wasmudf.hive;

import java.io.File;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.spark.SparkEnv;
import wasmudf.Environment;

/** Settings from {@code SET wasm_udf.NAME=VALUE}, and side files from {@code ADD FILE}. */
final class HiveEnvironment extends Environment {
  private static final long serialVersionUID = 1L;

  /** Hive's or Spark's, whichever is planning a query on this thread. */
  static Environment current() {
    if (sparkIsRunning()) {
      try {
        return (Environment)
            Class.forName("wasmudf.spark.SparkEnvironment").getMethod("current").invoke(null);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot read Spark's settings", e);
      }
    }
    HiveEnvironment environment = new HiveEnvironment();
    SessionState session = SessionState.get();
    if (session != null) {
      environment.read(session);
    }
    return environment;
  }

  private static boolean sparkIsRunning() {
    try {
      return SparkEnv.get() != null;
    } catch (NoClassDefFoundError e) {
      return false;
    }
  }

  private void read(SessionState session) {
    for (Map.Entry<String, String> entry : session.getConf()) {
      offerSetting("wasm_udf.", entry.getKey(), entry.getValue());
    }
    for (String added : session.list_resource(SessionState.ResourceType.FILE, null)) {
      Path path = new Path(added);
      files.put(path.getName(), path.toUri().getPath());
    }
  }

  /** Hive closes a function only in some of the places where it runs one. */
  @Override
  public Task currentTask() {
    return null;
  }

  /** On a cluster, Hive links each added file into the task's working folder. */
  @Override
  protected String locate(String path) {
    File added = new File(path);
    File linked = new File(added.getName());
    boolean planning = SessionState.get() != null;
    return (planning && added.exists()) || !linked.exists() ? path : linked.getAbsolutePath();
  }
}
