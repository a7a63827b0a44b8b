//! Write SQL functions in plain Rust, and build them into one small `.wasm` plugin that runs
//! sandboxed in DataFusion, DuckDB, Polars, Spark and Hive.
//!
//! ```
//! use wasm_udf::udf;
//!
//! /// _FUNC_(marks) lifts 31 and 32 to the pass mark.
//! #[udf]
//! fn grace(marks: i32) -> i32 {
//!     if matches!(marks, 31 | 32) { 33 } else { marks }
//! }
//!
//! wasm_udf::export!(grace);
//! # assert_eq!(grace(31), 33);
//! ```
//!
//! SQL types come from the Rust types. [`udf`] lists the kinds of function and their options.
//! The functions stay plain Rust, so `cargo test` runs them natively.

#![warn(missing_docs)]
// Only a wasm build has a host to call the code that runs functions.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]

#[allow(missing_docs)]
mod array;
mod buffer;
#[allow(missing_docs)]
mod builder;
mod clock;
mod convert;
mod data_type;
mod decimal;
#[cfg(target_arch = "wasm32")]
#[allow(missing_docs)]
mod guest;
mod macros;
mod node;
#[allow(missing_docs)]
mod run;
mod side_file;
mod state;
mod temporal;
pub mod testing;
mod value;
mod writer;

pub use clock::now;
pub use convert::{Element, Entries, FromSql, List, ListIter, Map, Number, SqlType, ToSql};
pub use data_type::{TimeUnit, Type};
pub use decimal::{AnyDecimal, Decimal};
/// The `log` crate. What a plugin logs, down to the debug level, goes to the host's log.
pub use log;
pub use macros::{Struct, export, udf};
pub use side_file::SideFile;
pub use temporal::{Date, Interval, Time, Timestamp, TimestampTz};
pub use value::{ListRef, MapRef, StructRef, Value, ValueRef, Var};
pub use writer::{BinaryWriter, ColumnWriter, TextWriter};

/// Any error. `?` makes one from other errors, and `.into()` from text.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// A function may return this, or a `Result` with any other error that displays.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the macros' output uses. Nothing here is stable, or safe to use in any other way.
#[doc(hidden)]
pub mod __private {
    pub use crate::array::Array;
    pub use crate::builder::StructBuilder;
    pub use crate::convert::{Checked, Item, Members, ReadMembers};
    #[cfg(target_arch = "wasm32")]
    pub use crate::guest::{Component, bindings, evaluate};
    pub use crate::run::*;
}

/// Natively a plugin exports nothing, but its functions still count as used.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_plugin {
    ($plugin:ident) => {
        const _: fn() -> ::std::vec::Vec<$crate::__private::Definition> =
            <$plugin as $crate::__private::Plugin>::definitions;
    };
}

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_plugin {
    ($plugin:ident) => {
        use $crate::__private::bindings;
        type Component = $crate::__private::Component<$plugin>;
        bindings::export_component!(Component with_types_in bindings);

        #[unsafe(export_name = "wasm-udf:plugin/scalars@1.0.0#evaluate")]
        unsafe extern "C" fn evaluate(rows: usize, nodes: *const u8, count: usize) -> *const u8 {
            unsafe { $crate::__private::evaluate(rows, nodes, count) }
        }
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/writing-functions.md")]
#[doc = include_str!("../../docs/types.md")]
#[doc = include_str!("../../docs/from-hive.md")]
mod manual {}
