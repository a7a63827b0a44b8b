//! Makes DataFusion read a query as Hive does, then leaves the rest to DataFusion.

mod built_ins;
mod chains;
mod clauses;
mod column_names;
mod explode;
mod expressions;
mod functions;
mod table_functions;
mod unknown_names;
mod walk;

use std::sync::Arc;

use chrono::SubsecRound;
use datafusion::execution::{SendableRecordBatchStream, SessionState, SessionStateBuilder};
use datafusion::logical_expr::{DdlStatement, LogicalPlan};
use datafusion::prelude::{DataFrame, SessionContext};
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{self, Query};

use crate::statements::Functions;
use crate::warehouse::Snapshots;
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

    /// Rewrites Hive's SQL as DataFusion's, and gives a state that has its functions.
    fn translate(&self, statement: &mut Statement) -> Result<SessionState> {
        walk::outer_expressions_first(statement, chains::shorten)?;
        let mentioned = walk::mentioned(statement)?;
        mentioned
            .functions
            .iter()
            .try_for_each(|name| self.functions.refresh(name))?;
        let state = self.context.state();
        let scope = walk::Scope {
            udfs: &self.functions.udfs,
            state: &state,
        };
        walk::queries(statement, column_names::sort_by_place)?;
        walk::selects(statement, |select| {
            table_functions::rewrite(select, &scope)?;
            column_names::assign(select, &mentioned.relations, self.hive_column_names);
            clauses::rewrite(select)
        })?;
        walk::expressions(statement, |expr| built_ins::translate(expr, &scope))?;
        Ok(state)
    }

    pub async fn plan(&self, mut statement: Statement) -> Result<LogicalPlan> {
        let state = self.translate(&mut statement)?;

        // Hive ignores case in columns' names, even in backticks; DataFusion does not.
        let mut respelled = Vec::new();
        loop {
            let error = match state.statement_to_plan(statement.clone()).await {
                Ok(plan) => return column_names::finish(plan),
                Err(error) => error,
            };
            match unknown_names::other_case(&error).filter(|(typed, _)| !respelled.contains(typed))
            {
                Some((typed, actual)) => {
                    walk::expressions(&mut statement, |expr| {
                        column_names::respell(expr, &typed, &actual)
                    })?;
                    walk::selects(&mut statement, |select| {
                        column_names::respell_using(select, &typed, &actual);
                        Ok(())
                    })?;
                    respelled.push(typed);
                }
                None => return Err(unknown_names::explain(error)),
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
