package wasmudf;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** One use of a function in one query, unbound: plain data that can be sent to other machines. */
public final class Call implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Running out of heap ends an executor, so a plugin's large result must fail before that. */
  private static final long MAX_REPLY_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);

  public final Environment environment;
  public final String function;

  /** For each column of a {@link Batch}, its position among all the arguments. */
  public final int[] columnPositions;

  private final String plugin;
  private final int argumentCount;
  private final byte[] arguments;
  private final Type[] columnTypes;
  private Type resultType;

  /**
   * @param resultType what planning has already settled, or null
   */
  public Call(
      Environment environment,
      String plugin,
      String function,
      Arguments arguments,
      Type resultType) {
    this.environment = environment;
    this.plugin = plugin;
    this.function = function;
    this.arguments = arguments.frame.toArray();
    this.resultType = resultType;
    argumentCount = arguments.count;
    columnTypes = arguments.columnTypes.toArray(new Type[0]);
    columnPositions = arguments.columnPositions.stream().mapToInt(Integer::intValue).toArray();
  }

  /**
   * A table function's is a struct of its columns. Finding it out binds the function for a moment,
   * so wrong types and missing side files are reported here.
   */
  public Type resultType() {
    if (resultType == null) {
      try (Binding binding = new Binding(this)) {
        binding.bind();
      }
    }
    return resultType;
  }

  /** The engine has laid out its rows for one type, so every binding must give that one. */
  void settle(Type boundType) {
    if (resultType == null) {
      resultType = boundType;
    } else if (!resultType.equals(boundType)) {
      throw new WasmUdfException(
          function + ": its result has another type than when the query was planned");
    }
  }

  public boolean hasSameArguments(Call other) {
    return Arrays.equals(arguments, other.arguments);
  }

  public Batch newBatch() {
    return new Batch(columnTypes);
  }

  Bytes bindRequest() {
    Bytes request = Plugin.request(plugin, environment.settings);
    request.putString(function);
    request.putLong(MAX_REPLY_BYTES);
    request.putLong(environment.startMillis);
    Map<String, String> paths = new TreeMap<>();
    environment.files.forEach((name, file) -> paths.put(name, environment.locate(file)));
    request.putPairs(paths);
    request.putInt(argumentCount);
    request.putBuffer(arguments, arguments.length);
    return request;
  }
}
