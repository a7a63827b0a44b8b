//! Gives each physical plan instances of its own, and stops them when the plan is abandoned.

use std::{fmt, sync::Arc, time::SystemTime};

use async_trait::async_trait;
use datafusion::{
    catalog::Session,
    common::{Result, tree_node::TreeNodeRecursion},
    execution::{SendableRecordBatchStream, TaskContext, context::QueryPlanner},
    logical_expr::LogicalPlan,
    physical_plan::{
        DisplayAs, DisplayFormatType, ExecutionPlan, PhysicalExpr, PlanProperties,
        stream::{RecordBatchReceiverStreamBuilder, RecordBatchStreamAdapter},
    },
};
use futures::{StreamExt, stream};

use crate::{
    binder::{Binder, has_unbound_calls},
    settings::{Execution, Settings},
};

/// Binds the plugin calls of an optimised plan, then hands it to the session's own planner.
///
/// This is the only step that runs exactly once for each run of a query: views, prepared
/// statements and data frames all keep logical plans, some of them optimised.
#[derive(Debug)]
pub(crate) struct BindingPlanner {
    inner: Arc<dyn QueryPlanner + Send + Sync>,
    settings: Arc<Settings>,
}

impl BindingPlanner {
    pub fn new(inner: Arc<dyn QueryPlanner + Send + Sync>, settings: Arc<Settings>) -> Self {
        Self { inner, settings }
    }
}

#[async_trait]
impl QueryPlanner for BindingPlanner {
    async fn create_physical_plan(
        &self,
        plan: &LogicalPlan,
        session: &dyn Session,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        if !has_unbound_calls(plan)? {
            return self.inner.create_physical_plan(plan, session).await;
        }
        let start = session.execution_props().query_execution_start_time;
        let execution = (self.settings).begin(start.map_or_else(SystemTime::now, Into::into));
        let bound = Binder::new(session, &execution).bind(plan.clone());
        self.settings.next_epoch();
        let input = self.inner.create_physical_plan(&bound?, session).await?;
        Ok(Arc::new(WasmQueryExec { input, execution }))
    }
}

/// The root of a plan with plugin calls. It and its streams alone keep the execution alive.
#[derive(Debug)]
struct WasmQueryExec {
    input: Arc<dyn ExecutionPlan>,
    execution: Arc<Execution>,
}

impl DisplayAs for WasmQueryExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for WasmQueryExec {
    fn name(&self) -> &str {
        Self::static_name()
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.input.properties()
    }

    fn maintains_input_order(&self) -> Vec<bool> {
        vec![true]
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(Self {
            input: children.swap_remove(0),
            execution: self.execution.clone(),
        }))
    }

    fn execute(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        let input = self.input.execute(partition, context)?;
        let execution = self.execution.clone();
        let batches = stream::once(async { spawn(input) })
            .flatten()
            .map(move |batch| {
                let _alive = &execution;
                batch
            });
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema(),
            batches,
        )))
    }
}

/// Reads `input` in a task of its own: a stream cannot be dropped while a guest runs inside it.
fn spawn(mut input: SendableRecordBatchStream) -> SendableRecordBatchStream {
    let mut builder = RecordBatchReceiverStreamBuilder::new(input.schema(), 1);
    let sender = builder.tx();
    builder.spawn(async move {
        while let Some(batch) = input.next().await {
            let failed = batch.is_err();
            if sender.send(batch).await.is_err() || failed {
                break;
            }
        }
        Ok(())
    });
    builder.build()
}
