use std::io::{self, Write};

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use wasm_udf::ValueRef;

/// Writes compact JSON. It writes only whole characters.
pub(crate) fn encode(value: ValueRef, out: &mut Vec<u8>) -> io::Result<()> {
    match value {
        ValueRef::Null => out.write_all(b"null"),
        ValueRef::Boolean(value) => plain(value, out),
        ValueRef::Int(number) => plain(number, out),
        ValueRef::UInt(number) => plain(number, out),
        ValueRef::Float32(number) if number.is_finite() => plain(number, out),
        ValueRef::Float64(number) if number.is_finite() => plain(number, out),
        ValueRef::Float32(number) => plain(name_of_non_finite(number.into()), out),
        ValueRef::Float64(number) => plain(name_of_non_finite(number), out),
        ValueRef::Decimal(number) => write!(out, "{number}"),
        ValueRef::Text(text) => plain(text, out),
        ValueRef::Binary(bytes) => {
            write!(out, "\"{}\"", Base64Display::new(bytes, &BASE64_STANDARD))
        }
        ValueRef::Date(date) => write!(out, "\"{date}\""),
        ValueRef::Time(time) => write!(out, "\"{time}\""),
        ValueRef::Timestamp(time) => write!(out, "\"{time}\""),
        ValueRef::TimestampTz(time) => write!(out, "\"{time}\""),
        ValueRef::Interval(interval) => write!(out, "\"{interval}\""),
        ValueRef::List(list) => enclose(*b"[]", list.iter(), out, encode),
        ValueRef::Map(map) => enclose(*b"{}", map.iter(), out, member),
        ValueRef::Struct(members) => {
            let members = members
                .iter()
                .map(|(name, value)| (ValueRef::Text(name), value));
            enclose(*b"{}", members, out, member)
        }
    }
}

fn plain(value: impl Serialize, out: &mut Vec<u8>) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &value)?)
}

/// JSON has no number for these.
fn name_of_non_finite(number: f64) -> &'static str {
    match number {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

fn enclose<T>(
    [open, close]: [u8; 2],
    parts: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    out.push(open);
    for (index, part) in parts.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(part, out)?;
    }
    out.push(close);
    Ok(())
}

/// A key must be a string, so any other key becomes a string that holds its JSON.
fn member((key, value): (ValueRef, ValueRef), out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    encode(key, out)?;
    if out[start] != b'"' {
        let json = String::from_utf8_lossy(&out[start..]).into_owned();
        out.truncate(start);
        plain(json, out)?;
    }
    out.push(b':');
    encode(value, out)
}
