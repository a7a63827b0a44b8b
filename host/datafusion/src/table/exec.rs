//! The operator that runs a table function.

use std::{fmt, sync::Arc};

use datafusion::{
    arrow::{array::RecordBatch, datatypes::SchemaRef},
    common::{
        Result,
        tree_node::{TreeNodeIterator, TreeNodeRecursion},
    },
    execution::{SendableRecordBatchStream, TaskContext},
    physical_expr::{EquivalenceProperties, PhysicalExpr},
    physical_plan::{
        DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, Partitioning,
        PlanProperties,
        coop::cooperative,
        metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricsSet, RecordOutput},
        stream::RecordBatchStreamAdapter,
    },
};
use futures::{TryStreamExt, stream};
use wasm_udf_host::Table;

use super::stream::Expansion;
use crate::call::{Callee, Constants};

/// One call of a table function in one execution.
pub(super) struct Binding {
    pub callee: Callee,
    pub table: Table,
    pub constants: Constants,
    pub outer: bool,
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.callee.fmt(f)
    }
}

#[derive(Clone, Debug)]
pub(super) struct WasmTableFunctionExec {
    binding: Arc<Binding>,
    carried: Vec<Arc<dyn PhysicalExpr>>,
    /// Those that are not constant.
    arguments: Vec<Arc<dyn PhysicalExpr>>,
    input: Arc<dyn ExecutionPlan>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl WasmTableFunctionExec {
    pub fn new(
        binding: Arc<Binding>,
        carried: Vec<Arc<dyn PhysicalExpr>>,
        arguments: Vec<Arc<dyn PhysicalExpr>>,
        input: Arc<dyn ExecutionPlan>,
        schema: SchemaRef,
    ) -> Self {
        let properties = Arc::new(PlanProperties::new(
            EquivalenceProperties::new(schema),
            Partitioning::UnknownPartitioning(input.output_partitioning().partition_count()),
            input.pipeline_behavior(),
            input.boundedness(),
        ));
        let metrics = ExecutionPlanMetricsSet::new();
        Self {
            binding,
            carried,
            arguments,
            input,
            properties,
            metrics,
        }
    }

    fn expand(&self, batch: &RecordBatch, batch_size: usize) -> Result<Expansion> {
        let rows = batch.num_rows();
        let carried = self
            .carried
            .iter()
            .map(|expr| expr.evaluate(batch)?.into_array(rows));
        // A scalar subquery stays one value long.
        let arguments = self
            .arguments
            .iter()
            .map(|expr| expr.evaluate(batch)?.into_array(1));
        Expansion::new(
            &self.binding,
            &arguments.collect::<Result<Vec<_>>>()?,
            carried.collect::<Result<_>>()?,
            rows,
            self.schema(),
            batch_size,
        )
    }
}

impl DisplayAs for WasmTableFunctionExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        let Binding { callee, outer, .. } = self.binding.as_ref();
        write!(
            f,
            "{}: function={}, outer={outer}",
            self.name(),
            callee.name
        )
    }
}

impl ExecutionPlan for WasmTableFunctionExec {
    fn name(&self) -> &str {
        Self::static_name()
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        self.carried
            .iter()
            .chain(&self.arguments)
            .apply_until_stop(visit)
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let schema = self.schema();
        let Self {
            binding,
            carried,
            arguments,
            ..
        } = Arc::unwrap_or_clone(self);
        Ok(Arc::new(Self::new(
            binding,
            carried,
            arguments,
            children.swap_remove(0),
            schema,
        )))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn execute(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        let batch_size = context.session_config().batch_size();
        let metrics = BaselineMetrics::new(&self.metrics, partition);
        let this = self.clone();
        let batches = (self.input.execute(partition, context)?)
            .and_then(move |batch| {
                std::future::ready(this.expand(&batch, batch_size).map(stream::iter))
            })
            .try_flatten()
            .map_ok(move |batch| batch.record_output(&metrics));
        // One input row can yield without end, so the input's own yielding is not enough.
        Ok(Box::pin(cooperative(RecordBatchStreamAdapter::new(
            self.schema(),
            Box::pin(batches),
        ))))
    }
}
