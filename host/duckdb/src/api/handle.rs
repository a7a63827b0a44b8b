//! Ownership and failure across the C boundary.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, ensure};
use libduckdb_sys as sys;

/// An object of DuckDB's that is destroyed on drop.
pub struct Handle<T> {
    raw: *mut T,
    destroy: unsafe fn(*mut *mut T),
}

impl<T> Handle<T> {
    /// # Safety
    /// `raw` is null, or the caller owns it and `destroy` is its destructor.
    pub unsafe fn new(raw: *mut T, destroy: unsafe fn(*mut *mut T)) -> Result<Self> {
        ensure!(
            !raw.is_null(),
            "DuckDB gave no {}",
            std::any::type_name::<T>()
                .rsplit("::_")
                .next()
                .unwrap_or("object")
        );
        Ok(Self { raw, destroy })
    }

    /// Not null, and valid while `self` lives.
    pub fn raw(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: `new`'s contract.
        unsafe { (self.destroy)(&mut self.raw) }
    }
}

/// Runs a callback's work, and turns its error or panic into a message for DuckDB.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T, CString> {
    let message = match catch_unwind(AssertUnwindSafe(|| work().map_err(|e| e.to_string()))) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(message)) => message,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            format!(
                "a bug in the wasm_udf extension: {}",
                text.unwrap_or("panic")
            )
        }
    };
    // `printable` leaves no NUL.
    Err(CString::new(wasm_udf_host::printable(&message).as_bytes()).unwrap_or_default())
}

/// Gives `value` away; DuckDB frees it with `release::<T>`, on any thread.
pub fn give<T: Send>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// # Safety
/// `data` came from `give::<T>` and is not used again.
pub unsafe extern "C" fn release<T>(data: *mut c_void) {
    // SAFETY: the caller's obligation.
    let value = unsafe { Box::from_raw(data.cast::<T>()) };
    // A destructor has nobody to report to.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(value)));
}

/// # Safety
/// `text` is a C string that the caller owns and that `duckdb_free` frees.
pub unsafe fn take_text(text: *mut c_char) -> String {
    // SAFETY: the caller's obligation.
    let text = unsafe { sys::DuckDbString::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

/// # Safety
/// The caller owns `error`.
pub unsafe fn take_error(mut error: sys::duckdb_error_data) -> anyhow::Error {
    // SAFETY: the message is copied before its owner is destroyed.
    unsafe {
        let message = message(sys::duckdb_error_data_message(error));
        sys::duckdb_destroy_error_data(&mut error);
        message
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn message(text: *const c_char) -> anyhow::Error {
    if text.is_null() {
        return anyhow!("DuckDB failed without saying why");
    }
    // SAFETY: the caller's obligation.
    anyhow!("{}", unsafe { CStr::from_ptr(text) }.to_string_lossy())
}
