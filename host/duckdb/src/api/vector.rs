//! Vectors of the extension's own, through which constants come in and results go out.
//!
//! Growing one of DuckDB's vectors past `memory_limit` throws a C++ exception, which the C API does
//! not catch and which `catch_unwind` would turn into an abort. A vector made here is outside that
//! limit, so a result is built in one and then handed over.

use std::sync::OnceLock;

use anyhow::{Context as _, Result, ensure};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use libduckdb_sys as sys;
use wasm_udf_host::Type;

use super::handle::Handle;
use super::logical_type::LogicalType;
use super::{read, write};

type CopyRows = unsafe extern "C-unwind" fn(
    source: sys::duckdb_vector,
    target: sys::duckdb_vector,
    selection: sys::duckdb_selection_vector,
    source_end: u64,
    source_start: u64,
    target_start: u64,
);

/// `duckdb_vector_copy_sel`, declared so that its exceptions can pass.
static COPY_ROWS: OnceLock<CopyRows> = OnceLock::new();

pub fn initialize(api: &sys::duckdb_ext_api_v1) -> Result<()> {
    let copy = api
        .duckdb_vector_copy_sel
        .context("DuckDB's C API is incomplete")?;
    // SAFETY: the two types differ only in that ours allows unwinding.
    COPY_ROWS
        .get_or_init(|| unsafe { std::mem::transmute::<*const (), CopyRows>(copy as *const ()) });
    Ok(())
}

pub struct Vector {
    handle: Handle<sys::_duckdb_vector>,
    rows: usize,
}

impl Vector {
    /// # Safety
    /// `data_type` is alive.
    unsafe fn new(data_type: sys::duckdb_logical_type, rows: usize) -> Result<Self> {
        // SAFETY: the caller's obligation; the vector is null or ours.
        let handle = unsafe {
            let raw = sys::duckdb_create_vector(data_type, rows.max(1) as u64);
            Handle::new(raw, sys::duckdb_destroy_vector)?
        };
        Ok(Self { handle, rows })
    }

    /// A copy of `array`, which must hold `rows` values of `data_type`.
    pub fn from_array(array: &dyn Array, data_type: &Type, rows: usize) -> Result<Self> {
        ensure!(
            array.len() == rows && Type::from_arrow(array.data_type())? == *data_type,
            "a bug in the wasm_udf extension: {} values of {} for {rows} of {data_type}",
            array.len(),
            array.data_type(),
        );
        // SAFETY: the vector is new, and has the array's type and length.
        unsafe {
            let vector = Self::new(LogicalType::new(data_type)?.raw(), rows)?;
            write::write(vector.handle.raw(), array, None)?;
            Ok(vector)
        }
    }

    /// Makes `target` share these values.
    ///
    /// # Safety
    /// `target` is an output vector of the same type.
    pub unsafe fn hand_over(self, target: sys::duckdb_vector) {
        // SAFETY: the caller's obligation. The buffers are counted, so they outlive `self`.
        unsafe { sys::duckdb_vector_reference_vector(target, self.handle.raw()) }
    }

    /// Copies these values into `target`, from row `start` on.
    ///
    /// # Safety
    /// `target` has the same type and room for them. This may throw, so every frame between here
    /// and DuckDB must allow unwinding and none may catch it.
    pub unsafe fn copy_into(self, target: sys::duckdb_vector, start: u64) {
        let rows = self.rows as u64;
        // SAFETY: the selection has `rows` entries; the rest is the caller's obligation.
        unsafe {
            let selection = Selection(sys::duckdb_create_selection_vector(rows));
            let entries = sys::duckdb_selection_vector_get_data_ptr(selection.0);
            for row in 0..self.rows {
                entries.add(row).write(row as u32);
            }
            COPY_ROWS.wait()(self.handle.raw(), target, selection.0, rows, 0, start);
        }
    }
}

struct Selection(sys::duckdb_selection_vector);

impl Drop for Selection {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { sys::duckdb_destroy_selection_vector(self.0) }
    }
}

/// The Arrow type as which values of a DuckDB type arrive.
pub fn arrow_type(data_type: &LogicalType) -> Result<DataType> {
    // SAFETY: the type is alive, and no row is read.
    let empty = unsafe { read::column(Vector::new(data_type.raw(), 0)?.handle.raw(), 0) };
    Ok(empty?.data_type().clone())
}

/// A value as an array of one.
///
/// # Safety
/// The caller owns `value`.
pub unsafe fn take_value(value: sys::duckdb_value) -> Result<ArrayRef> {
    // SAFETY: a value owns its type. A constant vector's first row reads as a flat one's does.
    unsafe {
        let value = Handle::new(value, sys::duckdb_destroy_value)?;
        let vector = Vector::new(sys::duckdb_get_value_type(value.raw()), 1)?;
        sys::duckdb_vector_reference_value(vector.handle.raw(), value.raw());
        read::column(vector.handle.raw(), 1)
    }
}
