//! DuckDB's C API as safe Rust, with Arrow arrays in place of vectors. All `unsafe` code is here.

mod aggregate_function;
mod context;
mod database;
mod entry;
mod handle;
mod logical_type;
mod read;
mod scalar_function;
mod strings;
mod table_function;
mod vector;
mod write;

pub use aggregate_function::{AggregateFunction, States};
pub use context::Context;
pub use database::{Connection, Database};
pub use logical_type::{Overload, check_type};
pub use scalar_function::{Chunk, Expression, ScalarFunction};
pub use table_function::{Columns, TableArguments, TableFunction};

/// The most rows that DuckDB takes from a table function at once.
pub const CHUNK_ROWS: usize = 2048;
