package wasmudf.spark;

import java.util.List;
import scala.Product;

/** What Scala writes for a case class, and Catalyst needs to walk, copy and compare a node. */
interface CaseClass extends Product {
  /** The arguments of the public constructor, in order. */
  List<Object> fields();

  @Override
  default int productArity() {
    return fields().size();
  }

  @Override
  default Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  default boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  default boolean hasSameFields(Object other) {
    return canEqual(other) && fields().equals(((CaseClass) other).fields());
  }
}
