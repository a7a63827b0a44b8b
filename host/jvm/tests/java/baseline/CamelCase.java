package baseline;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.exec.UDF;

/** Keeps runs of ASCII letters and digits. Any run that does not open the text gets a capital. */
public final class CamelCase extends UDF {
  private final Matcher words = Pattern.compile("\\p{Alnum}+").matcher("");

  public String evaluate(String value) {
    if (value == null) {
      return null;
    }
    StringBuilder joined = new StringBuilder(value.length());
    for (words.reset(value); words.find(); ) {
      String word = words.group().toLowerCase(Locale.ROOT);
      char initial = words.start() == 0 ? word.charAt(0) : Character.toUpperCase(word.charAt(0));
      joined.append(initial).append(word, 1, word.length());
    }
    return joined.toString();
  }
}
