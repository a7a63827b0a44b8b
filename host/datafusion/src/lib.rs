//! Runs wasm-udf plugins as DataFusion's scalar, aggregate, window and table functions.
//!
//! [`register`] is all that most programs need; [`Udfs`] has the rest. The manual is
//! `docs/datafusion.md`.

mod aggregate;
mod binder;
mod call;
mod error;
mod filters;
mod install;
mod names;
mod options;
mod planner;
mod scalar;
mod settings;
mod table;
mod udfs;

use datafusion::{error::Result, prelude::SessionContext};
use wasm_udf_host::Plugin;

pub use error::runtime_error;
pub use options::Options;
pub use udfs::Udfs;

/// Registers every function of `plugin` with default [`Options`].
///
/// Short for `Udfs::of(context).register(plugin, &Options::new())`.
pub fn register(context: &SessionContext, plugin: &Plugin) -> Result<()> {
    Udfs::of(context).register(plugin, &Options::new())?;
    Ok(())
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/datafusion.md")]
struct Manual;
