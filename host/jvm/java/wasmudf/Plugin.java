package wasmudf;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plugins are known by their SHA-256, and found in a jar as {@code wasmudf/plugins/SHA256.wasm}.
 */
public final class Plugin {
  private static final Set<String> LOADED = new HashSet<>();

  private Plugin() {}

  /** One function, with the name that SQL is to know it by. */
  public static final class Function implements Serializable {
    private static final long serialVersionUID = 1L;

    public final String plugin;
    public final String sqlName;
    public final String name;

    /** {@code scalar}, {@code table} or {@code aggregate}. */
    public final String kind;

    public final boolean isVolatile;
    public final String summary;
    public final String details;

    private Function(String plugin, Reply reply) {
      this.plugin = plugin;
      sqlName = reply.getString();
      name = reply.getString();
      kind = reply.getString();
      isVolatile = reply.getBoolean();
      summary = reply.getString();
      details = reply.getString();
    }
  }

  /** Names a plugin's functions, or refuses if one would get a name in {@code taken}. */
  public static List<Function> functions(
      String sha256, Map<String, String> settings, String prefix, Collection<String> taken) {
    Bytes request = request(sha256, settings);
    request.putString(prefix);
    request.putStrings(taken);
    Reply reply = new Reply(Native.names(request.array, request.length));
    List<Function> functions = new ArrayList<>();
    for (int left = reply.getInt(); left > 0; left--) {
      functions.add(new Function(sha256, reply));
    }
    return functions;
  }

  /** Starts a request that concerns a plugin, which the native library is given on first use. */
  static Bytes request(String sha256, Map<String, String> settings) {
    ensureLoaded(sha256);
    Bytes request = new Bytes();
    request.putString(sha256);
    request.putPairs(settings);
    return request;
  }

  private static synchronized void ensureLoaded(String sha256) {
    if (LOADED.contains(sha256)) {
      return;
    }
    Native.ensureLoaded();
    Bytes component = new Bytes();
    try (InputStream in = Resources.open("wasmudf/plugins/" + sha256 + ".wasm")) {
      if (in == null) {
        throw new WasmUdfException("no added jar holds the plugin " + sha256 + "; ADD JAR it");
      }
      component.putAll(in);
    } catch (IOException e) {
      throw new WasmUdfException("cannot read the plugin " + sha256 + " from its jar: " + e, e);
    }
    Bytes request = new Bytes();
    request.putInt(Native.PROTOCOL);
    request.putString(sha256);
    request.putBuffer(component);
    Native.load(request.array, request.length);
    LOADED.add(sha256);
  }
}
