//! Loads wasm-udf plugins and runs their functions in a sandbox: Arrow in, Arrow out.
//!
//! A [`Runtime`] loads a [`Plugin`]. One of its [`Function`]s is bound for one [`Query`], which gives
//! a [`Scalar`], [`Table`] or [`Aggregate`] to call. `docs/embedding.md` has an example of each.

#![warn(missing_docs)]

#[cfg(target_endian = "big")]
compile_error!("the contract's buffers are little-endian");

mod call;
mod cancel;
mod columns;
mod contract;
mod convert;
mod error;
mod function;
#[cfg(test)]
mod fuzz;
mod limits;
mod log;
mod plugin;
mod query;
mod resolve;
mod runtime;
mod sandbox;
mod side_files;
mod signature;
mod stats;
mod text;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use {arrow_array, arrow_schema};

pub use call::{Aggregate, Argument, Groups, Rows, Scalar, State, Table, TableRows};
pub use cancel::CancelToken;
pub use convert::{convert, convert_or_null};
pub use error::{Error, ErrorKind, Result};
pub use function::Function;
pub use limits::Limits;
pub use log::{LogLevel, LogLine};
pub use plugin::Plugin;
pub use query::{Query, TextLayout};
pub use resolve::Resolution;
pub use runtime::Runtime;
pub use side_files::SideFiles;
pub use signature::{FunctionKind, Parameter, Signature, Source};
pub use stats::Stats;
pub use text::printable;
pub use types::{TimeUnit, Type};

/// No update under these locks can stop halfway, so a poisoned one is still sound.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingPage;
