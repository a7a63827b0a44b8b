//! Plain text as one column, `line`.

use std::sync::Arc;

use anyhow::Result;
use datafusion::arrow::array::{RecordBatch, StringBuilder};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use memchr::memchr2;

use super::text::{Body, Chunk, Chunks, after_last_line, line_end_length};
use super::{BATCH_ROWS, Batches, Pieces, ReadOptions, Reader, Source};

pub struct Lines(Body);

impl Lines {
    pub fn open(source: Source, options: &ReadOptions) -> Result<Self> {
        Ok(Self(Body::new(Chunks::open(source, options)?, options)))
    }
}

impl Reader for Lines {
    fn schema(&self) -> SchemaRef {
        schema()
    }

    fn pieces(&self) -> Result<Pieces> {
        self.0.pieces(after_last_line, decode)
    }
}

fn schema() -> SchemaRef {
    Arc::new(Schema::new(vec![Field::new("line", DataType::Utf8, true)]))
}

fn decode(chunk: Chunk, columns: &[usize]) -> Result<Batches> {
    let text = chunk.into_text()?;
    let columns = columns.to_vec();
    let mut start = 0;
    Ok(Box::new(std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let mut lines = StringBuilder::new();
        for _ in 0..BATCH_ROWS {
            let rest = &text.as_bytes()[start..];
            let Some(length) = memchr2(b'\n', b'\r', rest) else {
                break;
            };
            lines.append_value(&text[start..start + length]);
            start += length + line_end_length(&rest[length..]);
        }
        let batch = RecordBatch::try_new(schema(), vec![Arc::new(lines.finish())]);
        Some(
            batch
                .and_then(|batch| batch.project(&columns))
                .map_err(Into::into),
        )
    })))
}
