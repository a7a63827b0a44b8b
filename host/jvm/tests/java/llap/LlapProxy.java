package org.apache.hadoop.hive.llap.io.api;

/** pyspark leaves out Hive's LLAP jars, but a MapReduce task asks whether it runs inside LLAP. */
public final class LlapProxy {
  private LlapProxy() {}

  public static boolean isDaemon() {
    return false;
  }
}
