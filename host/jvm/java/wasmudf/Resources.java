package wasmudf;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;

/** Reads files out of the jars that an engine has added. */
public final class Resources {
  private Resources() {}

  /**
   * Null if no jar has it. A jar added after these classes is known only to the thread's loader.
   */
  static InputStream open(String name) throws IOException {
    URL url = Resources.class.getClassLoader().getResource(name);
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    if (url == null && context != null) {
      url = context.getResource(name);
    }
    return url == null ? null : open(url);
  }

  /** Bypasses the JVM's cache of open jars, whose entries any session's class loader may close. */
  public static InputStream open(URL url) throws IOException {
    URLConnection connection = url.openConnection();
    connection.setUseCaches(false);
    return connection.getInputStream();
  }
}
