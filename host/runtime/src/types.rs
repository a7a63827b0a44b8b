use std::fmt;
use std::sync::{Arc, LazyLock};

use arrow_schema::{DataType, Field, FieldRef, Fields, IntervalUnit, TimeUnit as ArrowUnit};

use crate::{Error, Result, TextLayout};

pub(crate) const MAX_DECIMAL_PRECISION: u8 = 38;
pub(crate) static UTC: LazyLock<Arc<str>> = LazyLock::new(|| "UTC".into());

/// A type as plugins see it, whatever its Arrow encoding. NULL is allowed at every level.
///
/// ```
/// use wasm_udf_host::{Type, arrow_schema::DataType};
///
/// let list = Type::from_arrow(&DataType::new_large_list(DataType::Utf8View, true))?;
/// assert_eq!(list.to_string(), "list<text>");
/// assert_eq!(list.to_arrow(), DataType::new_list(DataType::Utf8, true));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    Boolean,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float32,
    Float64,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Text,
    Binary,
    Date,
    Time(TimeUnit),
    /// An instant if `zoned`, else a wall-clock reading.
    Timestamp {
        unit: TimeUnit,
        zoned: bool,
    },
    /// Months, days and nanoseconds.
    Interval,
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(Vec<(String, Type)>),
    /// Any type, the same one wherever this number appears in a signature.
    Variable(u8),
}

/// The unit of a time or timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum TimeUnit {
    Micro,
    Nano,
}

impl Type {
    /// The type that holds an Arrow type's values. Arrow's `Null`, which suits any type, gives a
    /// variable. Fails for unions and empty structs.
    pub fn from_arrow(arrow: &DataType) -> Result<Self> {
        use DataType as A;
        let child = |field: &FieldRef| Self::from_arrow(field.data_type()).map(Box::new);
        let unit = |unit| {
            if unit == &ArrowUnit::Nanosecond {
                TimeUnit::Nano
            } else {
                TimeUnit::Micro
            }
        };
        Ok(match arrow {
            A::Null => Self::Variable(0),
            A::Boolean => Self::Boolean,
            A::Int8 => Self::Int8,
            A::Int16 => Self::Int16,
            A::Int32 => Self::Int32,
            A::Int64 => Self::Int64,
            A::UInt8 => Self::UInt8,
            A::UInt16 => Self::UInt16,
            A::UInt32 => Self::UInt32,
            A::UInt64 => Self::UInt64,
            A::Float16 | A::Float32 => Self::Float32,
            A::Float64 => Self::Float64,
            A::Decimal32(precision, scale)
            | A::Decimal64(precision, scale)
            | A::Decimal128(precision, scale)
            | A::Decimal256(precision, scale) => {
                let whole_digits = (i16::from(*precision) - i16::from(*scale)).max(0) as u8;
                Self::decimal(whole_digits, (*scale).max(0) as u8)
            }
            A::Utf8 | A::LargeUtf8 | A::Utf8View => Self::Text,
            A::Binary | A::LargeBinary | A::BinaryView | A::FixedSizeBinary(_) => Self::Binary,
            A::Date32 | A::Date64 => Self::Date,
            A::Time32(given) | A::Time64(given) => Self::Time(unit(given)),
            A::Timestamp(given, zone) => Self::Timestamp {
                unit: unit(given),
                zoned: zone.is_some(),
            },
            A::Interval(_) | A::Duration(_) => Self::Interval,
            A::List(item)
            | A::LargeList(item)
            | A::ListView(item)
            | A::LargeListView(item)
            | A::FixedSizeList(item, _) => Self::List(child(item)?),
            A::Map(entries, _) => match entries.data_type() {
                A::Struct(pair) if pair.len() == 2 => Self::Map(child(&pair[0])?, child(&pair[1])?),
                _ => return Err(unsupported(arrow)),
            },
            A::Struct(members) if !members.is_empty() => Self::Struct(
                (members.iter())
                    .map(|member| Ok((member.name().clone(), *child(member)?)))
                    .collect::<Result<_>>()?,
            ),
            A::Dictionary(_, values) => Self::from_arrow(values)?,
            A::RunEndEncoded(_, values) => *child(values)?,
            A::Struct(_) | A::Union(..) => return Err(unsupported(arrow)),
        })
    }

    /// The plain Arrow type for this one: instants are in UTC, and a variable is `Null`.
    pub fn to_arrow(&self) -> DataType {
        self.to_arrow_in(TextLayout::Offsets, &UTC)
    }

    /// Whether a variable appears anywhere in it.
    pub fn is_generic(&self) -> bool {
        matches!(self, Self::Variable(_)) || self.children().any(Self::is_generic)
    }

    pub(crate) fn to_arrow_in(&self, layout: TextLayout, zone: &Arc<str>) -> DataType {
        use DataType as A;
        let child = |child: &Self| child.to_arrow_in(TextLayout::Offsets, zone);
        match self {
            Self::Variable(_) => A::Null,
            Self::Boolean => A::Boolean,
            Self::Int8 => A::Int8,
            Self::Int16 => A::Int16,
            Self::Int32 => A::Int32,
            Self::Int64 => A::Int64,
            Self::UInt8 => A::UInt8,
            Self::UInt16 => A::UInt16,
            Self::UInt32 => A::UInt32,
            Self::UInt64 => A::UInt64,
            Self::Float32 => A::Float32,
            Self::Float64 => A::Float64,
            Self::Decimal { precision, scale } => A::Decimal128(*precision, *scale as i8),
            Self::Text if layout == TextLayout::Views => A::Utf8View,
            Self::Binary if layout == TextLayout::Views => A::BinaryView,
            Self::Text => A::Utf8,
            Self::Binary => A::Binary,
            Self::Date => A::Date32,
            Self::Time(unit) => A::Time64(unit.to_arrow()),
            Self::Timestamp { unit, zoned } => {
                A::Timestamp(unit.to_arrow(), zoned.then(|| zone.clone()))
            }
            Self::Interval => A::Interval(IntervalUnit::MonthDayNano),
            Self::List(item) => A::new_list(child(item), true),
            Self::Map(key, value) => A::Map(map_entries(child(key), child(value)).0, false),
            Self::Struct(members) => A::Struct(
                members
                    .iter()
                    .map(|(name, member)| Field::new(name, child(member), true))
                    .collect(),
            ),
        }
    }

