//! Writing results: encoded on any core, written in order.

mod cells;
mod delimited;
mod destination;
mod json;
mod parquet;
mod table;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::ValueEnum;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Schema;
use futures::{StreamExt, TryStreamExt};

use crate::input::InputFormat;
use crate::ordered::{BATCHES_AHEAD, Job, in_order};

pub use destination::{Destination, discard_unfinished};
pub use json::to_json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned columns, for reading
    Table,
    Csv,
    Tsv,
    Jsonl,
    Parquet,
    /// Values as they are, between tabs
    Text,
}

impl From<InputFormat> for Format {
    fn from(input: InputFormat) -> Self {
        match input {
            InputFormat::Csv => Self::Csv,
            InputFormat::Tsv => Self::Tsv,
            InputFormat::Jsonl => Self::Jsonl,
            InputFormat::Parquet => Self::Parquet,
            InputFormat::Text => Self::Text,
        }
    }
}

impl Format {
    /// `None` for a name with no extension.
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        let format = InputFormat::from_extension(path);
        if format.is_none() && path.extension().is_some() {
            bail!(
                "cannot tell a format from the name {}; end it in .csv, .tsv, .jsonl, .parquet \
                 or .txt, or pass --format",
                path.display()
            );
        }
        Ok(format.map(Self::from))
    }
}

/// Writes one result, given as jobs whose rows follow each other, and counts its rows.
///
/// `header` says whether delimited formats name their columns; by default all but text do.
pub async fn write(
    jobs: impl Iterator<Item = Result<Job<RecordBatch>>> + Send + 'static,
    schema: &Schema,
    format: Format,
    header: Option<bool>,
    out: &mut Destination,
) -> Result<u64> {
    let fields = schema.fields();
    let layout = match format {
        Format::Parquet => return parquet::write(jobs, fields, out).await,
        Format::Table => return table::write(jobs, fields, out).await,
        Format::Jsonl => return write_lines(jobs, out, json::lines).await,
        Format::Csv => delimited::Layout::Quoted(b','),
        Format::Tsv => delimited::Layout::Quoted(b'\t'),
        Format::Text => delimited::Layout::Plain,
    };
    if header.unwrap_or(format != Format::Text) {
        out.write_text(&layout.header(fields))?;
    }
    write_lines(jobs, out, move |batch| layout.lines(batch)).await
}

async fn write_lines(
    jobs: impl Iterator<Item = Result<Job<RecordBatch>>> + Send + 'static,
    out: &mut Destination,
    encode: impl Fn(&RecordBatch) -> Result<Vec<u8>> + Send + Sync + 'static,
) -> Result<u64> {
    let mut encoded = encode_batches(jobs, move |batch| Ok((batch.num_rows(), encode(batch)?)));
    let mut total = 0;
    while let Some((rows, text)) = encoded.try_next().await? {
        out.write_text(&text)?;
        total += rows as u64;
    }
    Ok(total)
}

/// Encodes each batch on the core that made it.
fn encode_batches<T: Send + 'static>(
    jobs: impl Iterator<Item = Result<Job<RecordBatch>>> + Send + 'static,
    encode: impl Fn(&RecordBatch) -> Result<T> + Send + Sync + 'static,
) -> Job<T> {
    let encode = Arc::new(encode);
    let jobs = jobs.map(move |job| {
        let encode = Arc::clone(&encode);
        Ok(job?.map(move |batch| encode(&batch?)).boxed())
    });
    in_order(jobs, BATCHES_AHEAD)
}
