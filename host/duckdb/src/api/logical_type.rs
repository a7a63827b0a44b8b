//! The runtime's types as DuckDB's.

use std::collections::HashSet;
use std::ffi::CString;

use anyhow::{Result, ensure};
use libduckdb_sys as sys;
use wasm_udf_host::{TimeUnit, Type};

use super::handle::Handle;

/// DuckDB's type ids, under names short enough to match on.
pub mod id {
    pub use libduckdb_sys::{
        DUCKDB_TYPE_DUCKDB_TYPE_ANY as ANY, DUCKDB_TYPE_DUCKDB_TYPE_ARRAY as ARRAY,
        DUCKDB_TYPE_DUCKDB_TYPE_BIGINT as BIGINT, DUCKDB_TYPE_DUCKDB_TYPE_BIGNUM as BIGNUM,
        DUCKDB_TYPE_DUCKDB_TYPE_BIT as BIT, DUCKDB_TYPE_DUCKDB_TYPE_BLOB as BLOB,
        DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN as BOOLEAN, DUCKDB_TYPE_DUCKDB_TYPE_DATE as DATE,
        DUCKDB_TYPE_DUCKDB_TYPE_DECIMAL as DECIMAL, DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE as DOUBLE,
        DUCKDB_TYPE_DUCKDB_TYPE_ENUM as ENUM, DUCKDB_TYPE_DUCKDB_TYPE_FLOAT as FLOAT,
        DUCKDB_TYPE_DUCKDB_TYPE_GEOMETRY as GEOMETRY, DUCKDB_TYPE_DUCKDB_TYPE_HUGEINT as HUGEINT,
        DUCKDB_TYPE_DUCKDB_TYPE_INTEGER as INTEGER, DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL as INTERVAL,
        DUCKDB_TYPE_DUCKDB_TYPE_LIST as LIST, DUCKDB_TYPE_DUCKDB_TYPE_MAP as MAP,
        DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT as SMALLINT, DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL as NULL,
        DUCKDB_TYPE_DUCKDB_TYPE_STRUCT as STRUCT, DUCKDB_TYPE_DUCKDB_TYPE_TIME as TIME,
        DUCKDB_TYPE_DUCKDB_TYPE_TIME_NS as TIME_NS, DUCKDB_TYPE_DUCKDB_TYPE_TIME_TZ as TIME_TZ,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP as TIMESTAMP,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_MS as TIMESTAMP_MS,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS as TIMESTAMP_NS,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_S as TIMESTAMP_S,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ as TIMESTAMP_TZ,
        DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ_NS as TIMESTAMP_TZ_NS,
        DUCKDB_TYPE_DUCKDB_TYPE_TINYINT as TINYINT, DUCKDB_TYPE_DUCKDB_TYPE_UBIGINT as UBIGINT,
        DUCKDB_TYPE_DUCKDB_TYPE_UHUGEINT as UHUGEINT, DUCKDB_TYPE_DUCKDB_TYPE_UINTEGER as UINTEGER,
        DUCKDB_TYPE_DUCKDB_TYPE_UNION as UNION, DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT as USMALLINT,
        DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT as UTINYINT, DUCKDB_TYPE_DUCKDB_TYPE_UUID as UUID,
        DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR as VARCHAR, DUCKDB_TYPE_DUCKDB_TYPE_VARIANT as VARIANT,
    };
}

/// One signature in DuckDB's catalog.
#[derive(Clone, Debug)]
pub struct Overload {
    /// A type variable is `ANY`: the argument arrives as it is, with no cast.
    pub parameters: Vec<Type>,
    /// Any further arguments are accepted too. DuckDB allows that only for scalar functions.
    pub open_ended: bool,
    pub returns: Type,
}

/// Fails for a type that DuckDB cannot hold.
pub fn check_type(data_type: &Type) -> Result<()> {
    LogicalType::new(data_type).map(drop)
}

