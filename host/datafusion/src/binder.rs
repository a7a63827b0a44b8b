//! Replaces each plugin call in a plan with one that is bound to a single execution.

use std::{collections::HashMap, sync::Arc};

use datafusion::{
    catalog::Session,
    common::{
        Column, DFSchema, DFSchemaRef, Result, ScalarValue,
        tree_node::{Transformed, TransformedResult, TreeNode, TreeNodeRecursion},
    },
    logical_expr::{
        Expr, Filter, LogicalPlan, Window, WindowFunctionDefinition,
        expr_rewriter::NamePreserver,
        lit,
        simplify::SimplifyContext,
        utils::{merge_schema, split_conjunction_owned},
    },
    optimizer::simplify_expressions::ExprSimplifier,
};

use crate::{
    aggregate::{AggregateFunction, BoundAggregate},
    call::{Callee, Known},
    scalar::{BoundScalar, ScalarFunction},
    settings::Execution,
    table::TableCall,
};

pub(crate) fn has_unbound_calls(plan: &LogicalPlan) -> Result<bool> {
    if matches!(plan, LogicalPlan::Explain(explain) if !explain.logical_optimization_succeeded) {
        return Ok(false);
    }
    let search = plan.apply_with_subqueries(|node| match TableCall::of(node) {
        Some(_) => Ok(TreeNodeRecursion::Stop),
        None => node.apply_expressions(|expr| {
            expr.apply(|expr| match callee(expr) {
                Some(_) => Ok(TreeNodeRecursion::Stop),
                None => Ok(TreeNodeRecursion::Continue),
            })
        }),
    })?;
    Ok(search == TreeNodeRecursion::Stop)
}

/// The function, if `expr` itself is an unbound call.
pub(crate) fn callee(expr: &Expr) -> Option<&Callee> {
    match expr {
        Expr::ScalarFunction(call) => ScalarFunction::callee(&call.func),
        Expr::AggregateFunction(call) => AggregateFunction::callee(&call.func),
        Expr::WindowFunction(call) => match &call.fun {
            WindowFunctionDefinition::AggregateUDF(udf) => AggregateFunction::callee(udf),
            WindowFunctionDefinition::WindowUDF(_) => None,
        },
        _ => None,
    }
}

pub(crate) struct Binder<'a> {
    session: &'a dyn Session,
    execution: &'a Execution,
    /// Calls that would initialise alike share instances, unless they are volatile.
    scalars: HashMap<(Callee, Vec<Known>), BoundScalar>,
}

/// The plan node that a call stands in.
struct Site {
    schema: DFSchemaRef,
    simplifier: ExprSimplifier,
    /// Input columns that hold one value. The optimiser moves a repeated constant into such a column.
    constants: HashMap<Column, ScalarValue>,
}

impl Site {
    fn known(&self, arguments: &[Expr]) -> Result<Vec<Known>> {
        let inline = |expr: Expr| {
            let value = expr
                .try_as_col()
                .and_then(|column| self.constants.get(column));
            Ok(value.map_or(Transformed::no(expr), |value| {
                Transformed::yes(lit(value.clone()))
            }))
        };
        let arguments = arguments
            .iter()
            .map(|argument| argument.clone().transform_up(inline).data());
        Known::of(
            &arguments.collect::<Result<Vec<_>>>()?,
            &self.schema,
            &self.simplifier,
        )
    }
}

fn constant_columns(plan: &LogicalPlan) -> HashMap<Column, ScalarValue> {
    match plan {
        LogicalPlan::Projection(projection) => {
            let below = constant_columns(&projection.input);
            let value = |mut expr: &Expr| {
                while let Expr::Alias(alias) = expr {
                    expr = &alias.expr;
                }
                expr.as_literal()
                    .or_else(|| below.get(expr.try_as_col()?))
                    .cloned()
            };
            (projection
                .schema
                .columns()
                .into_iter()
                .zip(&projection.expr))
            .filter_map(|(column, expr)| Some((column, value(expr)?)))
            .collect()
        }
        LogicalPlan::Filter(Filter { input, .. }) | LogicalPlan::Window(Window { input, .. }) => {
            constant_columns(input)
        }
        _ => HashMap::new(),
    }
}

impl<'a> Binder<'a> {
    pub fn new(session: &'a dyn Session, execution: &'a Execution) -> Self {
        Self {
            session,
            execution,
            scalars: HashMap::new(),
        }
    }

