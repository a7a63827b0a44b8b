//! Turns columns into lines, refusing any value that would not read back as itself.

use arrow_cast::base64::{BASE64_STANDARD, b64_encode};
use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray};
use datafusion::arrow::buffer::{NullBuffer, OffsetBuffer};
use datafusion::arrow::datatypes::DataType;

use super::{BYTE_ORDER_MARK, TextFormat, excerpt, shown};
use crate::types::{Column, to_text};
use crate::{Error, Result};

/// Appends the rows of `batch`, whose columns have a table's types.
pub fn encode(batch: &RecordBatch, format: &TextFormat, out: &mut Vec<u8>) -> Result<()> {
    let reserved = [b'\n', b'\r', format.field]
        .into_iter()
        .chain(format.escape)
        .collect::<Vec<_>>();
    let columns = batch
        .columns()
        .iter()
        .map(|values| Encoder::new(values, format, 1, &reserved));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    for row in 0..batch.num_rows() {
        for (index, column) in columns.iter().enumerate() {
            let within = |error: Error| {
                error.within(format_args!(
                    "column {}",
                    batch.schema().field(index).name()
                ))
            };
            column.write(row, out).map_err(within)?;
            out.push(if index + 1 < columns.len() {
                format.field
            } else {
                b'\n'
            });
        }
    }
    Ok(())
}

/// What must stand before rows that begin with `start`, because a reader skips it.
pub fn preamble(format: &TextFormat, columns: &[Column], start: &[u8]) -> Vec<u8> {
    if format.header_lines == 0 {
        return if start.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.into()
        } else {
            Vec::new()
        };
    }
    let names: Vec<_> = columns
        .iter()
        .map(|column| column.name.replace(['\n', '\r'], " "))
        .collect();
    (names.join(&char::from(format.field).to_string()) + &"\n".repeat(format.header_lines.into()))
        .into()
}

struct Encoder<'a> {
    format: &'a TextFormat,
    level: usize,
    nulls: Option<NullBuffer>,
    shape: Shape<'a>,
}

enum Shape<'a> {
    /// `reserved` marks the bytes that mean something at this depth.
    Plain {
        texts: StringArray,
        reserved: Box<[bool; 256]>,
    },
    /// A list has one part to an item, and a map has two.
    Items {
        offsets: OffsetBuffer<i32>,
        parts: Vec<Encoder<'a>>,
    },
    Struct(Vec<Encoder<'a>>),
}

impl<'a> Encoder<'a> {
    fn new(
        values: &ArrayRef,
        format: &'a TextFormat,
        level: usize,
        reserved: &[u8],
    ) -> Result<Self> {
        // A child that is `deeper` levels down, with the next `guarded` delimiters reserved.
        let child = |values: &ArrayRef, deeper: usize, guarded: usize| {
            let delimiters = (level..level + guarded).map(|level| format.delimiter(level));
            Self::new(
                values,
                format,
                level + deeper,
                &Vec::from_iter(delimiters.chain(reserved.iter().copied())),
            )
        };
        let plain = |texts: StringArray| {
            let mut table = Box::new([false; 256]);
            reserved
                .iter()
                .for_each(|&byte| table[usize::from(byte)] = true);
            Shape::Plain {
                texts,
                reserved: table,
            }
        };
        let shape = match values.data_type() {
            DataType::List(_) => {
                let list = values.as_list::<i32>();
                Shape::Items {
                    offsets: list.offsets().clone(),
                    parts: vec![child(list.values(), 1, 1)?],
                }
            }
            DataType::Map(..) => {
                // Only an entry's first key delimiter counts, so its value may hold more.
                let map = values.as_map();
                let parts = vec![child(map.keys(), 2, 2)?, child(map.values(), 2, 1)?];
                Shape::Items {
                    offsets: map.offsets().clone(),
                    parts,
                }
            }
            DataType::Struct(_) => {
                let members = values
                    .as_struct()
                    .columns()
                    .iter()
                    .map(|member| child(member, 1, 1));
                Shape::Struct(members.collect::<Result<_>>()?)
            }
            DataType::Binary => plain(b64_encode(&BASE64_STANDARD, values.as_binary::<i32>())),
            _ => plain(to_text(values)?.as_string().clone()),
        };
        Ok(Self {
            format,
            level,
            nulls: values.nulls().cloned(),
            shape,
        })
    }

    fn write(&self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        let null = self.format.null.as_bytes();
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            out.extend(null);
            return Ok(());
        }
        let start = out.len();
        match &self.shape {
            Shape::Plain { texts, reserved } => self.write_text(texts.value(row), reserved, out)?,
            Shape::Struct(members) => self.write_record(members, row, self.level, out)?,
            Shape::Items { offsets, parts } => {
                let items = offsets[row] as usize..offsets[row + 1] as usize;
                for item in items.clone() {
                    if item > items.start {
                        out.push(self.format.delimiter(self.level));
                    }
                    self.write_record(parts, item, self.level + 1, out)?;
                }
                if out.len() == start && !items.is_empty() {
                    return Err(ambiguous(
                        "an array of one empty item",
                        "an empty array",
                        "STORED AS PARQUET",
                    ));
                }
            }
        }
        // A table that defines NULL as '' has chosen not to tell the two apart.
        if out[start..] == *null && !null.is_empty() {
            self.disguise_null(start, out)
        } else {
            Ok(())
        }
    }

    fn write_record(
        &self,
        parts: &[Self],
        row: usize,
        level: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                out.push(self.format.delimiter(level));
            }
            part.write(row, out)?;
        }
        Ok(())
    }

    fn write_text(&self, text: &str, reserved: &[bool; 256], out: &mut Vec<u8>) -> Result<()> {
        let mut rest = text.as_bytes();
        while let Some(at) = rest.iter().position(|&byte| reserved[usize::from(byte)]) {
            let (escaped, role) = match rest[at] {
                b'\n' => (b'n', "line end"),
                b'\r' => (b'r', "line end"),
                other => (other, "delimiter"),
            };
            let Some(escape) = self.format.escape else {
                return Err(Error::data(format_args!(
                    r"the value {} holds the {role} {}; write it with ESCAPED BY '\\' or STORED AS PARQUET",
                    excerpt(text),
                    shown(rest[at]),
                )));
            };
            out.extend(&rest[..at]);
            out.extend([escape, escaped]);
            rest = &rest[at + 1..];
        }
        out.extend(rest);
        Ok(())
    }

    /// Escapes the value at `start`, which is spelled as NULL is.
    fn disguise_null(&self, start: usize, out: &mut Vec<u8>) -> Result<()> {
        let Shape::Plain { .. } = self.shape else {
            return Err(ambiguous(
                "an array or struct of one NULL",
                "NULL",
                "STORED AS PARQUET",
            ));
        };
        let Some(escape) = self.format.escape else {
            return Err(ambiguous(
                &excerpt(&self.format.null),
                "NULL",
                r"ESCAPED BY '\\' or STORED AS PARQUET",
            ));
        };
        match out[start..]
            .iter()
            .position(|byte| !matches!(byte, b'n' | b'r'))
        {
            Some(at) if out[start + at] != escape => out.insert(start + at, escape),
            _ => {
                return Err(ambiguous(
                    &excerpt(&self.format.null),
                    "NULL",
                    "another NULL DEFINED AS",
                ));
            }
        }
        Ok(())
    }
}

fn ambiguous(value: &str, reading: &str, way_out: &str) -> Error {
    Error::data(format_args!(
        "in a text file, {value} would read back as {reading}; write it with {way_out}"
    ))
}
