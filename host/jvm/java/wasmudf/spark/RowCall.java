package wasmudf.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** What Catalyst needs of a scalar or table function's call, as a Scala case class would give it. */
abstract class RowCall extends Expression implements CodegenFallback, Serializable {
  private static final long serialVersionUID = 1L;

  final CallSite site;
  private final Seq<Expression> arguments;
  private transient BoundCall bound;

  RowCall(CallSite site, Seq<Expression> arguments) {
    this.site = site;
    this.arguments = arguments;
  }

  final BoundCall bound() {
    if (bound == null) {
      bound = new BoundCall(site, arguments);
    }
    return bound;
  }

  @Override
  public Seq<Expression> children() {
    return arguments;
  }

  @Override
  public boolean deterministic() {
    return site.isDeterministic(arguments);
  }

  /** Spark then evaluates copies, so no two queries or threads share a binding. */
  @Override
  public boolean stateful() {
    return true;
  }

  @Override
  public boolean throwable() {
    return true;
  }

  @Override
  public boolean expensive() {
    return true;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public String prettyName() {
    return site.function.sqlName;
  }

  @Override
  public Iterator<Object> flatArguments() {
    return arguments.iterator().map(argument -> argument);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? site : arguments;
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public boolean equals(Object other) {
    return Scala.sameProduct(this, other);
  }

  @Override
  public int hashCode() {
    return 31 * site.hashCode() + arguments.hashCode();
  }
}
