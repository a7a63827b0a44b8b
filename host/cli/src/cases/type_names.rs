//! Reads types as `inspect` prints them.

use anyhow::{Context, Result};
use wasm_udf_host::{TimeUnit, Type};

const MAX_DEPTH: usize = 64;

pub fn parse(name: &str) -> Result<Type> {
    parse_within(name, MAX_DEPTH).with_context(|| {
        format!("`{name}` is no type; write it as `inspect` does, such as map<text, bigint>")
    })
}

fn parse_within(name: &str, depth: usize) -> Option<Type> {
    let depth = depth.checked_sub(1)?;
    let name = name.trim();
    let Some((outer, rest)) = name.split_once(['<', '(']) else {
        // The names with a width, such as int32, are the variants' own.
        let is_named = |leaf: &Type| {
            let names = [leaf.to_string(), format!("{leaf:?}")];
            names.iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        return leaves().find(is_named);
    };
    let inner = |name: &str| parse_within(name, depth).map(Box::new);
    let parts = split_at_commas(rest.strip_suffix(['>', ')'])?);
    Some(
        match (outer.trim().to_lowercase().as_str(), parts.as_slice()) {
            ("decimal", [precision, scale]) => {
                let (precision, scale) =
                    (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
                ((1..=38).contains(&precision) && scale <= precision)
                    .then_some(Type::Decimal { precision, scale })?
            }
            ("list", [item]) => Type::List(inner(item)?),
            ("map", [key, value]) => Type::Map(inner(key)?, inner(value)?),
            ("struct", members) => {
                let member = |member: &&str| {
                    let (name, data_type) = member.split_once(':')?;
                    Some((name.trim().to_owned(), *inner(data_type)?))
                };
                Type::Struct(members.iter().map(member).collect::<Option<_>>()?)
            }
            _ => return None,
        },
    )
}

fn leaves() -> impl Iterator<Item = Type> {
    use Type::*;
    let integers = [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64];
    let others = [Boolean, Float32, Float64, Text, Binary, Date, Interval];
    let clocks = [TimeUnit::Micro, TimeUnit::Nano].map(|unit| {
        [
            Time(unit),
            Timestamp { unit, zoned: false },
            Timestamp { unit, zoned: true },
        ]
    });
    integers
        .into_iter()
        .chain(others)
        .chain(clocks.into_iter().flatten())
}

/// Splits at the commas outside brackets.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        match character {
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_types_print() {
        let nested = "struct<a: map<text, list<decimal(10,2)>>, b: timestamptz_ns>";
        assert_eq!(parse(nested).unwrap().to_string(), nested);
        for leaf in leaves() {
            assert_eq!(parse(&leaf.to_string()).unwrap(), leaf);
        }
        assert_eq!(parse("int32").unwrap(), Type::Int32);
        for wrong in ["", "list<int", "map<int>", "decimal(99,2)", "struct<int>"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
