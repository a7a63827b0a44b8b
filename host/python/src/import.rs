//! Reading an object's data by the Arrow PyCapsule interface.

use std::ffi::{CStr, c_int, c_void};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{ArrayRef, make_array};
use arrow_schema::DataType;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{Failure, Result};

pub(crate) fn chunks(source: &Bound<'_, PyAny>) -> Result<(DataType, Vec<ArrayRef>)> {
    let py = source.py();
    if let Some(export) = source.getattr_opt(intern!(py, "__arrow_c_array__"))? {
        let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
        let schema = schema.pointer_checked(Some(c"arrow_schema"))?;
        let array = array.pointer_checked(Some(c"arrow_array"))?;
        // SAFETY: capsules of these names hold these structs, and both live until this returns.
        // `from_raw` leaves a released array behind, so its capsule does not free it again.
        let array = unsafe {
            let array = FFI_ArrowArray::from_raw(array.cast().as_ptr());
            imported(array, schema.cast().as_ref())?
        };
        return Ok((array.data_type().clone(), vec![array]));
    }
    let capsule = source.call_method0(intern!(py, "__arrow_c_stream__"))?;
    let capsule = capsule.cast_into::<PyCapsule>().map_err(PyErr::from)?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: as above.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) };
    // A stream may compute its chunks on threads that need the GIL.
    py.detach(|| read(stream))
}

fn read(mut stream: FFI_ArrowArrayStream) -> Result<(DataType, Vec<ArrayRef>)> {
    let (Some(get_schema), Some(get_next), Some(_)) =
        (stream.get_schema(), stream.get_next(), stream.release())
    else {
        return Err(Failure::Arguments(
            "the stream has been read already".into(),
        ));
    };
    let (mut schema, mut chunks) = (FFI_ArrowSchema::empty(), Vec::new());
    // SAFETY: the stream is live, and its callbacks fill structs that match each other.
    unsafe {
        check(get_schema(&mut stream, &mut schema), &mut stream)?;
        loop {
            let mut array = FFI_ArrowArray::empty();
            check(get_next(&mut stream, &mut array), &mut stream)?;
            if array.is_released() {
                return Ok((DataType::try_from(&schema)?, chunks));
            }
            chunks.push(imported(array, &schema)?);
        }
    }
}

/// # Safety
///
/// `code` is what a callback of the live `stream` has just returned.
unsafe fn check(code: c_int, stream: &mut FFI_ArrowArrayStream) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: the callback gives null, or a C string that lasts until the stream's next use.
    let cause = stream.get_last_error().and_then(|last_error| unsafe {
        last_error(stream)
            .as_ref()
            .map(|text| CStr::from_ptr(text).to_string_lossy())
    });
    let cause = cause.unwrap_or_default();
    Err(Failure::Arguments(format!(
        "reading an argument failed with code {code}: {cause}"
    )))
}

/// # Safety
///
/// `array` keeps to the C data interface, and `schema` describes it.
unsafe fn imported(mut array: FFI_ArrowArray, schema: &FFI_ArrowSchema) -> Result<ArrayRef> {
    // SAFETY: the caller's promise.
    let data = unsafe {
        forget_null_buffers((&raw mut array).cast(), schema);
        from_ffi_and_data_type(array, DataType::try_from(schema)?)?
    };
    Ok(make_array(data))
}

/// The start of the interface's `ArrowArray`, whose fields the `arrow` crates keep private.
#[repr(C)]
struct ArrayHead {
    length_nulls_and_offset: [i64; 3],
    n_buffers: i64,
    n_children: i64,
    buffers: *const c_void,
    children: *const *mut ArrayHead,
}

/// Polars gives an array of the Null type one buffer, which the `arrow` crates refuse.
///
/// # Safety
///
/// As for [`imported`].
unsafe fn forget_null_buffers(array: *mut ArrayHead, schema: &FFI_ArrowSchema) {
    // SAFETY: the array is ours now, and has a child for each of the schema's.
    unsafe {
        if schema.format() == "n" {
            (*array).n_buffers = 0;
        }
        for (index, child) in schema.children().enumerate() {
            forget_null_buffers(*(*array).children.add(index), child);
        }
    }
}
