//! Columns, which cross to and from Python by the Arrow PyCapsule interface.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi, to_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{Array, ArrayReader, ArrayRef, make_array, new_empty_array};
use arrow_schema::DataType;
use arrow_select::concat::concat;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{Failure, Result};
use crate::to_python;

type Capsule<'py> = Bound<'py, PyCapsule>;

/// Arrow data, which any library that reads `__arrow_c_array__` accepts.
#[pyclass(frozen, from_py_object, module = "wasm_udf._native")]
#[derive(Clone)]
pub(crate) struct Column {
    /// At least one, so that there is always a type. None is empty unless all are.
    chunks: Vec<ArrayRef>,
    /// One value that the function may take as a constant.
    pub(crate) is_constant: bool,
}

impl Column {
    pub(crate) fn from_chunks(data_type: &DataType, mut chunks: Vec<ArrayRef>) -> Self {
        chunks.retain(|chunk| !chunk.is_empty());
        if chunks.is_empty() {
            chunks.push(new_empty_array(data_type));
        }
        Self {
            chunks,
            is_constant: false,
        }
    }

    pub(crate) fn data_type(&self) -> &DataType {
        self.chunks[0].data_type()
    }

    pub(crate) fn arrays(&self) -> &[ArrayRef] {
        &self.chunks
    }

    pub(crate) fn joined(&self) -> Result<ArrayRef> {
        let chunks: Vec<&dyn Array> = self.chunks.iter().map(AsRef::as_ref).collect();
        Ok(concat(&chunks)?)
    }
}

impl From<ArrayRef> for Column {
    fn from(array: ArrayRef) -> Self {
        Self {
            chunks: vec![array],
            is_constant: false,
        }
    }
}

#[pymethods]
impl Column {
    #[new]
    #[pyo3(signature = (source, *, constant = false))]
    fn import(source: &Bound<'_, PyAny>, constant: bool) -> Result<Self> {
        let py = source.py();
        let mut column = match source.getattr_opt(intern!(py, "__arrow_c_array__"))? {
            Some(export) => {
                let (schema, array) = export.call0()?.extract::<(Capsule, Capsule)>()?;
                import_array(&schema, &array)?
            }
            None => {
                let stream = source.call_method0(intern!(py, "__arrow_c_stream__"))?;
                import_stream(stream.cast().map_err(PyErr::from)?)?
            }
        };
        if constant && column.__len__() != 1 {
            return Err(Failure::Arguments("a constant is one value".into()));
        }
        column.is_constant = constant;
        Ok(column)
    }

    pub(crate) fn __len__(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    fn __repr__(&self) -> String {
        format!("<Column of {} {}>", self.__len__(), self.data_type())
    }

    /// The contiguous parts, each of which exports without a copy.
    fn chunks(&self) -> Vec<Self> {
        self.chunks.iter().cloned().map(Self::from).collect()
    }

    /// The values as plain Python objects.
    fn to_list<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        let mut values = Vec::with_capacity(self.__len__());
        for chunk in &self.chunks {
            values.append(&mut to_python::values(py, chunk)?);
        }
        Ok(values)
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> Result<(Capsule<'py>, Capsule<'py>)> {
        // The interface lets a producer ignore the request.
        drop(requested_schema);
        let (array, schema) = to_ffi(&self.joined()?.to_data())?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }
}

fn import_array(schema: &Capsule<'_>, array: &Capsule<'_>) -> Result<Column> {
    let schema = schema.pointer_checked(Some(c"arrow_schema"))?;
    let array = array.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: capsules of these names hold these structs, and both outlive this call. `from_raw`
    // leaves a released array behind, so the capsule's destructor does not free it again.
    let data = unsafe {
        let array = FFI_ArrowArray::from_raw(array.cast().as_ptr());
        from_ffi(array, schema.cast::<FFI_ArrowSchema>().as_ref())?
    };
    Ok(make_array(data).into())
}

fn import_stream(capsule: &Capsule<'_>) -> Result<Column> {
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: as in `import_array`.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) };
    // A stream may compute its chunks on threads that need the GIL.
    capsule.py().detach(|| {
        let reader = ArrayStreamReader::try_new(stream)?;
        let data_type = reader.field().data_type().clone();
        let chunks = reader.collect::<std::result::Result<_, _>>()?;
        Ok(Column::from_chunks(&data_type, chunks))
    })
}
