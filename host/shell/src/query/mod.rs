//! Makes DataFusion read a query as Hive does, then leaves the rest to DataFusion.

mod built_ins;
mod column_names;
mod explode;
mod expressions;
mod functions;
mod table_functions;
mod walk;

use std::collections::HashSet;
use std::sync::Arc;

use chrono::SubsecRound;
use datafusion::common::{Column, SchemaError};
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, SessionStateBuilder};
use datafusion::logical_expr::{DdlStatement, LogicalPlan};
use datafusion::prelude::{DataFrame, SessionContext};
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{self, Query};

use crate::statements::Functions;
use crate::syntax::{is_plain, quote_name};
use crate::warehouse::{Snapshots, no_table};
use crate::{Error, Output, Result};
pub use functions::is_internal;

pub fn with_hive_rules(mut state: SessionStateBuilder) -> SessionStateBuilder {
    state
        .expr_planners()
        .get_or_insert_default()
        .insert(0, Arc::new(expressions::HiveExpressions));
    state
        .relation_planners()
        .get_or_insert_default()
        .push(Arc::new(explode::Explode));
    state
        .scalar_functions()
        .get_or_insert_default()
        .extend(functions::all());
    state
}

/// The built-in functions of Hive's that are translated. A plugin's function of the same name wins.
pub fn hive_function_names() -> impl Iterator<Item = &'static str> {
    built_ins::names().chain(explode::NAMES)
}

pub struct Planner {
    pub context: SessionContext,
    pub functions: Arc<Functions>,
    pub hive_column_names: bool,
}

impl Planner {
    pub async fn plan_query(&self, query: Query) -> Result<LogicalPlan> {
        self.plan(Statement::Statement(
            ast::Statement::Query(query.into()).into(),
        ))
        .await
    }

    pub async fn plan(&self, mut statement: Statement) -> Result<LogicalPlan> {
        let mentioned = walk::mentioned(&mut statement)?;
        mentioned
            .functions
            .iter()
            .try_for_each(|name| self.functions.refresh(name))?;
        let state = self.context.state();
        let scope = walk::Scope {
            udfs: &self.functions.udfs,
            state: &state,
        };
        walk::queries(&mut statement, column_names::sort_by_place)?;
        walk::selects(&mut statement, |select| {
            table_functions::rewrite(select, &scope)?;
            column_names::assign(select, &mentioned.relations, self.hive_column_names);
            Ok(())
        })?;
        walk::expressions(&mut statement, |expr| built_ins::translate(expr, &scope))?;

        // Hive ignores case in columns' names, even in backticks; DataFusion does not.
        let mut respelled = Vec::new();
        loop {
            let error = match state.statement_to_plan(statement.clone()).await {
                Ok(plan) => return column_names::finish(plan),
                Err(error) => error,
            };
            match other_case(&error).filter(|(typed, _)| !respelled.contains(typed)) {
                Some((typed, actual)) => {
                    walk::expressions(&mut statement, |expr| {
                        column_names::respell(expr, &typed, &actual)
                    })?;
                    respelled.push(typed);
                }
                None => return Err(planning_error(error)),
            }
        }
    }

    pub async fn run(&self, statement: Statement) -> Result<Output> {
        let plan = self.plan(statement).await?;
        let note = match &plan {
            LogicalPlan::Ddl(DdlStatement::CreateMemoryTable(_)) => {
                return Err(Error::unsupported(
                    "SELECT INTO",
                    "use CREATE TABLE ... AS SELECT",
                ));
            }
            LogicalPlan::Ddl(DdlStatement::CreateView(_)) => {
                "the view lasts until this session ends"
            }
            LogicalPlan::Ddl(DdlStatement::CreateExternalTable(_)) => {
                "this is a table of DataFusion's, whose name lasts until this session ends"
            }
            _ => "",
        };
        let plan = self
            .context
            .execute_logical_plan(plan)
            .await?
            .into_unoptimized_plan();
        if plan.schema().fields().is_empty() {
            return Ok(Output::note(note));
        }
        Ok(Output::Rows(self.frame(plan).execute_stream().await?))
    }

    pub async fn partitions(&self, plan: LogicalPlan) -> Result<Vec<SendableRecordBatchStream>> {
        Ok(self.frame(plan).execute_stream_partitioned().await?)
    }

    fn frame(&self, plan: LogicalPlan) -> DataFrame {
        let mut state = self.context.state();
        state
            .config_mut()
            .set_extension(Arc::new(Snapshots::default()));
        // So that current_timestamp fits a TIMESTAMP column.
        let start = &mut state.execution_props_mut().query_execution_start_time;
        *start = start.map(|time| time.trunc_subsecs(6));
        DataFrame::new(state, plan)
    }
}

/// The column that was not found, and those that there are.
fn missing_column(error: &DataFusionError) -> Option<(&Column, &[Column])> {
    let DataFusionError::SchemaError(error, _) = error.find_root() else {
        return None;
    };
    let SchemaError::FieldNotFound {
        field,
        valid_fields,
    } = error.as_ref()
    else {
        return None;
    };
    Some((field, valid_fields))
}

/// The name that was not found, and the one column whose name differs from it only in case.
fn other_case(error: &DataFusionError) -> Option<(String, String)> {
    let (missing, columns) = missing_column(error)?;
    // What looks like a table may be a struct.
    let mut typed = [missing.name()]
        .into_iter()
        .chain(missing.relation.as_ref().map(|table| table.table()));
    typed.find_map(|typed| {
        let lower = typed.to_lowercase();
        let mut names = columns
            .iter()
            .map(Column::name)
            .filter(|name| name.to_lowercase() == lower);
        // Inside a lateral call DataFusion lists no columns. A table's are all in lower case.
        let actual = names.next().or(columns.is_empty().then_some(&lower))?;
        (actual != typed && names.all(|other| other == actual))
            .then(|| (typed.into(), actual.into()))
    })
}

fn planning_error(error: DataFusionError) -> Error {
    // DataFusion's own advice is to use double quotes, which here would make a string.
    if let Some((typed, columns)) = missing_column(&error) {
        let mut seen = HashSet::new();
        let names = columns
            .iter()
            .map(|column| &column.name)
            .filter(|name| !name.starts_with('_') && seen.insert(*name));
        let names: Vec<_> = names
            .map(|name| {
                if is_plain(name) {
                    name.clone()
                } else {
                    quote_name(name)
                }
            })
            .collect();
        let known = if names.is_empty() {
            String::new()
        } else {
            format!("; the columns are {}", names.join(", "))
        };
        return Error::statement(format_args!(
            "there is no column {}{known}",
            typed.flat_name()
        ));
    }
    if let DataFusionError::Plan(message) = error.find_root()
        && let Some(name) = message.strip_prefix("table 'datafusion.default.")
        && let Some(name) = name.strip_suffix("' not found")
    {
        return no_table(name);
    }
    error.into()
}
