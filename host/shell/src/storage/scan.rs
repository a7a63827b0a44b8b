//! A plan that reads files on all cores, each taking an equal run of their bytes.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::concat_batches;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::Statistics;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties, StatisticsArgs,
};
use futures::stream;

use super::{DataFile, Format, parquet, text};
use crate::Result;
use crate::types::{self, Column};
use crate::warehouse::Definition;

/// Fewer bytes than this are not worth another thread.
const MIN_PARTITION_BYTES: u64 = 1 << 20;
pub const BATCH_ROWS: usize = 8192;

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// Which columns to read, from files of what shape.
#[derive(Debug)]
pub struct Projection {
    pub table: Definition,
    pub wanted: Vec<usize>,
    schema: SchemaRef,
}

impl Projection {
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.wanted.iter().map(|&index| &self.table.columns[index])
    }

    pub fn batch(&self, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(
            self.schema.clone(),
            columns,
            &options,
        )?)
    }
}

/// The lines or row groups of `file` that begin within `bytes`.
#[derive(Clone, Debug)]
pub struct Split {
    pub file: DataFile,
    pub bytes: Range<u64>,
}

pub fn scan(
    table: &Definition,
    wanted: Option<&[usize]>,
    files: Vec<DataFile>,
    partitions: usize,
) -> Arc<dyn ExecutionPlan> {
    let wanted = wanted.map_or_else(|| (0..table.columns.len()).collect(), <[_]>::to_vec);
    let columns: Vec<_> = wanted
        .iter()
        .map(|&index| table.columns[index].clone())
        .collect();
    let schema = types::schema(&columns);
    let size: u64 = files.iter().map(|file| file.size).sum();
    let count = (size / MIN_PARTITION_BYTES).clamp(1, partitions.max(1) as u64);
    let properties = PlanProperties::new(
        EquivalenceProperties::new(schema.clone()),
        Partitioning::UnknownPartitioning(count as usize),
        EmissionType::Incremental,
        Boundedness::Bounded,
    );
    Arc::new(Scan {
        projection: Arc::new(Projection {
            table: table.clone(),
            wanted,
            schema,
        }),
        partitions: (0..count)
            .map(|i| splits(&files, size * i / count..size * (i + 1) / count))
            .collect(),
        size,
        properties: properties.into(),
    })
}

/// The parts of `files` that `run` covers, were they laid end to end.
fn splits(files: &[DataFile], run: Range<u64>) -> Vec<Split> {
    let mut start = 0;
    let split = |file: &DataFile| {
        let bytes = run.start.saturating_sub(start)..run.end.saturating_sub(start).min(file.size);
        start += file.size;
        (!bytes.is_empty()).then(|| Split {
            file: file.clone(),
            bytes,
        })
    };
    files.iter().filter_map(split).collect()
}

#[derive(Debug)]
struct Scan {
    projection: Arc<Projection>,
    partitions: Vec<Vec<Split>>,
    size: u64,
    properties: Arc<PlanProperties>,
}

impl Scan {
    fn batches(&self, partition: usize) -> Batches {
        let projection = self.projection.clone();
        let batches = self.partitions[partition]
            .clone()
            .into_iter()
            .flat_map(move |split| {
                let batches = match &projection.table.format {
                    Format::Text(format) => text::read(split, format.clone(), projection.clone()),
                    Format::Parquet => parquet::read(split, projection.clone()),
                };
                batches.unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
            });
        if self.size >= MIN_PARTITION_BYTES
            || matches!(self.projection.table.format, Format::Parquet)
        {
            return Box::new(batches);
        }
        // DataFusion deals batches out to threads, so a small table keeps its order only as one.
        let schema = self.projection.schema.clone();
        Box::new(std::iter::once_with(move || {
            Ok(concat_batches(
                &schema,
                &batches.collect::<Result<Vec<_>>>()?,
            )?)
        }))
    }
}

impl DisplayAs for Scan {
    fn fmt_as(&self, _: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        let columns: Vec<_> = self
            .projection
            .columns()
            .map(|column| &*column.name)
            .collect();
        let (partitions, columns) = (self.partitions.len(), columns.join(", "));
        write!(
            out,
            "{}: bytes={}, partitions={partitions}, columns=[{columns}]",
            self.name(),
            self.size
        )
    }
}

impl ExecutionPlan for Scan {
    fn name(&self) -> &str {
        "WarehouseScanExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>, DataFusionError> {
        Ok(self)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion, DataFusionError>,
    ) -> Result<TreeNodeRecursion, DataFusionError> {
        Ok(TreeNodeRecursion::Continue)
    }

    /// The size lets a join hold the smaller table in memory.
    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        of: &StatisticsArgs,
    ) -> Result<Arc<Statistics>, DataFusionError> {
        let size = self.size as usize / of.partition().map_or(1, |_| self.partitions.len());
        let unknown = Statistics::new_unknown(&self.projection.schema);
        Ok(unknown
            .with_total_byte_size(Precision::Inexact(size))
            .into())
    }

    fn execute(
        &self,
        partition: usize,
        _: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream, DataFusionError> {
        let batches = stream::iter(self.batches(partition).map(|batch| Ok(batch?)));
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema(),
            batches,
        )))
    }
}
