//! Between SQL values and JSON text.

mod decode;
mod encode;
mod scalar;
mod temporal;

use std::io;

use wasm_udf::{Result, TextWriter, Type, Value, ValueRef, udf};

use decode::Elements;

/// _FUNC_(value) writes a value of any type as JSON, which json_decode reads back exactly.
///
/// Maps and structs become objects; a key that is not a string becomes one. Numbers
/// keep all their digits, and "NaN", "Infinity" and "-Infinity" are strings. Binary is
/// base64. Dates, times and intervals are ISO 8601, and instants are in UTC.
#[udf(alias = "brickhouse.udf.json.ToJsonUDF")]
fn json_encode(value: ValueRef, out: &mut TextWriter) -> io::Result<()> {
    // SAFETY: `encode` writes only whole characters.
    encode::encode(value, unsafe { out.as_mut_vec() })
}

struct JsonDecode(Type);

/// _FUNC_(json, 'type') reads JSON as a value of the given type.
///
///     _FUNC_('[{"a": 1}, {"a": null}]', 'array<struct<a:int>>')
///
/// The type is written as in Hive. Struct members match keys in their own letter case;
/// a missing one is NULL, and other keys are ignored. A number or boolean may be in
/// quotes. A string takes any other value as its JSON text. A timestamptz without an
/// offset is in UTC.
///
/// Nothing is rounded, except to the nearest float. A value that does not fit, or a key
/// that appears twice, is an error that says where.
#[udf(alias = "brickhouse.udf.json.FromJsonUDF")]
impl JsonDecode {
    fn initialize(r#type: &str) -> Result<Self> {
        r#type.parse().map(Self)
    }

    fn result_type(&self) -> Type {
        self.0.clone()
    }

    fn evaluate(&self, json: &str) -> Result<Value, String> {
        decode::decode(json, &self.0)
    }
}

/// _FUNC_(json) splits a JSON array into its elements, as text.
///
/// A string loses its quotes, null is NULL, and any other element stays as written.
///
///     _FUNC_('[1, "a", {"b": 2}]') = ['1', 'a', '{"b": 2}']
#[udf(alias = "brickhouse.udf.json.JsonSplitUDF")]
fn json_split(json: &str) -> Result<Option<Elements<'_>>, String> {
    decode::split(json)
}

wasm_udf::export!(json_encode, JsonDecode, json_split);
