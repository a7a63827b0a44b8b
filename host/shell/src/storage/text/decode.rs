//! Turns lines into columns, a whole column and one level of nesting at a time.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use arrow_cast::base64::{BASE64_STANDARD, Engine};
use datafusion::arrow::array::{
    Array, ArrayRef, BinaryArray, ListArray, MapArray, StringBuilder, StructArray,
};
use datafusion::arrow::buffer::{NullBuffer, OffsetBuffer};
use datafusion::arrow::compute::{filter, is_not_null};
use datafusion::arrow::datatypes::{DataType, Fields};
use datafusion::arrow::error::ArrowError;
use wasm_udf_host::{Type, convert, convert_or_null};

use super::lines::Parts;
use super::{TextFormat, excerpt, shown};
use crate::types::{Column, type_name};

/// A value as the file has it, or `None` if it is NULL or missing.
type Cell<'a> = Option<&'a str>;

pub struct Malformed {
    pub row: usize,
    pub problem: String,
}

impl From<ArrowError> for Malformed {
    fn from(error: ArrowError) -> Self {
        Self {
            row: 0,
            problem: error.to_string(),
        }
    }
}

pub struct Decoder<'a> {
    pub format: &'a TextFormat,
    pub strict: bool,
}

impl Decoder<'_> {
    /// The `wanted` columns of `lines`, or the column at fault and why.
    pub fn rows(
        &self,
        lines: &[&str],
        columns: &[Column],
        wanted: &[usize],
    ) -> Result<Vec<ArrayRef>, (usize, Malformed)> {
        let mut cells = vec![None; columns.len()];
        for &index in wanted {
            cells[index] = Some(Vec::with_capacity(lines.len()));
        }
        let lines = lines.iter().map(|line| Some(*line));
        self.split_records(lines, 0, &mut cells)
            .map_err(|extra| (columns.len(), extra))?;
        let column = |&index: &usize| {
            let cells = cells[index].as_deref().unwrap_or_default();
            self.column(cells, &columns[index].data_type, 1)
                .map_err(|malformed| (index, malformed))
        };
        wanted.iter().map(column).collect()
    }

    /// Deals the fields of rows or structs out to those of `members` that are present.
    fn split_records<'a>(
        &self,
        records: impl Iterator<Item = Cell<'a>>,
        level: usize,
        members: &mut [Option<Vec<Cell<'a>>>],
    ) -> Result<(), Malformed> {
        let delimiter = self.format.delimiter(level);
        for (row, record) in records.enumerate() {
            let mut fields = Parts::new("", delimiter, self.format.escape);
            fields.rest = record;
            for member in members.iter_mut() {
                let field = fields.next();
                if let Some(cells) = member {
                    cells.push(field.and_then(|field| self.cell(field)));
                }
            }
            if let (Some(extra), true) = (fields.rest, self.strict) {
                let (extra, count, delimiter) = (excerpt(extra), members.len(), shown(delimiter));
                let problem =
                    format!("{extra} is extra, after the {count} fields separated by {delimiter}");
                return Err(Malformed { row, problem });
            }
        }
        Ok(())
    }

    #[inline]
    fn cell<'a>(&self, text: &'a str) -> Cell<'a> {
        (text != self.format.null).then_some(text)
    }

    fn column(
        &self,
        cells: &[Cell],
        data_type: &Type,
        level: usize,
    ) -> Result<ArrayRef, Malformed> {
        let nulls = || Some(NullBuffer::from_iter(cells.iter().map(Option::is_some)));
        Ok(match (data_type, data_type.to_arrow()) {
            (Type::List(item), DataType::List(field)) => {
                let (items, offsets) = self.split_items(cells, level);
                let items: Vec<_> = items.into_iter().map(|item| self.cell(item)).collect();
                let items = self
                    .column(&items, item, level + 1)
                    .map_err(|bad| in_row(bad, &offsets))?;
                Arc::new(ListArray::try_new(field, offsets, items, nulls())?)
            }
            (Type::Map(key, value), DataType::Map(field, _)) => {
                let DataType::Struct(pair) = field.data_type().clone() else {
                    unreachable!("entries are pairs")
                };
                let (entries, offsets) = self.entries(cells, (key, value), pair, level)?;
                Arc::new(MapArray::try_new(field, offsets, entries, nulls(), false)?)
            }
            (Type::Struct(members), DataType::Struct(fields)) => {
                let mut parts = vec![Some(Vec::new()); members.len()];
                self.split_records(cells.iter().copied(), level, &mut parts)?;
                let members = (members.iter().zip(parts.iter().flatten()))
                    .map(|((_, member), cells)| self.column(cells, member, level + 1));
                Arc::new(StructArray::try_new(
                    fields,
                    members.collect::<Result<_, _>>()?,
                    nulls(),
                )?)
            }
            (Type::Text, _) => self.texts(cells.iter().copied()),
            (Type::Binary, _) => self.binaries(cells)?,
            _ => self.parsed(cells, data_type)?,
        })
    }

    fn split_items<'a>(
        &self,
        cells: &[Cell<'a>],
        level: usize,
    ) -> (Vec<&'a str>, OffsetBuffer<i32>) {
        let mut items = Vec::new();
        let offsets = OffsetBuffer::from_lengths(cells.iter().map(|cell| {
            let before = items.len();
            if let Some(text) = cell.filter(|text| !text.is_empty()) {
                items.extend(Parts::new(
                    text,
                    self.format.delimiter(level),
                    self.format.escape,
                ));
            }
            items.len() - before
        }));
        (items, offsets)
    }

    fn entries(
        &self,
        cells: &[Cell],
        (key_type, value_type): (&Type, &Type),
        pair: Fields,
        level: usize,
    ) -> Result<(StructArray, OffsetBuffer<i32>), Malformed> {
        let (entries, offsets) = self.split_items(cells, level);
        let (mut keys, mut values, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (row, range) in offsets.windows(2).enumerate() {
            seen.clear();
            for entry in &entries[range[0] as usize..range[1] as usize] {
                let mut parts =
                    Parts::new(entry, self.format.delimiter(level + 1), self.format.escape);
                let key = parts.next().unwrap_or_default();
                let is_first = seen.insert(key);
                if !is_first && self.strict {
                    return Err(Malformed {
                        row,
                        problem: format!("the map has the key {} twice", excerpt(key)),
                    });
                }
                keys.push(self.cell(key).filter(|_| is_first));
                values.push(parts.rest.and_then(|value| self.cell(value)));
            }
        }
        let column = |cells, data_type| {
            self.column(cells, data_type, level + 2)
                .map_err(|bad| in_row(bad, &offsets))
        };
        let (keys, values) = (column(&keys, key_type)?, column(&values, value_type)?);
        if let Some(row) = (0..keys.len()).find(|&entry| self.strict && keys.is_null(entry)) {
            return Err(in_row(
                Malformed {
                    row,
                    problem: "the map has a NULL key".into(),
                },
                &offsets,
            ));
        }
        // As Hive does, drop each entry whose key is NULL, malformed or repeated.
        let keep = is_not_null(&keys)?;
        let kept = |range: &[i32]| {
            keep.values()
                .slice(range[0] as usize, (range[1] - range[0]) as usize)
                .count_set_bits()
        };
        let offsets = OffsetBuffer::from_lengths(offsets.windows(2).map(kept));
        Ok((
            StructArray::try_new(
                pair,
                vec![filter(&keys, &keep)?, filter(&values, &keep)?],
                None,
            )?,
            offsets,
        ))
    }

    fn texts<'a>(&self, cells: impl ExactSizeIterator<Item = Cell<'a>> + Clone) -> ArrayRef {
        let size = cells.clone().flatten().map(str::len).sum();
        let mut texts = StringBuilder::with_capacity(cells.len(), size);
        cells.for_each(|cell| texts.append_option(cell.map(|text| self.unescape(text))));
        Arc::new(texts.finish())
    }

    fn binaries(&self, cells: &[Cell]) -> Result<ArrayRef, Malformed> {
        let decode = |(row, cell): (usize, &Cell)| {
            let Some(text) = cell else { return Ok(None) };
            match BASE64_STANDARD.decode(&*self.unescape(text)) {
                Err(_) if self.strict => Err(Malformed {
                    row,
                    problem: format!("{} is not Base64", excerpt(text)),
                }),
                decoded => Ok(decoded.ok()),
            }
        };
        Ok(Arc::new(
            cells
                .iter()
                .enumerate()
                .map(decode)
                .collect::<Result<BinaryArray, _>>()?,
        ))
    }

    /// Numbers, dates and the like, by the same exact rules as a function's arguments.
    fn parsed(&self, cells: &[Cell], data_type: &Type) -> Result<ArrayRef, Malformed> {
        let texts = self.texts(
            cells
                .iter()
                .map(|cell| cell.filter(|text| !text.is_empty())),
        );
        let convert = if self.strict {
            convert
        } else {
            convert_or_null
        };
        convert(&texts, data_type).map_err(|error| {
            let row = error.row().unwrap_or_default();
            let (value, name) = (
                excerpt(cells[row].unwrap_or_default()),
                type_name(data_type),
            );
            Malformed {
                row,
                problem: format!("{value} is not a valid {name}"),
            }
        })
    }

    #[inline]
    fn unescape<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let escape = self
            .format
            .escape
            .filter(|escape| text.as_bytes().contains(escape));
        let Some(escape) = escape.map(char::from) else {
            return text.into();
        };
        let mut chars = text.chars();
        std::iter::from_fn(|| {
            Some(match chars.next()? {
                c if c != escape => c,
                _ => match chars.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    other => other.unwrap_or(escape),
                },
            })
        })
        .collect()
    }
}

/// Turns a fault in an item into one in the row that holds the item.
fn in_row(item: Malformed, offsets: &OffsetBuffer<i32>) -> Malformed {
    Malformed {
        row: offsets.partition_point(|&start| start as usize <= item.row) - 1,
        ..item
    }
}