pub struct LogicalType(Handle<sys::_duckdb_logical_type>);

impl LogicalType {
    /// # Safety
    /// `raw` is null or the caller owns it.
    pub unsafe fn from_raw(raw: sys::duckdb_logical_type) -> Result<Self> {
        // SAFETY: the caller's obligation.
        unsafe { Handle::new(raw, sys::duckdb_destroy_logical_type) }.map(Self)
    }

    pub fn new(data_type: &Type) -> Result<Self> {
        // SAFETY: each constructor copies the live types and names that it is given, and returns
        // null or a type of ours.
        unsafe {
            let plain = |id| sys::duckdb_create_logical_type(id);
            Self::from_raw(match data_type {
                Type::Boolean => plain(id::BOOLEAN),
                Type::Int8 => plain(id::TINYINT),
                Type::Int16 => plain(id::SMALLINT),
                Type::Int32 => plain(id::INTEGER),
                Type::Int64 => plain(id::BIGINT),
                Type::UInt8 => plain(id::UTINYINT),
                Type::UInt16 => plain(id::USMALLINT),
                Type::UInt32 => plain(id::UINTEGER),
                Type::UInt64 => plain(id::UBIGINT),
                Type::Float32 => plain(id::FLOAT),
                Type::Float64 => plain(id::DOUBLE),
                Type::Decimal { precision, scale } => {
                    sys::duckdb_create_decimal_type(*precision, *scale)
                }
                Type::Text => plain(id::VARCHAR),
                Type::Binary => plain(id::BLOB),
                Type::Date => plain(id::DATE),
                Type::Time(TimeUnit::Micro) => plain(id::TIME),
                Type::Time(TimeUnit::Nano) => plain(id::TIME_NS),
                Type::Timestamp { unit, zoned } => plain(match (unit, zoned) {
                    (TimeUnit::Micro, false) => id::TIMESTAMP,
                    (TimeUnit::Micro, true) => id::TIMESTAMP_TZ,
                    (TimeUnit::Nano, false) => id::TIMESTAMP_NS,
                    (TimeUnit::Nano, true) => id::TIMESTAMP_TZ_NS,
                }),
                Type::Interval => plain(id::INTERVAL),
                Type::Variable(_) => plain(id::ANY),
                Type::List(item) => sys::duckdb_create_list_type(Self::new(item)?.raw()),
                Type::Map(key, value) => {
                    sys::duckdb_create_map_type(Self::new(key)?.raw(), Self::new(value)?.raw())
                }
                Type::Struct(members) => {
                    let names = member_names(members)?;
                    let types = members.iter().map(|(_, member)| Self::new(member));
                    let types = types.collect::<Result<Vec<_>>>()?;
                    let mut raw_names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
                    let mut raw_types: Vec<_> = types.iter().map(Self::raw).collect();
                    let count = members.len() as u64;
                    sys::duckdb_create_struct_type(
                        raw_types.as_mut_ptr(),
                        raw_names.as_mut_ptr(),
                        count,
                    )
                }
            })
        }
    }

    pub fn raw(&self) -> sys::duckdb_logical_type {
        self.0.raw()
    }

    pub fn id(&self) -> sys::duckdb_type {
        // SAFETY: the type is alive.
        unsafe { sys::duckdb_get_type_id(self.raw()) }
    }
}

/// The names of a struct's members or a table's columns. DuckDB's C API does not check them, and
/// some of its binders treat a bad one as an internal error, which disables the database.
pub fn member_names(members: &[(String, Type)]) -> Result<Vec<CString>> {
    let mut seen = HashSet::new();
    let checked = members.iter().map(|(name, _)| {
        ensure!(
            !name.is_empty() && !name.contains('\0') && seen.insert(name.to_ascii_lowercase()),
            "DuckDB cannot hold the member name {name:?}: names must be plain text, not empty, \
             and differ by more than letter case"
        );
        Ok(CString::new(name.as_str())?)
    });
    checked.collect()
}