    pub fn bind(mut self, plan: LogicalPlan) -> Result<LogicalPlan> {
        plan.transform_up_with_subqueries(|node| self.node(node))
            .data()
    }

    fn node(&mut self, node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
        let site = self.site(&node)?;
        let names = NamePreserver::new(&node);
        let mut rewrite = |expr: Expr| {
            let name = names.save(&expr);
            Ok(self
                .expression(expr, &site)?
                .update_data(|expr| name.restore(expr)))
        };
        let bound = node.map_expressions(|expr| match expr {
            Expr::GroupingSet(_) => expr.map_children(&mut rewrite),
            _ => rewrite(expr),
        })?;
        if let Some(call) = TableCall::of(&bound.data) {
            return call
                .bind(&site.simplifier, self.execution)
                .map(Transformed::yes);
        }
        match bound.data {
            LogicalPlan::Filter(filter) if bound.transformed => {
                stop_at_null(filter).map(Transformed::yes)
            }
            _ => Ok(bound),
        }
    }

    fn site(&self, node: &LogicalPlan) -> Result<Site> {
        let schema = Arc::new(match node {
            LogicalPlan::TableScan(scan) => {
                DFSchema::try_from_qualified_schema(scan.table_name.clone(), &scan.source.schema())?
            }
            _ => merge_schema(&node.inputs()),
        });
        let context = SimplifyContext::builder()
            .with_schema(schema.clone())
            .with_config_options(self.session.config().options().clone())
            .with_query_execution_start_time(
                self.session.execution_props().query_execution_start_time,
            )
            .build();
        Ok(Site {
            schema,
            simplifier: ExprSimplifier::new(context).with_canonicalize(false),
            constants: match node.inputs()[..] {
                [input] => constant_columns(input),
                _ => HashMap::new(),
            },
        })
    }

    fn expression(&mut self, expr: Expr, site: &Site) -> Result<Transformed<Expr>> {
        let mut folded = false;
        let bound = expr.transform_up(|expr| {
            let Some(callee) = callee(&expr).cloned() else {
                return Ok(Transformed::no(expr));
            };
            let expr = self.call(&callee, expr, site)?;
            folded |= matches!(expr, Expr::Literal(..));
            Ok(Transformed::yes(expr))
        })?;
        // `LIMIT` and some built-in functions accept nothing but a bare literal.
        bound.map_data(|expr| {
            if folded {
                site.simplifier.simplify(expr)
            } else {
                Ok(expr)
            }
        })
    }

    fn call(&mut self, callee: &Callee, mut expr: Expr, site: &Site) -> Result<Expr> {
        let bind_aggregate = |arguments: &mut Vec<Expr>, in_window| {
            let known = site.known(arguments)?;
            if arguments.is_empty() {
                // DataFusion counts an aggregate's rows by its first argument.
                arguments.push(lit(ScalarValue::Null));
            }
            BoundAggregate::bind(callee, &known, in_window, self.execution)
        };
        match &mut expr {
            Expr::AggregateFunction(call) => {
                call.func = bind_aggregate(&mut call.params.args, false)?
            }
            Expr::WindowFunction(call) => {
                call.fun = bind_aggregate(&mut call.params.args, true)?.into()
            }
            Expr::ScalarFunction(call) => {
                let scalar = self.scalar(callee, site.known(&call.args)?)?;
                if let Some(value) = scalar.constant() {
                    return Ok(lit(value.clone()));
                }
                call.func = Arc::new(scalar.into());
            }
            _ => {}
        }
        Ok(expr)
    }

    fn scalar(&mut self, callee: &Callee, known: Vec<Known>) -> Result<BoundScalar> {
        let key = (callee.clone(), known);
        if let Some(scalar) = self.scalars.get(&key) {
            return Ok(scalar.clone());
        }
        let scalar = BoundScalar::bind(callee, &key.1, self.execution)?;
        if !callee.function.is_volatile() {
            self.scalars.insert(key, scalar.clone());
        }
        Ok(scalar)
    }
}

/// `a AND b` evaluates `b` where `a` is NULL, although a filter drops that row either way.
fn stop_at_null(filter: Filter) -> Result<LogicalPlan> {
    let terms = split_conjunction_owned(filter.predicate).into_iter().rev();
    let predicate = terms.reduce(|later, term| term.is_true().and(later));
    Filter::try_new(predicate.unwrap_or(lit(true)), filter.input).map(LogicalPlan::Filter)
}
