package wasmudf.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Short names for moving between Scala's collections and Java's. */
final class Scala {
  private Scala() {}

  static <T> Seq<T> seq(List<? extends T> items) {
    return CollectionConverters.asScala(List.<T>copyOf(items)).toVector();
  }

  static <T> List<T> asJava(scala.collection.Seq<T> items) {
    return List.copyOf(CollectionConverters.asJava(items));
  }

  static <K, V> Map<K, V> asJava(scala.collection.Map<K, V> map) {
    return CollectionConverters.asJava(map);
  }

  static <T> Seq<T> concat(Seq<? extends T> first, Seq<? extends T> second) {
    List<T> both = new ArrayList<>(asJava(first));
    both.addAll(asJava(second));
    return seq(both);
  }

  static <T> ClassTag<T> tag(Class<T> type) {
    return ClassTag.apply(type);
  }
}
