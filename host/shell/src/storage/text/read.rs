//! Reads a split in blocks of whole lines, so memory stays flat.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use wasm_udf_host::Type;

use super::decode::{Decoder, Malformed};
use super::lines::{Parts, line_end, line_number, line_start};
use super::{BYTE_ORDER_MARK, TextFormat};
use crate::storage::DataFile;
use crate::storage::scan::{BATCH_ROWS, Batches, Projection, Split};
use crate::types::type_name;
use crate::warehouse::Definition;
use crate::{Error, Result};

pub(super) const BLOCK_BYTES: u64 = 1 << 20;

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
pub(super) fn first_row(file: &DataFile, format: &TextFormat) -> Result<u64> {
    let start = file.read(0..1024)?;
    let starts_wide = matches!(
        start[..],
        [1..=255, 0, 1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, 0, 1..=255, ..]
    );
    let other_kind = match start[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16; LOAD DATA converts it, as iconv does"),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
            Some("compressed; unpack it first")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            Some("Parquet; read it through a table STORED AS PARQUET")
        }
        _ if format.field != 0 && (starts_wide || is_wide(&start)) => {
            Some("UTF-16 without a byte-order mark; convert it to UTF-8, as with iconv")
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

/// In UTF-16 every line feed has a zero beside it, whatever script the text is in.
fn is_wide(start: &[u8]) -> bool {
    let mut feeds = start
        .as_chunks::<2>()
        .0
        .iter()
        .filter(|pair| pair.contains(&b'\n'))
        .peekable();
    feeds.peek().is_some() && feeds.all(|pair| pair.contains(&0))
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
        // Only in a table of one column can a blank line be a value that someone wrote.
        let Definition {
            columns, strict, ..
        } = &self.projection.table;
        let is_row = |line: &str| {
            !strict
                || columns.len() == 1
                || line
                    .bytes()
                    .any(|byte| byte != b' ' || byte == self.format.field)
        };
        let mut lines = Vec::with_capacity(BATCH_ROWS);
        let mut rest = &self.block[self.taken..];
        while !rest.is_empty() && lines.len() < BATCH_ROWS {
            let (end, next) = line_end(rest.as_bytes()).unwrap_or((rest.len(), rest.len()));
            lines.extend(Some(&rest[..end]).filter(|line| is_row(line)));
            rest = &rest[next..];
        }
        self.taken = self.block.len() - rest.len();

        let decoder = Decoder {
            format: &self.format,
            strict: *strict,
        };
        let decoded = decoder
            .rows(&lines, columns, &self.projection.wanted)
            .map_err(|(column, Malformed { row, problem })| {
                let offset = lines[row].as_ptr().addr() - self.block.as_ptr().addr();
                self.explain(offset, lines[row], column, &problem)
            })?;
        self.projection.batch(decoded, lines.len()).map(Some)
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
                return Err(self.explain(
                    valid,
                    "",
                    column,
                    "the text is not UTF-8 (iconv converts it)",
                ));
            }
        };
        self.taken = 0;
        Ok(())
    }

    /// Reports a problem with `line`, which is at `offset` in the block.
    fn explain(&self, offset: usize, line: &str, place: usize, problem: &str) -> Error {
        let number = match line_number(&self.file, self.block_start + offset as u64) {
            Ok(number) => number,
            Err(error) => return error,
        };
        let column = self.projection.table.columns.get(place);
        let field = Parts::new(line, self.format.field, self.format.escape).nth(place);
        let way_out = match column.zip(field) {
            Some((column, field)) if field.to_lowercase() == column.name => {
                &format!("skip a header with TBLPROPERTIES ('skip.header.line.count'='{number}')")
            }
            _ if line.contains('"') => {
                "a text table knows no quotes, so for CSV select FROM 'file.csv'"
            }
            Some((_, field)) if field.trim().eq_ignore_ascii_case("null") => &format!(
                "if that means no value, create the table with NULL DEFINED AS '{}'",
                field.trim()
            ),
            Some((column, _)) if let Some(form) = expected_form(&column.data_type) => &format!(
                "{form}. Fix the file or the type; skip a header with 'skip.header.line.count'; or lose such \
                 values as Hive does, with TBLPROPERTIES ('malformed.fields'='null')"
            ),
            _ => {
                "fix the file, or read it as Hive does with TBLPROPERTIES ('malformed.fields'='null')"
            }
        };
        let named =
            column.map(|column| format!(" ({} {})", column.name, type_name(&column.data_type)));
        let (path, place, named) = (
            self.file.path.display(),
            place + 1,
            named.unwrap_or_default(),
        );
        Error::data(format_args!(
            "{path}, line {number}, column {place}{named}: {problem}; {way_out}"
        ))
    }
}

fn expected_form(data_type: &Type) -> Option<String> {
    let wider = match data_type {
        Type::Timestamp { .. } => {
            ", where an offset or Z needs TIMESTAMP WITH TIME ZONE and nanoseconds TIMESTAMP(9)"
        }
        _ => "",
    };
    Some(format!("it must be like {}{wider}", data_type.text_form()?))
}
