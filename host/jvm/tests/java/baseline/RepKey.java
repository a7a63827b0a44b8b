package baseline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.UDF;

/**
 * Gives {@code line$[changed fields]$[fields]$count}, deleting each keyword in the file's order.
 */
public final class RepKey extends UDF {
  private List<String> keywords;

  public String evaluate(String line, String file) throws IOException {
    if (line == null || file == null) {
      return null;
    }
    if (keywords == null) {
      keywords =
          Arrays.stream(Files.readString(Path.of(file)).split("[,\r\n]"))
              .map(String::trim)
              .filter(keyword -> !keyword.isEmpty())
              .distinct()
              .toList();
    }
    List<String> kept = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    int count = 0;
    for (String field : line.split(",", -1)) {
      StringBuilder rest = new StringBuilder(field);
      for (String keyword : keywords) {
        for (int at = 0; (at = rest.indexOf(keyword, at)) >= 0; count++) {
          rest.delete(at, at + keyword.length());
        }
      }
      kept.add(rest.toString().trim());
      if (rest.length() < field.length()) {
        positions.add(kept.size());
      }
    }
    return String.format("%s$%s$%s$%d", line, positions, kept, count);
  }
}
