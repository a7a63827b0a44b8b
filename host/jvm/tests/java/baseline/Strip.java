package baseline;

import org.apache.commons.lang.StringUtils;
import org.apache.hadoop.hive.ql.exec.UDF;

/** What commons-lang 2 does: NULL {@code unwanted} stands for Java's whitespace. */
public final class Strip extends UDF {
  public String evaluate(String value, String unwanted) {
    return StringUtils.strip(value, unwanted);
  }

  public String evaluate(String value) {
    return evaluate(value, null);
  }
}
