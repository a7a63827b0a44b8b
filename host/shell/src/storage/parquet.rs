//! Parquet tables. Columns match by name in any case, and convert to the table's types exactly.

use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use bytes::Bytes;
use datafusion::arrow::array::{RecordBatch, new_null_array};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use datafusion::parquet::arrow::{ArrowWriter, ProjectionMask};
use datafusion::parquet::basic::Compression;
use datafusion::parquet::errors::ParquetError;
use datafusion::parquet::file::properties::WriterProperties;
use datafusion::parquet::file::reader::{ChunkReader, Length};

use super::scan::{BATCH_ROWS, Batches, Projection, Split};
use super::{DataFile, Reader};
use crate::error::FileContext;
use crate::types::Column;
use crate::{Error, Result};

const MAX_ROW_GROUP_BYTES: usize = 32 << 20;

pub fn read(Split { file, bytes }: Split, projection: Arc<Projection>) -> Result<Batches> {
    let (path, size) = (file.path.clone(), file.size);
    let builder =
        ParquetRecordBatchReaderBuilder::try_new(file).cannot("read as Parquet", &path)?;

    // Each row group is taken to begin at its share of the file, which needs no trust in offsets.
    let groups = builder.metadata().num_row_groups();
    let is_ours = |&group: &usize| bytes.contains(&(size * group as u64 / groups as u64));
    let groups = (0..groups).filter(is_ours).collect();

    let fields = builder.schema().fields();
    let find = |column: &Column| {
        let found = (fields.find(&column.name).map(|(index, _)| index)).or_else(|| {
            fields
                .iter()
                .position(|field| field.name().to_lowercase() == column.name)
        });
        if found.is_some() || !projection.table.strict {
            return Ok(found);
        }
        let names: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();
        let (path, name, names) = (path.display(), &column.name, names.join(", "));
        Err(Error::data(format_args!(
            "{path} has no column {name}; its columns are {names}"
        )))
    };
    let sources = projection.columns().map(find).collect::<Result<Vec<_>>>()?;
    let mask = ProjectionMask::roots(builder.parquet_schema(), sources.iter().flatten().copied());
    let names: Vec<_> = sources
        .iter()
        .map(|index| Some(fields[(*index)?].name().clone()))
        .collect();

    let reader = builder
        .with_row_groups(groups)
        .with_projection(mask)
        .with_batch_size(BATCH_ROWS);
    Ok(Box::new(
        reader
            .build()
            .cannot("read as Parquet", &path)?
            .map(move |batch| {
                let batch = batch.cannot("read as Parquet", &path)?;
                let columns = projection.columns().zip(&names).map(|(column, name)| {
                    match name.as_ref().and_then(|name| batch.column_by_name(name)) {
                        Some(values) => column
                            .store(values)
                            .map_err(|error| error.within(path.display())),
                        None => Ok(new_null_array(
                            &column.data_type.to_arrow(),
                            batch.num_rows(),
                        )),
                    }
                });
                projection.batch(columns.collect::<Result<_>>()?, batch.num_rows())
            }),
    ))
}

pub struct Writer(ArrowWriter<File>);

impl Writer {
    pub fn new(file: File, schema: SchemaRef) -> Result<Self, ParquetError> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        ArrowWriter::try_new(file, schema, Some(properties)).map(Self)
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), ParquetError> {
        self.0.write(batch)?;
        if self.0.in_progress_size() > MAX_ROW_GROUP_BYTES {
            self.0.flush()
        } else {
            Ok(())
        }
    }

    pub fn finish(self) -> Result<(), ParquetError> {
        self.0.close().map(drop)
    }
}

impl Length for DataFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for DataFile {
    type T = BufReader<Reader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.reader_at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        match self.read(start..start.saturating_add(length as u64)) {
            Ok(bytes) if bytes.len() == length => Ok(bytes.into()),
            Ok(_) => Err(ParquetError::EOF("the file is cut short".into())),
            Err(error) => Err(ParquetError::External(error.into())),
        }
    }
}
