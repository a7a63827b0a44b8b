package baseline;

import org.apache.hadoop.hive.ql.exec.UDF;

/** The parameter is primitive, so a NULL fails the query. */
public final class Grace extends UDF {
  private static final int PASS_MARK = 33;

  public int evaluate(int marks) {
    return marks >= PASS_MARK - 2 && marks < PASS_MARK ? PASS_MARK : marks;
  }
}
