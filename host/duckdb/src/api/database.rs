//! Reaching the database after `LOAD` has returned, in order to register functions.

use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Result, ensure};
use arrow_array::cast::AsArray;
use libduckdb_sys as sys;

use super::handle::{Handle, message};
use super::scalar_function::Chunk;

/// The database that loaded the extension. It belongs to the functions in that database's catalog,
/// and only their callbacks use it, so the database outlives every use.
///
/// Every handle that the C API gives out owns the database. Keeping one would be a cycle: the file
/// would stay locked, and never be checkpointed, after the user's last connection closed. So where
/// the loader's handle is just a C++ `shared_ptr` to the database itself, which `new` checks, this
/// keeps the address alone and makes a handle that owns nothing whenever it needs a connection.
pub struct Database(Access);

enum Access {
    Address(usize),
    /// For a DuckDB whose handles are built in some other way.
    Kept(Arc<Connection>),
}

impl Database {
    /// # Safety
    /// `info` and `database` are those of the `LOAD` in progress.
    pub(super) unsafe fn new(
        info: sys::duckdb_extension_info,
        database: sys::duckdb_database,
    ) -> Result<Self> {
        // SAFETY: both point to live objects, which the API declares to be a pointer wide at least.
        let (loading, held) = unsafe { ((*info).internal_ptr, (*database).internal_ptr) };
        Ok(Self(if !held.is_null() && held == loading {
            Access::Address(held.expose_provenance())
        } else {
            // SAFETY: the caller's obligation.
            Access::Kept(Arc::new(unsafe { Connection::open(database) }?))
        }))
    }

    /// A connection of the extension's own. It must not outlive the callback that asks for it.
    pub fn connect(&self) -> Result<Arc<Connection>> {
        match &self.0 {
            Access::Address(address) => {
                let mut shared_ptr_without_owner = [*address, 0];
                // SAFETY: this has the layout and the address that `new` found, and the database
                // is alive. Connecting only follows the pointer; the connection counts itself as
                // an owner through `shared_from_this`.
                let connection =
                    unsafe { Connection::open(shared_ptr_without_owner.as_mut_ptr().cast()) };
                connection.map(Arc::new)
            }
            Access::Kept(connection) => Ok(Arc::clone(connection)),
        }
    }
}

pub struct Connection(Handle<sys::_duckdb_connection>);

// SAFETY: a connection is tied to no thread.
unsafe impl Send for Connection {}
// SAFETY: DuckDB locks a connection for each call on it.
unsafe impl Sync for Connection {}

impl Connection {
    /// # Safety
    /// `database` is valid.
    unsafe fn open(database: sys::duckdb_database) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the caller's obligation. On failure `raw` stays null.
        unsafe {
            sys::duckdb_connect(database, &mut raw);
            Handle::new(raw, sys::duckdb_disconnect).map(Self)
        }
    }

    pub(super) fn raw(&self) -> sys::duckdb_connection {
        self.0.raw()
    }

    /// Runs a statement and gives the text values of its first column.
    pub fn query(&self, sql: &str) -> Result<Vec<String>> {
        let sql = CString::new(sql)?;
        // SAFETY: a result is plain data that `duckdb_query` fills in, even when it fails.
        let mut result = QueryResult(unsafe { std::mem::zeroed() });
        // SAFETY: the connection, the text and the result are alive.
        unsafe {
            let state = sys::duckdb_query(self.raw(), sql.as_ptr(), &mut result.0);
            ensure!(
                state == sys::DuckDBSuccess,
                message(sys::duckdb_result_error(&mut result.0))
            );
        }
        let mut values = Vec::new();
        // SAFETY: each fetched chunk is ours, and flat; null marks the end.
        while let Ok(chunk) = unsafe {
            Handle::new(
                sys::duckdb_fetch_chunk(result.0),
                sys::duckdb_destroy_data_chunk,
            )
        } {
            // SAFETY: as above.
            let column = unsafe { Chunk::new(chunk.raw()) }.column(0)?;
            let texts = column
                .as_string_opt::<i32>()
                .into_iter()
                .flatten()
                .flatten();
            values.extend(texts.map(String::from));
        }
        Ok(values)
    }
}

struct QueryResult(sys::duckdb_result);

impl Drop for QueryResult {
    fn drop(&mut self) {
        // SAFETY: it is zeroed or was filled in by `duckdb_query`.
        unsafe { sys::duckdb_destroy_result(&mut self.0) }
    }
}
