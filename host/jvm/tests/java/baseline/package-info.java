/** The five first functions as plain Hive classes: what the plugins are compared and timed with. */
package baseline;
