//! Reads a split in blocks of whole lines, so memory stays flat.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;

use super::decode::{Decoder, Malformed};
use super::lines::{Parts, line_end, line_number, line_start};
use super::{BYTE_ORDER_MARK, TextFormat, shown};
use crate::storage::scan::{BATCH_ROWS, Batches, Projection, Split};
use crate::storage::{DataFile, Format};
use crate::types::type_name;
use crate::warehouse::Definition;
use crate::{Error, Result};

const BLOCK_BYTES: u64 = 1 << 20;
const LENIENT: &str =
    "fix the file, or read it as Hive does with TBLPROPERTIES ('malformed.fields'='null')";

pub fn read(
    Split { file, bytes }: Split,
    format: TextFormat,
    projection: Arc<Projection>,
) -> Result<Batches> {
    let next_block = line_start(&file, bytes.start)?.max(first_row(&file, &format)?);
    let end = line_start(&file, bytes.end)?;
    let block = String::new();
    let mut reader = Reader {
        file,
        format,
        projection,
        block,
        block_start: 0,
        taken: 0,
        next_block,
        end,
    };
    Ok(Box::new(std::iter::from_fn(move || {
        reader.next_batch().transpose()
    })))
}

/// Where the rows begin, after a byte-order mark and the header.
fn first_row(file: &DataFile, format: &TextFormat) -> Result<u64> {
    let start = file.read(0..8)?;
    let other_kind = match start[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16; LOAD DATA converts it, as iconv does"),
        [1..=255, 0, 1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, 0, 1..=255, ..]
            if format.field != 0 =>
        {
            Some("UTF-16 without a byte-order mark; convert it to UTF-8, as with iconv")
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
            Some("compressed; unpack it first")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            Some("Parquet; read it through a table STORED AS PARQUET")
        }
        _ => None,
    };
    if let Some(kind) = other_kind {
        return Err(Error::data(format_args!(
            "{} is {kind}",
            file.path.display()
        )));
    }
    let mark = if start.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len() as u64
    } else {
        0
    };
    (0..format.header_lines).try_fold(mark, |at, _| line_start(file, at + 1))
}

/// Fails if the file's lines are plainly separated by something other than the table's delimiter.
/// They would all pass for a first column with the others missing.
pub fn check_delimiter(file: &DataFile, table: &Definition) -> Result<()> {
    let Format::Text(format) = &table.format else {
        return Ok(());
    };
    let start = first_row(file, format)?;
    let sample = file.read(start..line_start(file, start + BLOCK_BYTES)?)?;
    if !table.strict
        || table.columns.len() == 1
        || table.columns[0].data_type.to_arrow().is_nested()
        || sample.contains(&format.field)
    {
        return Ok(());
    }
    let lines: Vec<_> = sample
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .filter(|line| !line.is_empty())
        .collect();
    let in_every_line =
        |byte: &u8| !lines.is_empty() && lines.iter().all(|line| line.contains(byte));
    match b"\x01\t;|,".iter().copied().find(in_every_line) {
        Some(found) => Err(Error::data(format_args!(
            "{}: its fields are separated by {found}, not by the table's {}; create the table with \
             FIELDS TERMINATED BY {found}",
            file.path.display(),
            shown(format.field),
            found = shown(found),
        ))),
        None => Ok(()),
    }
}

struct Reader {
    file: DataFile,
    format: TextFormat,
    projection: Arc<Projection>,
    block: String,
    block_start: u64,
    /// How much of the block has gone into batches.
    taken: usize,
    next_block: u64,
    end: u64,
}

impl Reader {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        if self.taken == self.block.len() {
            if self.next_block >= self.end {
                return Ok(None);
            }
            self.read_block()?;
        }
        let mut lines = Vec::with_capacity(BATCH_ROWS);
        let mut rest = &self.block[self.taken..];
        while !rest.is_empty() && lines.len() < BATCH_ROWS {
            let (end, next) = line_end(rest.as_bytes()).unwrap_or((rest.len(), rest.len()));
            lines.push(&rest[..end]);
            rest = &rest[next..];
        }
        let start = self.block_start + self.taken as u64;
        self.taken = self.block.len() - rest.len();

        let decoder = Decoder {
            format: &self.format,
            strict: self.projection.table.strict,
        };
        let columns = decoder.rows(
            &lines,
            &self.projection.table.columns,
            &self.projection.wanted,
        );
        let columns =
            columns.map_err(|(column, malformed)| self.locate(start, column, malformed))?;
        self.projection.batch(columns, lines.len()).map(Some)
    }

    fn read_block(&mut self) -> Result<()> {
        self.block_start = self.next_block;
        self.next_block = line_start(&self.file, self.block_start + BLOCK_BYTES)?.min(self.end);
        self.block = match String::from_utf8(self.file.read(self.block_start..self.next_block)?) {
            Ok(text) => text,
            Err(error) if !self.projection.table.strict => {
                String::from_utf8_lossy(error.as_bytes()).into()
            }
            Err(error) => {
                let valid = error.utf8_error().valid_up_to();
                let before = String::from_utf8_lossy(&error.as_bytes()[..valid]);
                let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
                let column = Parts::new(line, self.format.field, self.format.escape).count() - 1;
                let problem = "the text is not UTF-8 (iconv converts it)".into();
                return Err(self.locate(
                    self.block_start + valid as u64,
                    column,
                    Malformed { row: 0, problem },
                ));
            }
        };
        self.taken = 0;
        Ok(())
    }

    /// `malformed.row` counts from the line that holds `position`.
    fn locate(&self, position: u64, column: usize, malformed: Malformed) -> Error {
        let line = match line_number(&self.file, position) {
            Ok(line) => line + malformed.row as u64,
            Err(error) => return error,
        };
        let named = self.projection.table.columns.get(column);
        let named =
            named.map(|column| format!(" ({} {})", column.name, type_name(&column.data_type)));
        Error::data(format_args!(
            "{}, line {line}, column {}{}: {}; {LENIENT}",
            self.file.path.display(),
            column + 1,
            named.unwrap_or_default(),
            malformed.problem,
        ))
    }
}
