package org.apache.hadoop.hive.llap.security;

/** pyspark leaves out Hive's LLAP jars, but Hive's list of built-in functions names this type. */
public interface LlapSigner {
  interface Signable {}
}
