//! The DuckDB extension: `CALL wasm_udf_load('text.wasm')` makes a plugin's functions DuckDB's.

#![deny(unsafe_code)]

mod aggregate;
#[allow(unsafe_code)]
mod api;
mod catalog;
mod lateral;
mod listing;
mod load;
mod overloads;
mod registered;
mod results;
mod scalar;
mod table;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

fn install(database: api::Database) -> anyhow::Result<()> {
    let connection = database.connect()?;
    let catalog = Arc::new(catalog::Catalog::new(database));
    connection.register_table("wasm_udf_load", load::Load(Arc::clone(&catalog)))?;
    connection.register_table("wasm_udf_functions", listing::Functions(catalog))
}

/// A panic fails its own query, and must not fail later ones by poisoning a lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
