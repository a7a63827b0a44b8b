package wasmudf.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** What a scalar function's call and a table function's have in common. */
abstract class RowCall extends Expression implements CaseClass, CodegenFallback, Serializable {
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
  public List<Object> fields() {
    return List.of(site, arguments);
  }

  @Override
  public boolean equals(Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
