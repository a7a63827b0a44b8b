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
            let name = field.name().as_bytes();
            match self {
                // Readers tell the separator from the header, so no other may stand there bare.
                Self::Quoted(delimiter) if name.iter().any(|byte| b",;|\t".contains(byte)) => {
                    line.extend((position > 0).then_some(delimiter));
                    push_quoted(&mut line, name);
                }
                _ => self.push(&mut line, position, Some(name)),
            }
        }
        line.push(b'\n');
        line
    }

    pub fn lines(self, batch: &RecordBatch) -> Result<Vec<u8>> {
        let mut columns = Cells::of_columns(batch)?;
        let mut lines = Vec::with_capacity(batch.num_rows() * columns.len() * 16);
        for row in 0..batch.num_rows() {
            for (position, column) in columns.iter_mut().enumerate() {
                self.push(&mut lines, position, column.get(row)?);
            }
            lines.push(b'\n');
        }
        Ok(lines)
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
    // With no early exit, the compiler checks many bytes at once.
    value.iter().fold(value.is_empty(), |found, &byte| {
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