    /// The decimal with this many digits on each side of the point, or as near as fits.
    pub(crate) fn decimal(whole_digits: u8, scale: u8) -> Self {
        let precision = whole_digits
            .saturating_add(scale)
            .min(MAX_DECIMAL_PRECISION);
        Self::Decimal {
            precision,
            scale: scale.min(precision),
        }
    }

    /// The types directly inside it: a list's item, a map's key and value, or a struct's members.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (boxed, members) = match self {
            Self::List(item) => ([Some(item), None], &[][..]),
            Self::Map(key, value) => ([Some(key), Some(value)], &[][..]),
            Self::Struct(members) => ([None, None], &members[..]),
            _ => ([None, None], &[][..]),
        };
        let boxed = boxed.into_iter().flatten().map(Box::as_ref);
        boxed.chain(members.iter().map(|(_, member)| member))
    }

    /// This type with each variable replaced.
    pub fn fill(&self, variable: &impl Fn(u8) -> Self) -> Self {
        let child = |child: &Self| Box::new(child.fill(variable));
        match self {
            Self::Variable(number) => variable(*number),
            Self::List(item) => Self::List(child(item)),
            Self::Map(key, value) => Self::Map(child(key), child(value)),
            Self::Struct(members) => Self::Struct(
                members
                    .iter()
                    .map(|(name, member)| (name.clone(), member.fill(variable)))
                    .collect(),
            ),
            leaf => leaf.clone(),
        }
    }
}

impl TimeUnit {
    pub(crate) fn to_arrow(self) -> ArrowUnit {
        match self {
            Self::Micro => ArrowUnit::Microsecond,
            Self::Nano => ArrowUnit::Nanosecond,
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Micro => "",
            Self::Nano => "_ns",
        }
    }
}

/// A map's entries field, and the key and value fields inside it.
pub(crate) fn map_entries(key: DataType, value: DataType) -> (FieldRef, Fields) {
    let pair = Fields::from(vec![
        Field::new("key", key, false),
        Field::new("value", value, true),
    ]);
    (
        Arc::new(Field::new_struct("entries", pair.clone(), false)),
        pair,
    )
}

/// Where a struct has the member `name`: spelled exactly so if it can be, else in any case.
pub(crate) fn member_position<'a>(
    names: impl Iterator<Item = &'a String> + Clone,
    name: &str,
) -> Option<usize> {
    (names.clone().position(|other| other == name)).or_else(|| {
        names
            .clone()
            .position(|other| other.eq_ignore_ascii_case(name))
    })
}

/// The first time zone in an Arrow type.
pub(crate) fn zone_in(arrow: &DataType) -> Option<Arc<str>> {
    use DataType as A;
    match arrow {
        A::Timestamp(_, zone) => zone.clone(),
        A::List(child)
        | A::LargeList(child)
        | A::ListView(child)
        | A::LargeListView(child)
        | A::FixedSizeList(child, _)
        | A::Map(child, _)
        | A::RunEndEncoded(_, child) => zone_in(child.data_type()),
        A::Struct(members) => members
            .iter()
            .find_map(|member| zone_in(member.data_type())),
        A::Dictionary(_, values) => zone_in(values),
        _ => None,
    }
}

fn unsupported(arrow: &DataType) -> Error {
    Error::arguments(format!(
        "functions cannot take the type {arrow}; cast it to another"
    ))
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Boolean => "boolean",
            Self::Int8 => "tinyint",
            Self::Int16 => "smallint",
            Self::Int32 => "int",
            Self::Int64 => "bigint",
            Self::UInt8 => "utinyint",
            Self::UInt16 => "usmallint",
            Self::UInt32 => "uint",
            Self::UInt64 => "ubigint",
            Self::Float32 => "float",
            Self::Float64 => "double",
            Self::Text => "text",
            Self::Binary => "binary",
            Self::Date => "date",
            Self::Interval => "interval",
            Self::Decimal { precision, scale } => {
                return write!(out, "decimal({precision},{scale})");
            }
            Self::Time(unit) => return write!(out, "time{}", unit.suffix()),
            Self::Timestamp { unit, zoned } => {
                return write!(
                    out,
                    "timestamp{}{}",
                    if *zoned { "tz" } else { "" },
                    unit.suffix()
                );
            }
            Self::List(item) => return write!(out, "list<{item}>"),
            Self::Map(key, value) => return write!(out, "map<{key}, {value}>"),
            Self::Struct(members) => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(name, member)| format!("{name}: {member}"))
                    .collect();
                return write!(out, "struct<{}>", members.join(", "));
            }
            // The SDK's number for a result that `initialize` decides.
            Self::Variable(u8::MAX) => "any",
            Self::Variable(number) => match ["T", "U", "V", "W"].get(usize::from(*number)) {
                Some(letter) => letter,
                None => return write!(out, "T{number}"),
            },
        })
    }
}
