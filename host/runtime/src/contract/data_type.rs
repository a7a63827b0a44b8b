//! Types as trees, to and from the contract's pre-order lists.

use std::collections::HashSet;

use super::wire::{self, FieldParam, FieldResult, Kind};
use crate::types::MAX_DECIMAL_PRECISION;
use crate::{TimeUnit, Type};

pub(crate) const MAX_DEPTH: usize = 32;
const MAX_FIELDS: usize = 10_000;

/// The kinds that carry nothing but their name.
const PLAIN: [(Kind, Type); 15] = [
    (Kind::Boolean, Type::Boolean),
    (Kind::Int8, Type::Int8),
    (Kind::Int16, Type::Int16),
    (Kind::Int32, Type::Int32),
    (Kind::Int64, Type::Int64),
    (Kind::Uint8, Type::UInt8),
    (Kind::Uint16, Type::UInt16),
    (Kind::Uint32, Type::UInt32),
    (Kind::Uint64, Type::UInt64),
    (Kind::Float32, Type::Float32),
    (Kind::Float64, Type::Float64),
    (Kind::Text, Type::Text),
    (Kind::Binary, Type::Binary),
    (Kind::Date, Type::Date),
    (Kind::Interval, Type::Interval),
];

/// Reads a type that a guest wrote. `allow_name` judges the names of struct members.
pub(crate) fn read(
    fields: &[FieldResult],
    allow_name: &dyn Fn(&str) -> bool,
) -> Result<Type, String> {
    if fields.len() > MAX_FIELDS {
        return Err(format!("a type has more than {MAX_FIELDS} fields"));
    }
    let mut rest = fields;
    let data_type = read_tree(&mut rest, allow_name, 1)?;
    if !rest.is_empty() {
        return Err("a type has fields left over".into());
    }
    Ok(data_type)
}

fn read_tree(
    rest: &mut &[FieldResult],
    allow_name: &dyn Fn(&str) -> bool,
    depth: usize,
) -> Result<Type, String> {
    if depth > MAX_DEPTH {
        return Err(format!("a type is nested more than {MAX_DEPTH} deep"));
    }
    let field = rest.split_off_first().ok_or("a type is missing a field")?;
    let child = |rest: &mut &[FieldResult]| read_tree(rest, allow_name, depth + 1);
    Ok(match field.kind {
        Kind::Decimal(wire::Decimal { precision, scale }) => {
            if !(1..=MAX_DECIMAL_PRECISION).contains(&precision) || scale > precision {
                return Err(format!("decimal({precision},{scale}) is no valid type"));
            }
            Type::Decimal { precision, scale }
        }
        Kind::Time(unit) => Type::Time(unit.into()),
        Kind::Timestamp(wire::Timestamp { unit, zoned }) => Type::Timestamp {
            unit: unit.into(),
            zoned,
        },
        Kind::Variable(number) => Type::Variable(number),
        Kind::List => Type::List(child(rest)?.into()),
        Kind::Map => Type::Map(child(rest)?.into(), child(rest)?.into()),
        Kind::Struct(0) => return Err("a struct has no members".into()),
        Kind::Struct(count) => {
            let mut members = Vec::new();
            let mut names = HashSet::new();
            for _ in 0..count {
                let name = rest.first().map_or("", |member| &member.name);
                members.push((name.to_owned(), child(rest)?));
                if !allow_name(name) {
                    return Err(format!(
                        "the struct member's name {name:?} is too long or not printable"
                    ));
                }
                if !names.insert(name) {
                    return Err(format!("a struct has two members named {name:?}"));
                }
            }
            Type::Struct(members)
        }
        plain => {
            let same = |(kind, _): &(Kind, Type)| {
                std::mem::discriminant(kind) == std::mem::discriminant(&plain)
            };
            PLAIN
                .into_iter()
                .find(same)
                .expect("every other kind is plain")
                .1
        }
    })
}

pub(crate) fn write(data_type: &Type) -> Vec<FieldParam<'_>> {
    let mut fields = Vec::new();
    write_tree("", data_type, &mut fields);
    fields
}

fn write_tree<'a>(name: &'a str, data_type: &'a Type, fields: &mut Vec<FieldParam<'a>>) {
    let kind = match *data_type {
        Type::Decimal { precision, scale } => Kind::Decimal(wire::Decimal { precision, scale }),
        Type::Time(unit) => Kind::Time(unit.into()),
        Type::Timestamp { unit, zoned } => Kind::Timestamp(wire::Timestamp {
            unit: unit.into(),
            zoned,
        }),
        Type::Variable(number) => Kind::Variable(number),
        Type::List(_) => Kind::List,
        Type::Map(..) => Kind::Map,
        Type::Struct(ref members) => Kind::Struct(members.len() as u32),
        ref plain => {
            PLAIN
                .into_iter()
                .find(|(_, other)| other == plain)
                .expect("every other type is plain")
                .0
        }
    };
    fields.push(FieldParam {
        name,
        kind,
        properties: &[],
    });
    match data_type {
        Type::Struct(members) => members
            .iter()
            .for_each(|(name, member)| write_tree(name, member, fields)),
        _ => data_type
            .children()
            .for_each(|child| write_tree("", child, fields)),
    }
}

impl From<wire::TimeUnit> for TimeUnit {
    fn from(unit: wire::TimeUnit) -> Self {
        match unit {
            wire::TimeUnit::Micro => Self::Micro,
            wire::TimeUnit::Nano => Self::Nano,
        }
    }
}

impl From<TimeUnit> for wire::TimeUnit {
    fn from(unit: TimeUnit) -> Self {
        match unit {
            TimeUnit::Micro => Self::Micro,
            TimeUnit::Nano => Self::Nano,
        }
    }
}
