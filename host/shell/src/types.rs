//! Hive's column types, their names, and what may be stored in them.

use std::collections::HashSet;

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::arrow::util::display::FormatOptions;
use datafusion::logical_expr::LogicalPlan;
use datafusion::sql::sqlparser::ast::{
    ArrayElemTypeDef, DataType as Sql, ExactNumberInfo, TimezoneInfo,
};
use serde::{Deserialize, Serialize};
use wasm_udf_host::{TimeUnit, Type, convert};

use crate::{Error, Result, syntax};

pub const TIMESTAMP_FORMAT: &str = "%Y-%m-%d %H:%M:%S%.f";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type", with = "by_name")]
    pub data_type: Type,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
}

impl Column {
    /// The columns that hold a query's rows without loss.
    pub fn for_plan(plan: &LogicalPlan) -> Result<Vec<Self>> {
        if plan.schema().fields().is_empty() {
            return Err(Error::statement("the query has no columns"));
        }
        plan.schema()
            .fields()
            .iter()
            .map(|field| Self::for_field(field))
            .collect()
    }

    fn for_field(field: &Field) -> Result<Self> {
        let data_type = Type::from_arrow(field.data_type()).ok().and_then(storable);
        let data_type = data_type.ok_or_else(|| {
            Error::statement(format_args!(
                "column {} is of type {}, which a table cannot hold; CAST it to another",
                field.name(),
                field.data_type()
            ))
        })?;
        Ok(Self {
            name: field.name().to_lowercase(),
            data_type,
            comment: String::new(),
        })
    }

    /// Converts `values` to this column's type. It fails rather than round or truncate.
    pub fn store(&self, values: &ArrayRef) -> Result<ArrayRef> {
        let stored = match self.data_type {
            // Hive writes any plain value into a string column.
            Type::Text if !values.data_type().is_nested() => to_text(values),
            _ => convert(values, &self.data_type).map_err(Error::from),
        };
        stored.map_err(|error| {
            let (name, data_type) = (&self.name, type_name(&self.data_type));
            Error::data(format_args!("column {name} ({data_type}): {error}"))
        })
    }
}

pub fn schema(columns: &[Column]) -> SchemaRef {
    let fields = columns
        .iter()
        .map(|c| Field::new(&c.name, c.data_type.to_arrow(), true));
    Schema::new(fields.collect::<Vec<_>>()).into()
}

pub fn check_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::statement(format_args!(
            "two columns are named {name}; rename one"
        ))),
        None => Ok(()),
    }
}

/// Values that are not nested as text, with timestamps spelled as Hive does.
pub fn to_text(values: &ArrayRef) -> Result<ArrayRef> {
    let format_options = FormatOptions::new().with_timestamp_format(Some(TIMESTAMP_FORMAT));
    let options = CastOptions {
        safe: false,
        format_options,
    };
    Ok(cast_with_options(values, &DataType::Utf8, &options)?)
}

/// Hive has no unsigned integers and stores no intervals. A bare NULL becomes a string.
fn storable(data_type: Type) -> Option<Type> {
    let boxed = |inner: Box<Type>| storable(*inner).map(Box::new);
    Some(match data_type {
        Type::UInt8 => Type::Int16,
        Type::UInt16 => Type::Int32,
        Type::UInt32 | Type::UInt64 => Type::Int64,
        Type::Variable(_) => Type::Text,
        Type::Interval => return None,
        Type::List(item) => Type::List(boxed(item)?),
        Type::Map(key, value) => Type::Map(boxed(key)?, boxed(value)?),
        Type::Struct(members) => Type::Struct(
            (members.into_iter())
                .map(|(name, member)| Some((name, storable(member)?)))
                .collect::<Option<_>>()?,
        ),
        other => other,
    })
}

