//! Parquet. A large row group is cut into ranges of rows, so that every core has a part of it.

use std::io::{BufReader, Read};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use bytes::Bytes;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::parquet::arrow::ProjectionMask;
use datafusion::parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use datafusion::parquet::errors::Result as ParquetResult;
use datafusion::parquet::file::metadata::RowGroupMetaData;
use datafusion::parquet::file::reader::{ChunkReader, Length};

use super::source::SourceReader;
use super::{BATCH_ROWS, Batches, PIECE_BYTES, Piece, Pieces, Reader, Source};

const MAX_BATCHES_IN_PIECE: usize = 16;
/// Each piece skips the pages before it and decodes its group's dictionaries again.
const MAX_PIECES_IN_GROUP: usize = 256;

#[derive(Clone)]
pub struct Parquet {
    source: Source,
    metadata: ArrowReaderMetadata,
}

#[derive(Clone, Copy)]
struct Rows {
    group: usize,
    offset: usize,
    count: usize,
    batch_size: usize,
}

impl Parquet {
    pub fn open(source: Source) -> Result<Self> {
        let source = source.rereadable()?;
        let metadata = ArrowReaderMetadata::load(&source, ArrowReaderOptions::new())
            .map_err(|error| damaged(&source.name, error))?;
        Ok(Self { source, metadata })
    }

    fn decode(self, rows: Rows, columns: &[usize]) -> Result<Batches> {
        let name = Arc::clone(&self.source.name);
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), columns.iter().copied());
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(self.source, self.metadata)
            .with_projection(mask)
            .with_row_groups(vec![rows.group])
            .with_offset(rows.offset)
            .with_limit(rows.count)
            .with_batch_size(rows.batch_size)
            .build()
            .map_err(|error| damaged(&name, error))?;
        Ok(Box::new(reader.map(move |batch| {
            batch.map_err(|error| damaged(&name, error))
        })))
    }
}

impl Reader for Parquet {
    fn schema(&self) -> SchemaRef {
        Arc::clone(self.metadata.schema())
    }

    fn pieces(&self) -> Result<Pieces> {
        let groups = self.metadata.metadata().row_groups();
        let ranges: Vec<_> = groups.iter().enumerate().flat_map(cut).collect();
        let total: usize = ranges.iter().map(|rows| rows.count).sum();
        let file = self.clone();
        Ok(Box::new(ranges.into_iter().map(move |rows| {
            let file = file.clone();
            Ok(Piece {
                share: rows.count as f64 / total as f64,
                decode: Box::new(move |columns| file.decode(rows, columns)),
            })
        })))
    }
}

fn cut((group, metadata): (usize, &RowGroupMetaData)) -> impl Iterator<Item = Rows> {
    let rows = usize::try_from(metadata.num_rows()).unwrap_or(0);
    let row_bytes = usize::try_from(metadata.total_byte_size()).unwrap_or(0) / rows.max(1);
    let rows_in_bytes = |bytes: usize| (bytes / row_bytes.max(1)).max(1);
    let batch_size = rows_in_bytes(PIECE_BYTES).min(BATCH_ROWS);
    let largest = rows_in_bytes(4 * PIECE_BYTES).min(MAX_BATCHES_IN_PIECE * BATCH_ROWS);
    let pieces = rows.div_ceil(largest).clamp(1, MAX_PIECES_IN_GROUP);
    let size = rows.div_ceil(pieces).max(1);
    (0..rows).step_by(size).map(move |offset| Rows {
        group,
        offset,
        count: size.min(rows - offset),
        batch_size,
    })
}

fn damaged(name: &str, error: impl std::fmt::Display) -> Error {
    anyhow!(
        "{name} is not a whole Parquet file ({error}); if it has another format, name it with \
         --input-format"
    )
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.length.unwrap_or(0)
    }
}

/// The library's own reader of a `File` moves one shared position, which threads cannot do.
impl ChunkReader for Source {
    type T = BufReader<SourceReader>;

    fn get_read(&self, start: u64) -> ParquetResult<Self::T> {
        Ok(BufReader::new(self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(std::io::Error::from(std::io::ErrorKind::UnexpectedEof).into());
        }
        let mut bytes = vec![0; length];
        self.reader(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
