//! Hive's own table functions, on DataFusion's unnest.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::{
    Column, DFSchema, NullHandling, Result, TableReference, UnnestOptions, plan_err,
};
use datafusion::functions::core::expr_fn::get_field;
use datafusion::functions_nested::expr_fn::{array_length, map_keys, map_values, range};
use datafusion::logical_expr::planner::{
    PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning,
};
use datafusion::logical_expr::{
    Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, cast, col, lit,
};
use datafusion::sql::sqlparser::ast::{
    self, FunctionArg, JoinConstraint, JoinOperator, TableAlias, TableFactor, Value,
};

use super::walk::{last_part, plain_arguments};

pub const NAMES: [&str; 3] = ["explode", "inline", "posexplode"];

/// Plans `FROM explode(constant)` and `(... JOIN LATERAL explode(column))`.
#[derive(Debug)]
pub struct Explode;

type Named = (String, Expr);

struct Call {
    name: String,
    arguments: Vec<FunctionArg>,
    alias: Option<TableAlias>,
}

impl RelationPlanner for Explode {
    fn plan_relation(
        &self,
        relation: TableFactor,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<RelationPlanning> {
        let plan = if let Some(call) = Call::of(&relation, context) {
            call.plan(LogicalPlanBuilder::empty(true).build()?, false, context)?
        } else if let TableFactor::NestedJoin {
            table_with_joins,
            alias: None,
        } = &relation
            && let Some(join) = table_with_joins.joins.last()
            && let Some(call) = Call::of(&join.relation, context)
        {
            let outer = match &join.join_operator {
                JoinOperator::CrossJoin(JoinConstraint::None) => false,
                JoinOperator::Left(JoinConstraint::On(ast::Expr::Value(on)))
                    if on.value == Value::Boolean(true) =>
                {
                    true
                }
                _ => return plan_err!("join {0} with LATERAL VIEW [OUTER] {0}(...)", call.name),
            };
            let mut table_with_joins = table_with_joins.clone();
            table_with_joins.joins.pop();
            call.plan(
                context.plan(TableFactor::NestedJoin {
                    table_with_joins,
                    alias: None,
                })?,
                outer,
                context,
            )?
        } else {
            return Ok(RelationPlanning::Original(relation.into()));
        };
        Ok(RelationPlanning::Planned(
            PlannedRelation::new(plan, None).into(),
        ))
    }
}

impl Call {
    fn of(relation: &TableFactor, context: &dyn RelationPlannerContext) -> Option<Self> {
        let (name, arguments, alias) = match relation {
            TableFactor::Table {
                name,
                args: Some(arguments),
                alias,
                ..
            } => (name, &arguments.args, alias),
            TableFactor::Function {
                name, args, alias, ..
            } => (name, args, alias),
            _ => return None,
        };
        let name = last_part(name);
        let is_ours = NAMES.contains(&&*name)
            && context
                .context_provider()
                .get_function_meta(&name)
                .is_none();
        is_ours.then(|| Self {
            name,
            arguments: arguments.clone(),
            alias: alias.clone(),
        })
    }

    fn plan(
        self,
        input: LogicalPlan,
        outer: bool,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<LogicalPlan> {
        let Some([argument]) =
            plain_arguments(&self.arguments).and_then(|all| <[_; 1]>::try_from(all).ok())
        else {
            return plan_err!("{} takes one argument", self.name);
        };
        let argument = context.sql_to_expr(argument, input.schema())?;
        let (lists, mut outputs) = self.expand(argument, input.schema())?;

        let (table, names) = match self.alias {
            Some(alias) => (context.normalize_ident(alias.name), alias.columns),
            None => (self.name.clone(), Vec::new()),
        };
        if !names.is_empty() && names.len() != outputs.len() {
            return plan_err!(
                "{} gives {} columns here, but AS names {}",
                self.name,
                outputs.len(),
                names.len()
            );
        }
        for ((name, _), given) in outputs.iter_mut().zip(names) {
            *name = context.normalize_ident(given.name);
        }

        let kept = || input.schema().columns().into_iter().map(Expr::Column);
        let unnested = (0..lists.len())
            .map(|place| Column::from_name(list_name(place)))
            .collect();
        let lists = lists
            .into_iter()
            .enumerate()
            .map(|(place, list)| list.alias(list_name(place)));
        let table = TableReference::bare(table);
        let outputs = outputs
            .into_iter()
            .map(|(name, value)| value.alias_qualified(Some(table.clone()), name));
        let nulls = if outer {
            NullHandling::PreserveAndExpandEmpty
        } else {
            NullHandling::Drop
        };
        LogicalPlanBuilder::new(input.clone())
            .project(kept().chain(lists))?
            .unnest_columns_with_options(unnested, UnnestOptions::new().with_null_handling(nulls))?
            .project(kept().chain(outputs))?
            .build()
    }

    /// The lists to unnest side by side, and the columns to make of their items.
    fn expand(&self, argument: Expr, schema: &DFSchema) -> Result<(Vec<Expr>, Vec<Named>)> {
        let item = |place| col(list_name(place));
        let items = |names: &[&str]| {
            names
                .iter()
                .enumerate()
                .map(|(place, name)| (name.to_string(), item(place)))
                .collect()
        };
        let data_type = argument.get_type(schema)?;
        let item_type = match &data_type {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                Some(item.data_type())
            }
            _ => None,
        };
        Ok(match (&*self.name, &data_type, item_type) {
            ("explode", DataType::Map(..), _) => (
                vec![map_keys(argument.clone()), map_values(argument)],
                items(&["key", "value"]),
            ),
            ("explode", _, Some(_)) => (vec![argument], items(&["col"])),
            ("posexplode", _, Some(_)) => {
                let length = cast(array_length(argument.clone()), DataType::Int64);
                (
                    vec![range(lit(0_i64), length, lit(1_i64)), argument],
                    items(&["pos", "val"]),
                )
            }
            ("inline", _, Some(DataType::Struct(members))) => {
                let members = members.iter().map(|member| {
                    (
                        member.name().clone(),
                        get_field(item(0), member.name().as_str()),
                    )
                });
                (vec![argument], members.collect())
            }
            ("inline", ..) => {
                return plan_err!("inline takes an array of structs, not {data_type}");
            }
            (name, ..) => {
                return plan_err!(
                    "{name} takes an array (or, for explode, a map), not {data_type}"
                );
            }
        })
    }
}

fn list_name(place: usize) -> String {
    format!("_exploded{place}")
}
