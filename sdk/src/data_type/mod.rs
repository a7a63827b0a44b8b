//! SQL types as values.

mod parse;

use std::fmt;

/// How finely a column counts time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    /// Microseconds, which reach far beyond the years 1 to 9999.
    Micro,
    /// Nanoseconds, which reach from 1677 to 2262.
    Nano,
}

/// A SQL type, for generic functions that look at their arguments' types or decide their result's.
///
/// It displays in Hive's notation, and parses from that and from other engines' usual names.
///
/// ```
/// use wasm_udf::Type;
///
/// let parsed: Type = "ARRAY<struct<a: int>>".parse()?;
/// let members = vec![("a".to_owned(), Type::Int32)];
/// assert_eq!(parsed, Type::List(Box::new(Type::Struct(members))));
/// assert_eq!(parsed.to_string(), "array<struct<a:int>>");
/// # Ok::<(), wasm_udf::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `boolean`
    Boolean,
    /// `tinyint`
    Int8,
    /// `smallint`
    Int16,
    /// `int`
    Int32,
    /// `bigint`
    Int64,
    /// `utinyint`
    UInt8,
    /// `usmallint`
    UInt16,
    /// `uint`
    UInt32,
    /// `ubigint`
    UInt64,
    /// `float`
    Float32,
    /// `double`
    Float64,
    /// `decimal(precision,scale)`
    Decimal {
        /// Digits in all, from 1 to 38.
        precision: u8,
        /// Digits after the point, at most `precision`.
        scale: u8,
    },
    /// `text`
    Text,
    /// `binary`
    Binary,
    /// `date`
    Date,
    /// `time` or `time_ns`
    Time(TimeUnit),
    /// `timestamp`, `timestamptz`, `timestamp_ns` or `timestamptz_ns`
    Timestamp {
        /// How finely it counts.
        unit: TimeUnit,
        /// True for an instant, false for a wall-clock reading.
        zoned: bool,
    },
    /// `interval`
    Interval,
    /// `array<item>`
    List(Box<Type>),
    /// `map<key,value>`
    Map(Box<Type>, Box<Type>),
    /// `struct<name:type,...>`, with at least one member and distinct names.
    Struct(Vec<(String, Type)>),
    /// A type that each call fills in. An argument's type never holds one.
    Variable(u8),
}

impl Type {
    #[inline]
    pub(crate) fn child(&self, index: usize) -> Option<&Type> {
        match (self, index) {
            (Type::List(child) | Type::Map(child, _), 0) | (Type::Map(_, child), 1) => Some(child),
            (Type::Struct(members), _) => members.get(index).map(|(_, member)| member),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Type> {
        (0..).map_while(|index| self.child(index))
    }

    /// How many nodes a column of this type has.
    pub(crate) fn node_count(&self) -> usize {
        1 + self.children().map(Type::node_count).sum::<usize>()
    }

    #[inline]
    pub(crate) fn unit(&self) -> Option<TimeUnit> {
        match self {
            Type::Time(unit) | Type::Timestamp { unit, .. } => Some(*unit),
            _ => None,
        }
    }

    /// Calls `change` on each type in the tree that has no children.
    pub(crate) fn change_leaves(&mut self, change: &mut dyn FnMut(&mut Type)) {
        match self {
            Type::List(item) => item.change_leaves(change),
            Type::Map(key, value) => {
                key.change_leaves(change);
                value.change_leaves(change);
            }
            Type::Struct(members) => {
                for (_, member) in members {
                    member.change_leaves(change);
                }
            }
            leaf => change(leaf),
        }
    }

    pub(crate) fn rename_variables(mut self, number: u8) -> Type {
        self.change_leaves(&mut |leaf| {
            if let Type::Variable(variable) = leaf {
                *variable = number;
            }
        });
        self
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Type::List(item) => write!(f, "array<{item}>"),
            Type::Map(key, value) => write!(f, "map<{key},{value}>"),
            Type::Struct(members) => {
                f.write_str("struct<")?;
                for (index, (name, member)) in members.iter().enumerate() {
                    let comma = if index > 0 { "," } else { "" };
                    if !name.is_empty() && name.chars().all(parse::is_word) {
                        write!(f, "{comma}{name}:{member}")?;
                    } else {
                        write!(f, "{comma}`{}`:{member}", name.replace('`', "``"))?;
                    }
                }
                f.write_str(">")
            }
            Type::Variable(number) => write!(f, "T{number}"),
            simple => {
                let named = parse::NAMES.iter().find(|(named, _)| named == simple);
                f.write_str(named.map_or("?", |(_, names)| names[0]))
            }
        }
    }
}
