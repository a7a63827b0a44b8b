//! Parquet. Each job encodes and compresses row groups of its own, and the writer only joins them.

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use datafusion::parquet::basic::Compression;
use datafusion::parquet::errors::ParquetError;
use datafusion::parquet::file::properties::WriterProperties;
use futures::{StreamExt, TryStreamExt, stream};

use super::Destination;
use crate::ordered::{Job, in_order};

const MAX_GROUP_ROWS: usize = 1 << 18;
const MAX_GROUP_BYTES: usize = 16 << 20;

struct RowGroup {
    rows: usize,
    columns: Vec<ArrowColumnChunk>,
}

struct Encoder {
    fields: Fields,
    factory: ArrowRowGroupWriterFactory,
}

pub async fn write(
    jobs: impl Iterator<Item = Result<Job<RecordBatch>>> + Send + 'static,
    fields: &Fields,
    out: &mut Destination,
) -> Result<u64> {
    if out.is_terminal() {
        bail!("Parquet is not for a terminal; pass --output FILE, or another --format");
    }
    let fields: Fields = fields.iter().map(without_views).collect();
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .build();
    let schema = Arc::new(Schema::new(fields.clone()));
    let (mut writer, factory) = ArrowWriter::try_new(out, schema, Some(properties))
        .and_then(ArrowWriter::into_serialized_writer)
        .map_err(unwritable)?;

    let encoder = Arc::new(Encoder { fields, factory });
    let jobs = jobs.map(move |job| {
        let next = async |(encoder, mut job): (Arc<Encoder>, _)| {
            let group = encoder.next_group(&mut job).await?;
            Ok(group.map(|group| (group, (encoder, job))))
        };
        let job = job?.fuse().boxed();
        Ok(stream::try_unfold((Arc::clone(&encoder), job), next).boxed())
    });
    let mut groups = in_order(jobs, 2);
    let mut total = 0;
    while let Some(RowGroup { rows, columns }) = groups.try_next().await? {
        let mut group = writer.next_row_group().map_err(unwritable)?;
        for column in columns {
            column.append_to_row_group(&mut group).map_err(unwritable)?;
        }
        group.close().map_err(unwritable)?;
        total += rows as u64;
    }
    writer.close().map_err(unwritable)?;
    Ok(total)
}

impl Encoder {
    async fn next_group(&self, batches: &mut Job<RecordBatch>) -> Result<Option<RowGroup>> {
        // The group's index matters only to encryption.
        let mut writers = self.factory.create_column_writers(0).map_err(unwritable)?;
        let (mut rows, mut bytes) = (0, 0);
        while rows < MAX_GROUP_ROWS
            && bytes < MAX_GROUP_BYTES
            && let Some(batch) = batches.try_next().await?
        {
            self.encode(&batch, &mut writers).map_err(unwritable)?;
            rows += batch.num_rows();
            bytes = writers.iter().map(ArrowColumnWriter::memory_size).sum();
        }
        let columns = writers.into_iter().map(ArrowColumnWriter::close);
        let columns = columns.collect::<Result<_, _>>().map_err(unwritable)?;
        Ok((rows > 0).then_some(RowGroup { rows, columns }))
    }

    fn encode(
        &self,
        batch: &RecordBatch,
        writers: &mut [ArrowColumnWriter],
    ) -> Result<(), ParquetError> {
        let mut writers = writers.iter_mut();
        for (field, array) in self.fields.iter().zip(batch.columns()) {
            for (leaf, writer) in compute_leaves(field, array)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        Ok(())
    }
}

/// The file records its Arrow types, and not every reader knows views.
fn without_views(field: &FieldRef) -> Field {
    let data_type = match field.data_type() {
        DataType::Utf8View => DataType::Utf8,
        DataType::BinaryView => DataType::Binary,
        other => other.clone(),
    };
    Field::clone(field).with_data_type(data_type)
}

fn unwritable(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => match cause.downcast::<std::io::Error>() {
            Ok(cause) => return Error::from(*cause),
            Err(cause) => cause.to_string(),
        },
        other => other.to_string(),
    };
    anyhow::anyhow!("cannot write Parquet ({cause}); cast the column, or pass another --format")
}
