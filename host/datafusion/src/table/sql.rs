//! Plans `FROM f(...)` and `LATERAL f(...)`.

use datafusion::{
    common::{DFSchema, Result, plan_err},
    logical_expr::{
        LogicalPlanBuilder,
        planner::{PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning},
        simplify::SimplifyContext,
    },
    optimizer::simplify_expressions::ExprSimplifier,
    sql::sqlparser::ast::{FunctionArg, FunctionArgExpr, TableFactor},
};
use wasm_udf_host::FunctionKind;

use super::node::{Invocation, TableCall};
use crate::{call::Known, scalar::ScalarFunction};

#[derive(Debug)]
pub(crate) struct PlanTableCalls;

impl RelationPlanner for PlanTableCalls {
    fn plan_relation(
        &self,
        relation: TableFactor,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<RelationPlanning> {
        let (name, arguments, alias, lateral, ordinality) = match &relation {
            TableFactor::Table {
                name,
                args: Some(args),
                alias,
                with_ordinality,
                ..
            } => (name, &args.args, alias, false, *with_ordinality),
            TableFactor::Function {
                name,
                args,
                alias,
                lateral,
                with_ordinality,
                ..
            } => (name, args, alias, *lateral, *with_ordinality),
            _ => return Ok(RelationPlanning::Original(Box::new(relation))),
        };
        let parts = name.0.iter().filter_map(|part| part.as_ident());
        let name = Vec::from_iter(parts.map(|part| part.value.to_lowercase())).join(".");
        let udf = context.context_provider().get_function_meta(&name);
        let callee = udf.as_deref().and_then(ScalarFunction::callee);
        let Some(callee) = callee.filter(|callee| callee.function.kind() == FunctionKind::Table)
        else {
            return Ok(RelationPlanning::Original(Box::new(relation)));
        };
        if ordinality {
            return plan_err!("{name} does not support WITH ORDINALITY");
        }

        let schema = DFSchema::empty();
        let arguments = (arguments.iter())
            .map(|argument| match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => {
                    context.sql_to_expr(expr.clone(), &schema)
                }
                _ => plan_err!("{name} takes values in order, not {argument}"),
            })
            .collect::<Result<Vec<_>>>()?;
        let simplifier = ExprSimplifier::new(SimplifyContext::default());
        let columns = callee.result(&Known::of(&arguments, &schema, &simplifier)?)?;
        let invocation = Invocation {
            callee: callee.clone(),
            output: columns.iter().map(|field| (None, field.clone())).collect(),
            lateral,
            outer: false,
        };
        let one_row = LogicalPlanBuilder::empty(true).build()?;
        let mut plan = TableCall::plan(invocation, arguments, one_row)?;
        if alias.is_none() {
            plan = LogicalPlanBuilder::new(plan)
                .alias(format!("{}()", callee.name.replace('.', "_")))?
                .build()?;
        }
        Ok(RelationPlanning::Planned(Box::new(PlannedRelation::new(
            plan,
            alias.clone(),
        ))))
    }
}
