//! CSV and TSV. Every column is text; an empty field is NULL, and `""` is empty text.

mod dialect;
mod header;
mod records;

use std::sync::Arc;

use anyhow::Result;
use datafusion::arrow::array::{
    ArrayRef, NullBufferBuilder, RecordBatch, RecordBatchOptions, StringArray,
};
use datafusion::arrow::buffer::OffsetBuffer;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};

use super::text::{Body, Chunk, Chunks};
use super::{BATCH_ROWS, Batches, Pieces, ReadOptions, Reader, Source};
use header::Header;
use records::Records;

pub struct Delimited {
    body: Body,
    header: Arc<Header>,
    schema: SchemaRef,
}

impl Delimited {
    pub fn open(source: Source, usual_delimiter: u8, options: &ReadOptions) -> Result<Self> {
        let name = Arc::clone(&source.name);
        let mut chunks = Chunks::open(source, options)?;
        let header = Header::read(&mut chunks, &name, usual_delimiter, options)?;
        let field = |name| Field::new(name, DataType::Utf8, true);
        Ok(Self {
            body: Body::new(chunks, options),
            schema: Arc::new(Schema::new(Vec::from_iter(header.names.iter().map(field)))),
            header: Arc::new(header),
        })
    }
}

impl Reader for Delimited {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn pieces(&self) -> Result<Pieces> {
        let (header, schema) = (Arc::clone(&self.header), self.schema());
        let dialect = header.dialect;
        let decode = move |chunk: Chunk, columns: &[usize]| -> Result<Batches> {
            let mut decoder = Decoder {
                records: Records::new(chunk, dialect)?,
                header: Arc::clone(&header),
                schema: Arc::new(schema.project(columns)?),
                wanted: columns.to_vec(),
            };
            Ok(Box::new(std::iter::from_fn(move || {
                decoder.next_batch().transpose()
            })))
        };
        (self.body).pieces(move |bytes| dialect.after_last_record(bytes), decode)
    }
}

struct Decoder {
    records: Records,
    header: Arc<Header>,
    schema: SchemaRef,
    wanted: Vec<usize>,
}

impl Decoder {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let named = self.header.names.len();
        let mut columns: Vec<Option<Column>> = (0..named).map(|_| None).collect();
        for &position in &self.wanted {
            columns[position] = Some(Column::new());
        }
        let mut rows = 0;
        while rows < BATCH_ROWS {
            // Under a single column, a blank line is that column's NULL.
            if self.header.width > 1 {
                self.records.skip_blank_lines();
            }
            if self.records.is_empty() {
                break;
            }
            let mut stray_value = false;
            let count = self
                .records
                .read(|position, value| match columns.get_mut(position) {
                    Some(Some(column)) => column.push(value),
                    Some(None) => {}
                    None => stray_value |= value.is_some_and(|value| !value.is_empty()),
                })?;
            if stray_value || !(named..=self.header.width).contains(&count) {
                return Err(self.records.error(ragged(count, named)));
            }
            rows += 1;
        }
        if rows == 0 {
            return Ok(None);
        }
        let arrays = columns.into_iter().flatten().map(Column::finish);
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let arrays = arrays.collect::<Result<_>>()?;
        let batch = RecordBatch::try_new_with_options(Arc::clone(&self.schema), arrays, &options)?;
        Ok(Some(batch))
    }
}

fn ragged(found: usize, named: usize) -> String {
    let fields = crate::report::counted(found, "field");
    format!(
        "this row has {fields} where the header has {named}. Fix the row, and quote any value that \
         holds the separator; if a title stands above the header, leave it out with --skip LINES; \
         if the separator is another, name it with --delimiter"
    )
}

struct Column {
    offsets: Vec<i32>,
    bytes: Vec<u8>,
    nulls: NullBufferBuilder,
}

impl Column {
    fn new() -> Self {
        Self {
            offsets: vec![0],
            bytes: Vec::new(),
            nulls: NullBufferBuilder::new(0),
        }
    }

    fn push(&mut self, value: Option<&[u8]>) {
        self.nulls.append(value.is_some());
        self.bytes.extend_from_slice(value.unwrap_or_default());
        // A chunk is far smaller than 2 GiB.
        self.offsets.push(self.bytes.len() as i32);
    }

    fn finish(mut self) -> Result<ArrayRef> {
        let offsets = OffsetBuffer::new(self.offsets.into());
        let array = StringArray::try_new(offsets, self.bytes.into(), self.nulls.finish())?;
        Ok(Arc::new(array))
    }
}
