//! Runs `run`'s query on all cores without reordering its rows.
//!
//! DataFusion's partitions finish in any order. But a query that works row by row gives the same
//! rows if it is run once for each piece of the input, and those runs are easy to keep in order.

use std::sync::Arc;

use anyhow::{Error, Result};
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNode;
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::execution_plan::reset_plan_states;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::SessionContext;
use futures::{StreamExt, TryStreamExt};

use crate::input::{FileTable, NextPiece};
use crate::ordered::Job;

type Jobs = Box<dyn Iterator<Item = Result<Job<RecordBatch>>> + Send>;

pub async fn jobs(
    context: &SessionContext,
    query: &LogicalPlan,
    input: Option<&FileTable>,
) -> Result<(SchemaRef, Jobs)> {
    let mut state = context.state();
    let row_by_row = is_row_by_row(query);
    // Only an aggregate's one row is the same however the input is dealt out.
    if !has(query, |node| matches!(node, LogicalPlan::Aggregate(_))) {
        state.config_mut().options_mut().execution.target_partitions = 1;
    }
    let plan = state.create_physical_plan(query).await.map_err(explained)?;
    let schema = plan.schema();

    let jobs: Jobs = match input {
        Some(input) if row_by_row && is_chain_on_scan(&plan) => {
            Box::new(input.pieces()?.map(move |piece| {
                let config = state
                    .config()
                    .clone()
                    .with_extension(Arc::new(NextPiece::new(piece?)));
                let task = TaskContext::from(&state).with_session_config(config);
                // A plan keeps metrics for each of its runs.
                let plan = reset_plan_states(Arc::clone(&plan)).map_err(explained)?;
                Ok(job(execute_stream(plan, Arc::new(task)).map_err(explained)?))
            }))
        }
        _ => {
            let rows = execute_stream(plan, state.task_ctx()).map_err(explained)?;
            Box::new(std::iter::once(Ok(job(rows))))
        }
    };
    Ok((schema, jobs))
}

pub fn job(rows: SendableRecordBatchStream) -> Job<RecordBatch> {
    rows.map_err(explained).boxed()
}

/// Whether each row of the result comes from one row of the input alone.
pub fn is_row_by_row(query: &LogicalPlan) -> bool {
    use LogicalPlan::{Aggregate, Distinct, Limit, Sort, Union, Window};
    !has(query, |node| {
        matches!(
            node,
            Aggregate(_) | Distinct(_) | Limit(_) | Sort(_) | Union(_) | Window(_)
        )
    })
}

fn has(query: &LogicalPlan, test: impl Fn(&LogicalPlan) -> bool) -> bool {
    query.exists(|node| Ok(test(node))).unwrap_or(true)
}

/// False with a join or a subquery, which reads something more than the piece.
fn is_chain_on_scan(plan: &Arc<dyn ExecutionPlan>) -> bool {
    match plan.children()[..] {
        [] => plan.name() == "StreamingTableExec",
        [child] => is_chain_on_scan(child),
        _ => false,
    }
}

fn explained(error: DataFusionError) -> Error {
    wasm_udf_shell::Error::from(error).into()
}
