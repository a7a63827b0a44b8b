package wasmudf.hive;

import java.sql.Timestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/** Undoes the change of calendar that Spark makes for Hive classes. Hive never loads this class. */
final class SparkInstants {
  private SparkInstants() {}

  static long toMicros(Timestamp value) {
    return DateTimeUtils.fromJavaTimestamp(value);
  }

  static Timestamp fromMicros(long micros) {
    return DateTimeUtils.toJavaTimestamp(micros);
  }
}
