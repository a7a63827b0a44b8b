//! Columns, which cross to and from Python by the Arrow PyCapsule interface.

use arrow_array::ffi::to_ffi;
use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_schema::DataType;
use arrow_select::concat::concat;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{Failure, Result};
use crate::{import, to_python};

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
        let (data_type, chunks) = import::chunks(source)?;
        let mut column = Self::from_chunks(&data_type, chunks);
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
