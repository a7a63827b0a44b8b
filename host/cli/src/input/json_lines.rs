//! JSON Lines: one object a line.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use datafusion::arrow::json::ReaderBuilder;
use futures::{StreamExt, stream};

use super::json_schema::Members;
use super::text::{Body, Chunk, Chunks, after_last_line, lines};
use super::{BATCH_ROWS, Batches, Pieces, ReadOptions, Reader, Source};
use crate::json::{Json, complaint};
use crate::ordered::in_order;

const WAY_OUT: &str = "JSON Lines has one whole object on each line; `jq -c .` makes it from \
                       indented JSON, and `jq -c '.[]'` from an array";

pub struct JsonLines {
    body: Body,
    schema: SchemaRef,
}

impl JsonLines {
    /// Reads the whole file for its columns: a sample would drop keys, or round numbers, that come
    /// later.
    pub fn open(source: Source, options: &ReadOptions) -> Result<Self> {
        let name = Arc::clone(&source.name);
        let body = Body::new(Chunks::open(source.rereadable()?, options)?, options);
        let mut chunks = body.chunks()?;
        let jobs = std::iter::from_fn(move || chunks.next_chunk(after_last_line).transpose())
            .map(|chunk| chunk.map(|chunk| stream::once(async move { survey(&chunk) }).boxed()));
        let mut columns = Members::default();
        // The survey's tasks need this thread's core while it waits for them.
        tokio::task::block_in_place(|| {
            futures::executor::block_on_stream(in_order(jobs, 1)).try_for_each(|more| {
                columns
                    .merge(more?)
                    .map_err(|clash| anyhow!("{name}: {clash}"))
            })
        })?;
        let fields = columns.fields();
        if fields.is_empty() {
            bail!("{name} holds no objects with keys, so it has no columns");
        }
        Ok(Self {
            body,
            schema: Arc::new(Schema::new(fields)),
        })
    }
}

fn survey(chunk: &Chunk) -> Result<Members> {
    let text = chunk.text()?;
    let mut columns = Members::default();
    for line in lines(text).filter(|line| !line.trim_ascii().is_empty()) {
        let outcome = match Json::parse(line) {
            Ok(Json::Object(members)) => columns.observe(&members),
            Ok(_) => Err(format!("this is not an object. {WAY_OUT}")),
            Err(_) if line.contains(": NaN") || line.contains("Infinity") => {
                Err("not valid JSON: NaN and Infinity need quotes, or write null".to_owned())
            }
            Err(error) => Err(format!("not valid JSON: {}. {WAY_OUT}", complaint(&error))),
        };
        let offset = line.as_ptr().addr() - text.as_ptr().addr();
        outcome.map_err(|problem| chunk.error(offset, problem))?;
    }
    Ok(columns)
}

impl Reader for JsonLines {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn pieces(&self) -> Result<Pieces> {
        let schema = self.schema();
        let decode = move |chunk: Chunk, columns: &[usize]| -> Result<Batches> {
            let reader = ReaderBuilder::new(Arc::new(schema.project(columns)?))
                .with_batch_size(BATCH_ROWS)
                .with_coerce_primitive(true)
                .build(Cursor::new(without_marks(chunk.bytes)))?;
            Ok(Box::new(reader.map(|batch| Ok(batch?))))
        };
        self.body.pieces(after_last_line, decode)
    }
}

/// Blanks the byte-order marks that start lines where files were joined.
fn without_marks(mut bytes: Vec<u8>) -> Vec<u8> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let starts_line = |&at: &usize| bytes[..at].last().is_none_or(|byte| b"\n\r".contains(byte));
    for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, MARK).filter(starts_line)) {
        bytes[at..at + MARK.len()].fill(b' ');
    }
    bytes
}
