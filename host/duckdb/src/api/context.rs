//! The connection that runs a statement: its settings, and the files that they allow.

use std::ffi::{CStr, CString};
use std::io::{self, Read};
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Result, ensure};
use libduckdb_sys as sys;

use super::handle::{Handle, take_error};

/// It does not own the connection, so it must be kept only in the data of one of that
/// connection's statements, and used only in that statement's callbacks.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared(Handle<sys::_duckdb_client_context>);

// SAFETY: the handle is a plain reference, which DuckDB's own operators pass between threads.
unsafe impl Send for Shared {}
// SAFETY: those operators also read settings and open files through it concurrently.
unsafe impl Sync for Shared {}

impl Context {
    /// # Safety
    /// `get` may be called on `info`.
    pub(super) unsafe fn of<I>(
        info: I,
        get: unsafe fn(I, *mut sys::duckdb_client_context),
    ) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the caller's obligation; what `get` gives is ours.
        let handle = unsafe {
            get(info, &mut raw);
            Handle::new(raw, sys::duckdb_destroy_client_context)?
        };
        Ok(Self(Arc::new(Shared(handle))))
    }

    pub(super) fn raw(&self) -> sys::duckdb_client_context {
        self.0.0.raw()
    }

    /// The value of a boolean setting.
    pub fn is_set(&self, name: &CStr) -> Result<bool> {
        // SAFETY: the context is alive, and the value is ours.
        unsafe {
            let raw =
                sys::duckdb_client_context_get_config_option(self.raw(), name.as_ptr(), null_mut());
            Ok(sys::duckdb_get_bool(
                Handle::new(raw, sys::duckdb_destroy_value)?.raw(),
            ))
        }
    }

    /// Reads a file as DuckDB would, so `enable_external_access` and `allowed_directories` hold.
    pub fn read_file(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let file = self.open(path).map_err(io::Error::other)?;
        let mut content = Vec::new();
        // One byte more than the limit lets the runtime see that the file is too large.
        file.take(limit.saturating_add(1))
            .read_to_end(&mut content)?;
        Ok(content)
    }

    fn open(&self, path: &str) -> Result<File> {
        let path = CString::new(path)?;
        // SAFETY: the context is alive, and each object made here is ours.
        unsafe {
            let system = sys::duckdb_client_context_get_file_system(self.raw());
            let system = Handle::new(system, sys::duckdb_destroy_file_system)?;
            let options = sys::duckdb_create_file_open_options();
            let options = Handle::new(options, sys::duckdb_destroy_file_open_options)?;
            let read = sys::duckdb_file_flag_DUCKDB_FILE_FLAG_READ;
            sys::duckdb_file_open_options_set_flag(options.raw(), read, true);
            let mut file = null_mut();
            let state =
                sys::duckdb_file_system_open(system.raw(), path.as_ptr(), options.raw(), &mut file);
            ensure!(
                state == sys::DuckDBSuccess,
                take_error(sys::duckdb_file_system_error_data(system.raw()))
            );
            Handle::new(file, sys::duckdb_destroy_file_handle).map(File)
        }
    }
}

struct File(Handle<sys::_duckdb_file_handle>);

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = self.0.raw();
        // SAFETY: the file is open, the buffer has that length, and the error data is ours.
        unsafe {
            let count =
                sys::duckdb_file_handle_read(file, buffer.as_mut_ptr().cast(), buffer.len() as i64);
            usize::try_from(count)
                .map_err(|_| io::Error::other(take_error(sys::duckdb_file_handle_error_data(file))))
        }
    }
}
