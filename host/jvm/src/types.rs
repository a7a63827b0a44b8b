//! Types as `wasmudf.Type` knows them.

use std::sync::Arc;

use anyhow::{Result, bail};
use wasm_udf_host::arrow_schema::{DataType, Field, IntervalUnit, TimeUnit as ArrowUnit};
use wasm_udf_host::{TimeUnit, Type};

use crate::frame::{Reply, Request};

/// The kinds that have no children and no parameters.
fn simple_kinds() -> [(&'static str, DataType); 17] {
    let micros = ArrowUnit::Microsecond;
    [
        ("NULL", DataType::Null),
        ("BOOLEAN", DataType::Boolean),
        ("INT8", DataType::Int8),
        ("INT16", DataType::Int16),
        ("INT32", DataType::Int32),
        ("INT64", DataType::Int64),
        ("FLOAT32", DataType::Float32),
        ("FLOAT64", DataType::Float64),
        ("TEXT", DataType::Utf8),
        ("BINARY", DataType::Binary),
        ("DATE", DataType::Date32),
        ("TIME", DataType::Time64(micros)),
        ("TIMESTAMP", DataType::Timestamp(micros, None)),
        ("INSTANT", DataType::Timestamp(micros, Some("UTC".into()))),
        ("INTERVAL", DataType::Interval(IntervalUnit::MonthDayNano)),
        ("MONTHS", DataType::Interval(IntervalUnit::YearMonth)),
        ("DURATION", DataType::Duration(micros)),
    ]
}

pub fn read(request: &mut Request) -> Result<DataType> {
    let kind = request.string()?;
    let (precision, scale) = (request.count()?, request.count()?);
    let children =
        request.list(|request| Ok(Field::new(request.string()?, read(request)?, true)))?;
    Ok(match (kind.as_str(), &children[..]) {
        ("DECIMAL", []) => DataType::Decimal128(precision as u8, scale as i8),
        ("LIST", [item]) => DataType::new_list(item.data_type().clone(), true),
        ("MAP", [key, value]) => {
            let pair = vec![
                key.clone().with_name("key").with_nullable(false),
                value.clone().with_name("value"),
            ];
            DataType::Map(Arc::new(Field::new_struct("entries", pair, false)), false)
        }
        ("STRUCT", _) => DataType::Struct(children.into()),
        _ => match simple_kinds().into_iter().find(|(name, _)| *name == kind) {
            Some((_, data_type)) => data_type,
            None => bail!("Java sent the unknown type {kind}"),
        },
    })
}

/// `data_type` is one that [`representable`] gave.
pub fn write(data_type: &Type, reply: &mut Reply) -> Result<()> {
    let (kind, digits, children) = match data_type {
        Type::Decimal { precision, scale } => ("DECIMAL", [*precision, *scale], vec![]),
        Type::List(item) => ("LIST", [0, 0], vec![("", &**item)]),
        Type::Map(key, value) => ("MAP", [0, 0], vec![("", &**key), ("", &**value)]),
        Type::Struct(members) => {
            let members = members.iter().map(|(name, member)| (name.as_str(), member));
            ("STRUCT", [0, 0], members.collect())
        }
        simple => match simple_kinds()
            .into_iter()
            .find(|(_, arrow)| *arrow == simple.to_arrow())
        {
            Some((kind, _)) => (kind, [0, 0], vec![]),
            None => bail!("Java has no type for {simple}"),
        },
    };
    reply.string(kind);
    digits
        .into_iter()
        .for_each(|digits| reply.count(digits.into()));
    reply.count(children.len());
    children.into_iter().try_for_each(|(name, child)| {
        reply.string(name);
        write(child, reply)
    })
}

/// The nearest type that Hive and Spark have. They have no unsigned numbers, and count microseconds.
pub fn representable(data_type: &Type) -> Type {
    let child = |child: &Type| Box::new(representable(child));
    match data_type {
        Type::UInt8 => Type::Int16,
        Type::UInt16 => Type::Int32,
        Type::UInt32 => Type::Int64,
        Type::UInt64 => Type::Decimal {
            precision: 20,
            scale: 0,
        },
        Type::Time(_) => Type::Time(TimeUnit::Micro),
        &Type::Timestamp { zoned, .. } => Type::Timestamp {
            unit: TimeUnit::Micro,
            zoned,
        },
        Type::List(item) => Type::List(child(item)),
        Type::Map(key, value) => Type::Map(child(key), child(value)),
        Type::Struct(members) => Type::Struct(
            members
                .iter()
                .map(|(name, member)| (name.clone(), representable(member)))
                .collect(),
        ),
        other => other.clone(),
    }
}
