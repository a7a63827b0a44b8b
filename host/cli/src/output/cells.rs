//! Values as text: nested ones as JSON, binary ones as hex, dates and times as in ISO 8601.

use anyhow::Result;
use datafusion::arrow::array::{Array, AsArray, RecordBatch, StringArray, StringViewArray};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::arrow::json::writer::NullableEncoder;
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};

const OPTIONS: FormatOptions = FormatOptions::new().with_display_error(false);

pub struct Cells<'a> {
    values: Values<'a>,
    nulls: Option<NullBuffer>,
    scratch: Vec<u8>,
    formatted: String,
}

enum Values<'a> {
    Text(&'a StringArray),
    Views(&'a StringViewArray),
    Nested(NullableEncoder<'a>),
    Other(ArrayFormatter<'a>),
}

impl<'a> Cells<'a> {
    pub fn of_columns(batch: &'a RecordBatch) -> Result<Vec<Self>> {
        let columns = batch.schema_ref().fields().iter().zip(batch.columns());
        columns
            .map(|(field, array)| Self::new(field, array))
            .collect()
    }

    fn new(field: &'a FieldRef, array: &'a dyn Array) -> Result<Self> {
        let values = match array.data_type() {
            DataType::Utf8 => Values::Text(array.as_string()),
            DataType::Utf8View => Values::Views(array.as_string_view()),
            nested if nested.is_nested() => Values::Nested(super::json::encoder(field, array)?),
            _ => Values::Other(ArrayFormatter::try_new(array, &OPTIONS)?),
        };
        Ok(Self {
            values,
            nulls: array.logical_nulls(),
            scratch: Vec::new(),
            formatted: String::new(),
        })
    }

    /// UTF-8, or `None` for NULL.
    #[inline]
    pub fn get(&mut self, row: usize) -> Result<Option<&[u8]>> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return Ok(None);
        }
        Ok(Some(match &mut self.values {
            Values::Text(array) => array.value(row).as_bytes(),
            Values::Views(array) => array.value(row).as_bytes(),
            Values::Nested(encoder) => {
                self.scratch.clear();
                encoder.encode(row, &mut self.scratch);
                &self.scratch
            }
            Values::Other(formatter) => {
                self.formatted.clear();
                formatter.value(row).write(&mut self.formatted)?;
                self.formatted.as_bytes()
            }
        }))
    }
}
