package wasmudf.spark;

import java.io.File;
import java.net.URI;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.TaskCompletionListener;
import wasmudf.Environment;

/** Settings from {@code spark.wasm_udf.NAME}, and the files that were added to the application. */
public final class SparkEnvironment extends Environment {
  private static final long serialVersionUID = 1L;

  private static final String SETTING_PREFIX = "spark.wasm_udf.";

  /** Only the driver knows these. */
  public static SparkEnvironment current() {
    SparkEnvironment environment = new SparkEnvironment();
    Scala.asJava(SQLConf.get().getAllConfs())
        .forEach((key, value) -> environment.offerSetting(SETTING_PREFIX, key, value));
    // By name, not by looking in the folder: on YARN that also holds the container's secrets.
    for (String added : Scala.asJava(SparkContext.getOrCreate().listFiles())) {
      String name = new File(URI.create(added).getPath()).getName();
      environment.files.put(name, name);
    }
    return environment;
  }

  @Override
  public Task currentTask() {
    TaskContext context = TaskContext.get();
    if (context == null) {
      return null;
    }
    return new Task() {
      @Override
      public boolean isCancelled() {
        return context.isInterrupted();
      }

      @Override
      public void onEnd(Runnable action) {
        context.addTaskCompletionListener((TaskCompletionListener) ended -> action.run());
      }
    };
  }

  /** A session's own files are in a folder of their own, under that of the application's. */
  @Override
  protected String locate(String name) {
    File own = new File(SparkFiles.get(name));
    return (own.exists() ? own : new File(SparkFiles.getRootDirectory(), name)).getAbsolutePath();
  }
}
