package baseline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.UDF;

/**
 * Looks for each term of a file in turn, ignoring ASCII case, inside words too. The file is the
 * system property {@code cleaner.terms}, or {@code terms.txt}.
 */
public final class Cleaner extends UDF {
  private String[] terms;

  public String evaluate(String value) throws IOException {
    if (value == null) {
      return null;
    }
    String lower = lowerAscii(value);
    boolean[] matched = null;
    for (String term : terms()) {
      int from = -1;
      while ((from = lower.indexOf(term, from + 1)) != -1) {
        matched = matched == null ? new boolean[value.length()] : matched;
        Arrays.fill(matched, from, from + term.length(), true);
      }
    }
    return matched == null ? value : masked(value, matched);
  }

  private static String masked(String value, boolean[] matched) {
    StringBuilder result = new StringBuilder();
    for (int i = 0; i < matched.length; i++) {
      if (!matched[i]) {
        result.append(value.charAt(i));
      } else if (!Character.isLowSurrogate(value.charAt(i))) {
        result.append('*');
      }
    }
    return result.toString();
  }

  private String[] terms() throws IOException {
    if (terms == null) {
      Path file = Path.of(System.getProperty("cleaner.terms", "terms.txt"));
      try (Stream<String> lines = Files.lines(file)) {
        Stream<String> trimmed = lines.map(String::trim).filter(line -> !line.isEmpty());
        terms = trimmed.map(Cleaner::lowerAscii).distinct().toArray(String[]::new);
      }
    }
    return terms;
  }

  private static String lowerAscii(String value) {
    StringBuilder lower = new StringBuilder(value);
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) < 0x80) {
        lower.setCharAt(i, Character.toLowerCase(value.charAt(i)));
      }
    }
    return lower.toString();
  }
}
