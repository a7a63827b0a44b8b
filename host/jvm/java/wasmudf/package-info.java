/**
 * The runtime as the JVM sees it, shared by the Hive and Spark adapters. It is public only so that
 * they can reach it. It runs on Java 8, as Hive 2 does.
 */
package wasmudf;
