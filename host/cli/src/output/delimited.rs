//! CSV, TSV and plain text. CSV libraries write NULL and empty text alike, so this does not use one.

use anyhow::Result;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Fields;

use super::cells::Cells;

#[derive(Clone, Copy)]
pub enum Layout {
    /// NULL is an empty field, and empty text is `""`.
    Quoted(u8),
    /// As Hive prints rows: between tabs, with nothing escaped.
    Plain,
}

impl Layout {
    pub fn header(self, fields: &Fields) -> Vec<u8> {
        let mut line = Vec::new();
        for (position, field) in fields.iter().enumerate() {
            self.push_telling(&mut line, position, Some(field.name().as_bytes()));
        }
        line.push(b'\n');
        line
    }

    pub fn lines(self, batch: &RecordBatch) -> Result<Vec<u8>> {
        let mut columns = Cells::of_columns(batch)?;
        let mut lines = Vec::with_capacity(batch.num_rows() * columns.len() * 16);
        let is_single_csv = columns.len() == 1 && matches!(self, Self::Quoted(b','));
        for row in 0..batch.num_rows() {
            for (position, column) in columns.iter_mut().enumerate() {
                match column.get(row)? {
                    value if is_single_csv => self.push_telling(&mut lines, position, value),
                    value => self.push(&mut lines, position, value),
                }
            }
            lines.push(b'\n');
        }
        Ok(lines)
    }

    /// Readers tell the separator from the header, and from the rows of a single column, so no
    /// other may stand there bare.
    fn push_telling(self, line: &mut Vec<u8>, position: usize, value: Option<&[u8]>) {
        match (self, value) {
            (Self::Quoted(delimiter), Some(value))
                if value.iter().any(|byte| b",;|\t".contains(byte)) =>
            {
                line.extend((position > 0).then_some(delimiter));
                push_quoted(line, value);
            }
            _ => self.push(line, position, value),
        }
    }

    #[inline]
    fn push(self, line: &mut Vec<u8>, position: usize, value: Option<&[u8]>) {
        if position > 0 {
            line.push(match self {
                Self::Quoted(delimiter) => delimiter,
                Self::Plain => b'\t',
            });
        }
        match (self, value) {
            (Self::Quoted(delimiter), Some(value)) if needs_quotes(value, delimiter) => {
                push_quoted(line, value);
            }
            (_, Some(value)) => line.extend_from_slice(value),
            (Self::Plain, None) => line.extend_from_slice(b"NULL"),
            (Self::Quoted(_), None) => {}
        }
    }
}

fn needs_quotes(value: &[u8], delimiter: u8) -> bool {
    let misleads = value.is_empty() || value.starts_with("\u{feff}".as_bytes());
    // With no early exit, the compiler checks many bytes at once.
    value.iter().fold(misleads, |found, &byte| {
        found | (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r')
    })
}

fn push_quoted(line: &mut Vec<u8>, value: &[u8]) {
    line.push(b'"');
    let mut start = 0;
    for quote in memchr::memchr_iter(b'"', value) {
        line.extend_from_slice(&value[start..=quote]);
        start = quote;
    }
    line.extend_from_slice(&value[start..]);
    line.push(b'"');
}
