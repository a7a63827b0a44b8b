//! JSON. Arrow's encoder does the work, except where it would lose or refuse a value.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use datafusion::arrow::array::{Array, AsArray, MapArray, RecordBatch, StructArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::json::writer::{
    Encoder, EncoderFactory, EncoderOptions, NullableEncoder, make_encoder,
};
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};

static OPTIONS: LazyLock<EncoderOptions> = LazyLock::new(|| {
    EncoderOptions::default()
        .with_explicit_nulls(true)
        .with_encoder_factory(Arc::new(Lossless))
});

pub fn encoder<'a>(field: &'a FieldRef, array: &'a dyn Array) -> Result<NullableEncoder<'a>> {
    Ok(make_encoder(field, array, &OPTIONS)?)
}

/// An object for each row.
pub fn lines(batch: &RecordBatch) -> Result<Vec<u8>> {
    to_json(&StructArray::from(batch.clone()), b"\n")
}

/// Each value, followed by `terminator`.
pub fn to_json(array: &dyn Array, terminator: &[u8]) -> Result<Vec<u8>> {
    let field = Arc::new(Field::new("", array.data_type().clone(), true));
    let mut encoder = encoder(&field, array)?;
    let mut json = Vec::new();
    for row in 0..array.len() {
        encode_or_null(&mut encoder, row, &mut json);
        json.extend_from_slice(terminator);
    }
    Ok(json)
}

fn encode_or_null(encoder: &mut NullableEncoder, row: usize, out: &mut Vec<u8>) {
    if encoder.is_null(row) {
        out.extend_from_slice(b"null");
    } else {
        encoder.encode(row, out);
    }
}

#[derive(Debug)]
struct Lossless;

impl EncoderFactory for Lossless {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        options: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        const FORMAT: FormatOptions = FormatOptions::new();
        let encoder: Box<dyn Encoder> = match array.data_type() {
            DataType::Float32 | DataType::Float64 => Box::new(Floats {
                formatter: ArrayFormatter::try_new(array, &FORMAT)?,
                text: String::new(),
            }),
            DataType::Map(..) => Box::new(Maps {
                maps: array.as_map(),
                keys: make_encoder(field, array.as_map().keys(), options)?,
                values: make_encoder(field, array.as_map().values(), options)?,
            }),
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(encoder, array.nulls().cloned())))
    }
}

/// Writes NaN and the infinities as text, where Arrow writes `null`.
struct Floats<'a> {
    formatter: ArrayFormatter<'a>,
    text: String,
}

impl Encoder for Floats<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        self.text.clear();
        // Writing a float to a `String` cannot fail.
        _ = self.formatter.value(row).write(&mut self.text);
        out.extend_from_slice(match self.text.as_bytes() {
            b"NaN" => b"\"NaN\"",
            b"inf" => b"\"Infinity\"",
            b"-inf" => b"\"-Infinity\"",
            finite => finite,
        });
    }
}

/// Writes keys of any type as text, where Arrow takes only text keys.
struct Maps<'a> {
    maps: &'a MapArray,
    keys: NullableEncoder<'a>,
    values: NullableEncoder<'a>,
}

impl Encoder for Maps<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        let offsets = self.maps.value_offsets();
        let entries = offsets[row] as usize..offsets[row + 1] as usize;
        out.push(b'{');
        for (position, entry) in entries.enumerate() {
            out.extend((position > 0).then_some(b','));
            let start = out.len();
            encode_or_null(&mut self.keys, entry, out);
            if out[start] != b'"' {
                let key = serde_json::Value::from(String::from_utf8_lossy(&out.split_off(start)));
                out.extend_from_slice(key.to_string().as_bytes());
            }
            out.push(b':');
            encode_or_null(&mut self.values, entry, out);
        }
        out.push(b'}');
    }
}