pub fn from_sql(sql: &Sql) -> Result<Type> {
    let unit = |digits: &Option<u64>| match digits {
        Some(7..) => TimeUnit::Nano,
        _ => TimeUnit::Micro,
    };
    Ok(match sql {
        Sql::Boolean | Sql::Bool => Type::Boolean,
        Sql::TinyInt(_) => Type::Int8,
        Sql::SmallInt(_) => Type::Int16,
        Sql::Int(_) | Sql::Integer(_) => Type::Int32,
        Sql::BigInt(_) => Type::Int64,
        Sql::Float(ExactNumberInfo::None) | Sql::Real => Type::Float32,
        Sql::Double(ExactNumberInfo::None) | Sql::DoublePrecision => Type::Float64,
        Sql::Decimal(digits) | Sql::Numeric(digits) | Sql::Dec(digits) => decimal(*digits)?,
        Sql::String(_) | Sql::Text | Sql::Varchar(_) | Sql::Char(_) => Type::Text,
        Sql::Binary(None) => Type::Binary,
        Sql::Date => Type::Date,
        Sql::Time(digits, TimezoneInfo::None) => Type::Time(unit(digits)),
        Sql::Timestamp(digits, zone) => Type::Timestamp {
            unit: unit(digits),
            zoned: matches!(zone, TimezoneInfo::WithTimeZone | TimezoneInfo::Tz),
        },
        Sql::Array(ArrayElemTypeDef::AngleBracket(item)) => Type::List(from_sql(item)?.into()),
        Sql::Map(key, value, _) => Type::Map(from_sql(key)?.into(), from_sql(value)?.into()),
        Sql::Struct(members, _) if !members.is_empty() => {
            let members = members.iter().map(|member| {
                let name = (member.field_name.as_ref())
                    .ok_or_else(|| Error::syntax("write a struct as STRUCT<name:type, ...>"))?;
                Ok((syntax::normalized(name), from_sql(&member.field_type)?))
            });
            let members = members.collect::<Result<Vec<_>>>()?;
            check_distinct(members.iter().map(|(name, _)| name))?;
            Type::Struct(members)
        }
        other => {
            let way_out = "see the column types in docs/shell.md";
            return Err(Error::unsupported(
                format_args!("the column type {other}"),
                way_out,
            ));
        }
    })
}

fn decimal(digits: ExactNumberInfo) -> Result<Type> {
    let (precision, scale) = match digits {
        ExactNumberInfo::None => (10, 0),
        ExactNumberInfo::Precision(precision) => (precision, 0),
        ExactNumberInfo::PrecisionAndScale(precision, scale) => (precision, scale),
    };
    match (u8::try_from(precision), u8::try_from(scale)) {
        (Ok(precision @ 1..=38), Ok(scale)) if scale <= precision => {
            Ok(Type::Decimal { precision, scale })
        }
        _ => Err(Error::statement(format_args!(
            "DECIMAL{digits} needs a precision from 1 to 38, and a scale from 0 to that"
        ))),
    }
}

/// The type as Hive writes it. The catalog stores this, so a name never changes its meaning.
pub fn type_name(data_type: &Type) -> String {
    let digits = |unit: &TimeUnit| if *unit == TimeUnit::Nano { "(9)" } else { "" };
    match data_type {
        Type::Boolean => "boolean".into(),
        Type::Int8 => "tinyint".into(),
        Type::Int16 => "smallint".into(),
        Type::Int32 => "int".into(),
        Type::Int64 => "bigint".into(),
        Type::Float32 => "float".into(),
        Type::Float64 => "double".into(),
        Type::Decimal { precision, scale } => format!("decimal({precision},{scale})"),
        Type::Text => "string".into(),
        Type::Binary => "binary".into(),
        Type::Date => "date".into(),
        Type::Time(unit) => format!("time{}", digits(unit)),
        Type::Timestamp { unit, zoned } => {
            format!(
                "timestamp{}{}",
                digits(unit),
                if *zoned { " with time zone" } else { "" }
            )
        }
        Type::List(item) => format!("array<{}>", type_name(item)),
        Type::Map(key, value) => format!("map<{},{}>", type_name(key), type_name(value)),
        Type::Struct(members) => {
            let members = members.iter().map(|(name, member)| {
                let plain =
                    name.starts_with(|c: char| !c.is_ascii_digit()) && syntax::is_plain(name);
                let name = if plain {
                    name.clone()
                } else {
                    syntax::quote_name(name)
                };
                format!("{name}:{}", type_name(member))
            });
            format!("struct<{}>", members.collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use wasm_udf_host::Type;

    pub fn serialize<S: Serializer>(data_type: &Type, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&super::type_name(data_type))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Type, D::Error> {
        crate::syntax::parse_type(&String::deserialize(from)?).map_err(D::Error::custom)
    }
}
