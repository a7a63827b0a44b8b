//! Writes a query's rows to staged files, each partition on its own thread.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, new_null_array};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::runtime::JoinSet;
use datafusion::execution::SendableRecordBatchStream;
use futures::TryStreamExt;

use super::{DataFile, Format, TextFormat, parquet, text};
use crate::error::FileContext;
use crate::types::{self, Column};
use crate::warehouse::directory::{Staged, Writer};
use crate::{Error, Result};

/// How a query's columns become a file's.
struct Layout {
    format: Format,
    columns: Vec<Column>,
    /// For each column, the query's column that fills it.
    sources: Vec<Option<usize>>,
    directory: PathBuf,
}

/// Returns the files to commit. Text goes into one file, in partition order.
pub async fn write(
    partitions: Vec<SendableRecordBatchStream>,
    (columns, sources): (&[Column], Vec<Option<usize>>),
    format: &Format,
    writer: &mut Writer,
) -> Result<Vec<Staged>> {
    let directory = writer.directory().to_owned();
    let layout = Layout {
        format: format.clone(),
        columns: columns.into(),
        sources,
        directory: directory.clone(),
    };
    let layout = Arc::new(layout);
    let (mut parts, mut tasks) = (Vec::new(), JoinSet::new());
    for rows in partitions {
        let part = writer.stage(FIRST_FILE)?;
        let file = part.file.try_clone().cannot("write in", &directory)?;
        tasks.spawn(write_part(rows, file, layout.clone()));
        parts.push(part);
    }
    while let Some(done) = tasks.join_next().await {
        done.map_err(Error::statement)??;
    }
    let mut filled = Vec::new();
    for part in parts {
        if part.file.metadata().cannot("write in", &directory)?.len() > 0 {
            filled.push(part);
        }
    }
    match format {
        Format::Text(format) => join_text(filled, format, columns, writer).map(|file| vec![file]),
        Format::Parquet => Ok(filled),
    }
}

/// Hive's name for a job's first file.
const FIRST_FILE: &str = "000000_0";

async fn write_part(
    mut rows: SendableRecordBatchStream,
    mut file: File,
    layout: Arc<Layout>,
) -> Result<()> {
    let (directory, schema) = (&layout.directory, types::schema(&layout.columns));
    let (mut text, mut parquet) = (Vec::new(), None);
    while let Some(batch) = rows.try_next().await? {
        if batch.num_rows() == 0 {
            continue;
        }
        let nulls = new_null_array(&DataType::Null, batch.num_rows());
        let stored = (layout.columns.iter().zip(&layout.sources)).map(|(column, source)| {
            column.store(source.map_or(&nulls, |index| batch.column(index)))
        });
        let batch = RecordBatch::try_new(schema.clone(), stored.collect::<Result<_>>()?)?;
        if let Format::Text(format) = &layout.format {
            text.clear();
            text::encode(&batch, format, &mut text)?;
            file.write_all(&text).cannot("write in", directory)?;
        } else {
            let writer = match &mut parquet {
                Some(writer) => writer,
                None => {
                    let file = file.try_clone().cannot("write in", directory)?;
                    parquet.insert(
                        parquet::Writer::new(file, schema.clone()).cannot("write in", directory)?,
                    )
                }
            };
            writer.write(&batch).cannot("write in", directory)?;
        }
    }
    parquet
        .map_or(Ok(()), parquet::Writer::finish)
        .cannot("write in", directory)
}

fn join_text(
    mut parts: Vec<Staged>,
    format: &TextFormat,
    columns: &[Column],
    writer: &mut Writer,
) -> Result<Staged> {
    let directory = &PathBuf::from(writer.directory());
    let start = match parts.first() {
        Some(first) => DataFile::new(first.file.try_clone().cannot("read", directory)?, directory)?
            .read(0..3)?,
        None => Vec::new(),
    };
    let preamble = text::preamble(format, columns, &start);
    let mut whole = if preamble.is_empty() && !parts.is_empty() {
        parts.remove(0)
    } else {
        writer.stage(FIRST_FILE)?
    };
    let join = || {
        whole.file.write_all(&preamble)?;
        for mut part in parts {
            part.file.rewind()?;
            io::copy(&mut part.file, &mut whole.file)?;
            part.file.set_len(0)?;
        }
        io::Result::Ok(())
    };
    join().cannot("write in", directory)?;
    Ok(whole)
}
