//! Attaches a `LATERAL` call to the rows on its left.

use std::sync::Arc;

use datafusion::{
    common::{
        DFSchema, Result, not_impl_err,
        tree_node::{Transformed, TransformedResult, TreeNode},
    },
    logical_expr::{Expr, Filter, Join, JoinType, LogicalPlan, LogicalPlanBuilder, lit},
    optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule},
};

use super::node::{Invocation, TableCall};

#[derive(Debug)]
pub(crate) struct PlanLateralCalls;

impl OptimizerRule for PlanLateralCalls {
    fn name(&self) -> &str {
        "wasm_udf_lateral_calls"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::TopDown)
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        _: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        let LogicalPlan::Join(join) = &plan else {
            return Ok(Transformed::no(plan));
        };
        let regrouped = regroup(join)?;
        let join = regrouped.as_ref().unwrap_or(join);
        Ok(match (lateral_call(&join.right), &regrouped) {
            (Some(call), _) => Transformed::yes(attach(call, join)?),
            (None, Some(join)) => Transformed::yes(LogicalPlan::Join(join.clone())),
            (None, None) => Transformed::no(plan),
        })
    }
}

/// The unattached call that `plan` is, under other names at most.
fn lateral_call(plan: &LogicalPlan) -> Option<&TableCall> {
    let call = match plan {
        LogicalPlan::SubqueryAlias(alias) => lateral_call(&alias.input)?,
        LogicalPlan::Subquery(subquery) => lateral_call(&subquery.subquery)?,
        LogicalPlan::Projection(projection) => {
            let call = lateral_call(&projection.input)?;
            let columns = projection
                .input
                .schema()
                .columns()
                .into_iter()
                .map(Expr::Column);
            let renames = projection
                .expr
                .iter()
                .map(|expr| expr.clone().unalias())
                .eq(columns);
            renames.then_some(call)?
        }
        _ => TableCall::of(plan)?,
    };
    call.invocation.lateral.then_some(call)
}

/// A comma binds more loosely than `JOIN`, so in `FROM a, b JOIN LATERAL f(a.x)` the call's left
/// side lacks `a`. This gives `(a, b) JOIN LATERAL f(a.x)`.
fn regroup(comma: &Join) -> Result<Option<Join>> {
    let LogicalPlan::Join(join) = comma.right.as_ref() else {
        return Ok(None);
    };
    let is_cross =
        comma.join_type == JoinType::Inner && comma.on.is_empty() && comma.filter.is_none();
    if !is_cross || !reads_from(&comma.right, comma.left.schema()) {
        return Ok(None);
    }
    let left =
        LogicalPlanBuilder::from(comma.left.clone()).cross_join(join.left.as_ref().clone())?;
    Ok(Some(Join {
        left: Arc::new(left.build()?),
        schema: comma.schema.clone(),
        ..join.clone()
    }))
}

/// Whether a chain of joins has a call with an argument from `schema`.
fn reads_from(plan: &LogicalPlan, schema: &DFSchema) -> bool {
    if let LogicalPlan::Join(join) = plan {
        return matches!(join.join_type, JoinType::Inner | JoinType::Left)
            && (reads_from(&join.left, schema) || reads_from(&join.right, schema));
    }
    let mut arguments = lateral_call(plan)
        .into_iter()
        .flat_map(|call| &call.arguments);
    arguments.any(|argument| resolve(argument, schema).is_ok_and(|resolved| resolved.transformed))
}

/// Turns references to the enclosing `schema` into plain columns.
fn resolve(argument: &Expr, schema: &DFSchema) -> Result<Transformed<Expr>> {
    argument.clone().transform_up(|expr| match expr {
        Expr::OuterReferenceColumn(_, column) if schema.has_column(&column) => {
            Ok(Transformed::yes(Expr::Column(column)))
        }
        _ => Ok(Transformed::no(expr)),
    })
}

fn attach(call: &TableCall, join: &Join) -> Result<LogicalPlan> {
    let name = &call.invocation.callee.name;
    let condition = join.filter.as_ref().filter(|&filter| *filter != lit(true));
    let outer = match join.join_type {
        JoinType::Inner if join.on.is_empty() => false,
        JoinType::Left if join.on.is_empty() && condition.is_none() => true,
        _ => {
            return not_impl_err!(
                "LATERAL {name}(...) works with CROSS JOIN, JOIN ... ON and LEFT JOIN ... ON true"
            );
        }
    };
    // Subqueries among the arguments were set aside in a projection beneath the call.
    let arguments = call.arguments.iter().map(|argument| {
        let argument = match (argument, &call.input) {
            (Expr::Column(column), LogicalPlan::Projection(projection)) => projection.expr
                [projection.schema.index_of_column(column)?]
            .clone()
            .unalias(),
            _ => argument.clone(),
        };
        resolve(&argument, join.left.schema()).data()
    });
    let output = join.right.schema().iter();
    let invocation = Invocation {
        callee: call.invocation.callee.clone(),
        output: output
            .map(|(table, field)| (table.cloned(), field.clone()))
            .collect(),
        lateral: false,
        outer,
    };
    let plan = TableCall::plan(
        invocation,
        arguments.collect::<Result<_>>()?,
        join.left.as_ref().clone(),
    )?;
    match condition {
        Some(condition) => {
            Filter::try_new(condition.clone(), Arc::new(plan)).map(LogicalPlan::Filter)
        }
        None => Ok(plan),
    }
}
