//! JSON values as Arrow arrays.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use datafusion::arrow::array::{
    ArrayRef, BinaryArray, ListArray, MapArray, NullArray, StringArray, StructArray,
};
use datafusion::arrow::buffer::{NullBuffer, OffsetBuffer};
use datafusion::arrow::datatypes::DataType;
use wasm_udf_host::{Type, convert};

use crate::json::Json;

const NULL: &Json = &Json::Null;
pub const UNKNOWN: &Type = &Type::Variable(0);

/// The type that an engine would give these values. Where JSON cannot say what is meant (a map or
/// a struct, bytes or text, which kind of number), the parameter's type, `hint`, decides.
pub fn type_of(values: &[&Json], hint: &Type) -> Type {
    let present = || values.iter().filter(|value| ***value != Json::Null);
    let Some(first) = present().next() else {
        return hint.clone();
    };
    let is_float = |value: &&Json| match value {
        Json::Text(word) => ["NaN", "Infinity", "-Infinity"].contains(&&**word),
        other => matches!(other, Json::Number(_)),
    };
    let is_integer = |value: &&Json| matches!(value, Json::Number(n) if n.parse::<i64>().is_ok());
    match (first, hint) {
        (Json::Boolean(_), _) => Type::Boolean,
        (Json::Text(_), Type::Binary) => Type::Binary,
        (Json::Number(_) | Json::Text(_), Type::Decimal { .. } | Type::Float32 | Type::Float64) => {
            hint.clone()
        }
        (Json::Number(_), Type::UInt64) => Type::UInt64,
        (Json::Number(_), _) if present().all(is_integer) => Type::Int64,
        _ if present().all(is_float) && present().any(|value| matches!(value, Json::Number(_))) => {
            Type::Float64
        }
        (Json::List(_), hint) => {
            let hint = if let Type::List(item) = hint {
                item
            } else {
                UNKNOWN
            };
            Type::List(Box::new(type_of(&items(values), hint)))
        }
        (Json::Object(_), Type::Map(key, value)) => {
            let (keys, values) = entries(values);
            let key = if key.is_generic() && !keys.is_empty() {
                &Type::Text
            } else {
                &**key
            };
            Type::Map(Box::new(key.clone()), Box::new(type_of(&values, value)))
        }
        (Json::Object(_), hint) => struct_type(values, hint),
        _ => Type::Text,
    }
}

fn struct_type(values: &[&Json], hint: &Type) -> Type {
    let hints = if let Type::Struct(members) = hint {
        &members[..]
    } else {
        &[]
    };
    let mut names: Vec<&str> = hints.iter().map(|(name, _)| name.as_str()).collect();
    for (name, _) in values.iter().flat_map(|value| members(value)) {
        if !names.contains(&&**name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        return Type::Map(Box::new(Type::Text), Box::new(UNKNOWN.clone()));
    }
    let member = |(position, name): (usize, &&str)| {
        let hint = hints.get(position).map_or(UNKNOWN, |(_, hint)| hint);
        (name.to_string(), type_of(&column(values, name), hint))
    };
    Type::Struct(names.iter().enumerate().map(member).collect())
}

pub fn array(values: &[&Json], data_type: &Type) -> Result<ArrayRef> {
    if let Some(misfit) = values.iter().find(|value| !suits(value, data_type)) {
        bail!("{misfit} is not a value of the type {data_type}; name the right one in `types`");
    }
    let nulls = Some(NullBuffer::from_iter(
        values.iter().map(|value| *value != NULL),
    ));
    Ok(match (data_type, data_type.to_arrow()) {
        (Type::Variable(_), _) => Arc::new(NullArray::new(values.len())),
        (Type::List(item), DataType::List(field)) => {
            let offsets =
                OffsetBuffer::from_lengths(values.iter().map(|value| items(&[value]).len()));
            Arc::new(ListArray::try_new(
                field,
                offsets,
                array(&items(values), item)?,
                nulls,
            )?)
        }
        (Type::Map(key, value), DataType::Map(field, sorted)) => {
            let DataType::Struct(pair) = field.data_type().clone() else {
                unreachable!("a map's entries are structs");
            };
            let offsets =
                OffsetBuffer::from_lengths(values.iter().map(|value| members(value).len()));
            let (keys, values) = entries(values);
            let keys = array(&Vec::from_iter(&keys), key)?;
            let entries = StructArray::try_new(pair, vec![keys, array(&values, value)?], None)?;
            Arc::new(MapArray::try_new(field, offsets, entries, nulls, sorted)?)
        }
        (Type::Struct(members), DataType::Struct(fields)) => {
            let columns = members
                .iter()
                .map(|(name, member)| array(&column(values, name), member));
            Arc::new(StructArray::try_new(
                fields,
                columns.collect::<Result<_>>()?,
                nulls,
            )?)
        }
        (Type::Binary, _) => {
            let not_hex =
                |text| anyhow!("bytes are written in hex, such as \"00ff\", not \"{text}\"");
            let bytes = values.iter().map(|value| {
                let decoded =
                    spelling(value).map(|text| hex::decode(text).map_err(|_| not_hex(text)));
                decoded.transpose()
            });
            Arc::new(bytes.collect::<Result<BinaryArray>>()?)
        }
        (leaf, _) => {
            let text: StringArray = values.iter().map(|value| spelling(value)).collect();
            convert(&(Arc::new(text) as ArrayRef), leaf)?
        }
    })
}

fn suits(value: &Json, data_type: &Type) -> bool {
    match (value, data_type) {
        (Json::Null, _) | (Json::List(_), Type::List(_)) | (Json::Object(_), Type::Map(..)) => true,
        (Json::Object(given), Type::Struct(known)) => given
            .iter()
            .all(|(key, _)| known.iter().any(|(name, _)| name == key)),
        (Json::Text(_), leaf) => !leaf.to_arrow().is_nested() && !leaf.is_generic(),
        (Json::Number(_), leaf) => leaf.to_arrow().is_numeric(),
        (Json::Boolean(_), leaf) => *leaf == Type::Boolean,
        _ => false,
    }
}

fn spelling<'a>(value: &'a Json) -> Option<&'a str> {
    match value {
        Json::Boolean(true) => Some("true"),
        Json::Boolean(false) => Some("false"),
        Json::Number(digits) => Some(digits),
        Json::Text(text) => Some(text),
        _ => None,
    }
}

fn members<'j, 'a>(value: &'j Json<'a>) -> &'j [(Cow<'a, str>, Json<'a>)] {
    if let Json::Object(members) = value {
        members
    } else {
        &[]
    }
}

fn items<'j, 'a>(lists: &[&'j Json<'a>]) -> Vec<&'j Json<'a>> {
    let items = |list: &&'j Json<'a>| {
        if let Json::List(items) = list {
            &items[..]
        } else {
            &[]
        }
    };
    lists.iter().flat_map(items).collect()
}

fn entries<'j, 'a>(maps: &[&'j Json<'a>]) -> (Vec<Json<'a>>, Vec<&'j Json<'a>>) {
    let entries = maps.iter().flat_map(|map| members(map));
    entries
        .map(|(key, value)| (Json::Text(key.clone()), value))
        .unzip()
}

fn column<'j, 'a>(objects: &[&'j Json<'a>], name: &str) -> Vec<&'j Json<'a>> {
    objects
        .iter()
        .map(|object| object.get(name).unwrap_or(NULL))
        .collect()
}
