//! A file as a DataFusion table.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider, UrlTableFactory};
use datafusion::error::{DataFusionError, Result as EngineResult};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use parking_lot::Mutex;

use super::{InputFormat, Piece, Pieces, ReadOptions, Reader, Source};
use crate::ordered::{BATCHES_AHEAD, Job, in_order};

#[derive(Clone)]
pub struct FileTable {
    reader: Arc<dyn Reader>,
    schema: SchemaRef,
    progress: ProgressBar,
}

/// In a task's configuration, makes its scan of a [`FileTable`] read this piece alone.
pub struct NextPiece(Mutex<Option<Piece>>);

impl NextPiece {
    pub fn new(piece: Piece) -> Self {
        Self(Mutex::new(Some(piece)))
    }
}

impl FileTable {
    pub fn open(source: Source, format: InputFormat, options: &ReadOptions) -> Result<Self> {
        let reader = super::reader(source, format, options)?;
        Ok(Self {
            schema: Arc::new(with_distinct_names(&reader.schema())),
            reader: reader.into(),
            progress: ProgressBar::hidden(),
        })
    }

    pub fn with_progress(self, progress: ProgressBar) -> Self {
        Self { progress, ..self }
    }

    /// Starts a pass over the file.
    pub fn pieces(&self) -> Result<Pieces> {
        let progress = self.progress.clone();
        Ok(Box::new(self.reader.pieces()?.inspect(move |piece| {
            let share = piece.as_ref().map_or(0.0, |piece| piece.share);
            progress.inc((share * progress.length().unwrap_or(0) as f64) as u64);
        })))
    }
}

/// SQL needs a name for every column, and one of its own.
fn with_distinct_names(schema: &Schema) -> Schema {
    let mut taken = HashSet::new();
    let fields = schema.fields().iter().enumerate().map(|(position, field)| {
        let mut name = field.name().clone();
        if name.is_empty() {
            name = format!("_c{position}");
        }
        while !taken.insert(name.clone()) {
            name += &format!("_{position}");
        }
        Field::clone(field).with_name(name)
    });
    Schema::new(fields.collect::<Vec<_>>())
}

impl fmt::Debug for FileTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("FileTable")
    }
}

#[async_trait]
impl TableProvider for FileTable {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&[usize]>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> EngineResult<Arc<dyn ExecutionPlan>> {
        let all = || (0..self.schema.fields().len()).collect();
        let wanted: Vec<usize> = projection.map_or_else(all, <[usize]>::to_vec);
        let mut columns = wanted.clone();
        columns.sort_unstable();
        columns.dedup();
        let order: Vec<_> = (wanted.iter())
            .map(|wanted| columns.partition_point(|column| column < wanted))
            .collect();
        let schema = Arc::new(self.schema.project(&columns)?);
        let scan = Arc::new(Scan {
            table: self.clone(),
            schema: Arc::clone(&schema),
            columns: columns.into(),
        });
        let plan = StreamingTableExec::try_new(schema, vec![scan], Some(&order), [], false, limit)?;
        Ok(Arc::new(plan))
    }
}

#[derive(Clone, Debug)]
struct Scan {
    table: FileTable,
    schema: SchemaRef,
    columns: Arc<[usize]>,
}

impl Scan {
    /// Decodes on whichever thread polls it.
    fn job(&self, piece: Piece) -> Job<RecordBatch> {
        let (schema, columns) = (Arc::clone(&self.schema), Arc::clone(&self.columns));
        let renamed = move |batch: Result<RecordBatch>| {
            let (_, arrays, rows) = batch?.into_parts();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            Ok(RecordBatch::try_new_with_options(
                Arc::clone(&schema),
                arrays,
                &options,
            )?)
        };
        stream::once(async move { (piece.decode)(&columns).map(stream::iter) })
            .try_flatten()
            .map(renamed)
            .boxed()
    }

    fn whole_file(self) -> Result<Job<RecordBatch>> {
        let pieces = self.table.pieces()?;
        let jobs = pieces.map(move |piece| Ok(self.job(piece?)));
        Ok(in_order(jobs, BATCHES_AHEAD))
    }
}

impl PartitionStream for Scan {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, task: Arc<TaskContext>) -> SendableRecordBatchStream {
        let next = task.session_config().get_extension::<NextPiece>();
        let batches = match next.and_then(|next| next.0.lock().take()) {
            Some(piece) => self.job(piece),
            None => {
                let scan = self.clone();
                stream::once(async { scan.whole_file() })
                    .try_flatten()
                    .boxed()
            }
        };
        let schema = Arc::clone(&self.schema);
        Box::pin(RecordBatchStreamAdapter::new(
            schema,
            batches.map_err(external),
        ))
    }
}

/// Lets SQL name a file where it would name a table, as in `FROM 'marks.csv'`.
#[derive(Debug)]
pub struct FileTables(pub ReadOptions);

#[async_trait]
impl UrlTableFactory for FileTables {
    async fn try_new(&self, name: &str) -> EngineResult<Option<Arc<dyn TableProvider>>> {
        if !name.contains(['.', '/']) {
            return Ok(None);
        }
        let source = Source::open(Path::new(name)).map_err(external)?;
        let format = self.0.format_of(&source);
        let table = FileTable::open(source, format, &self.0).map_err(external)?;
        Ok(Some(Arc::new(table)))
    }
}

fn external(error: anyhow::Error) -> DataFusionError {
    DataFusionError::External(error.into())
}
