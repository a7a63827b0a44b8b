//! A table function's rows, read a batch at a time.

use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, StructArray};
use arrow_schema::DataType;
use pyo3::prelude::*;
use wasm_udf_host::{Table, TableRows};

use crate::column::Column;
use crate::error::Result;
use crate::interrupt;

const BATCH_ROWS: usize = 1024;

/// An iterator of columns.
#[pyclass(frozen, module = "wasm_udf._native")]
pub(crate) struct Rows {
    rows: Mutex<TableRows>,
    row_type: DataType,
}

impl Rows {
    pub(crate) fn start(table: &Table, arguments: &[ArrayRef]) -> Result<Self> {
        Ok(Self {
            rows: table.evaluate(arguments, 1)?.into(),
            row_type: table.result_type().clone(),
        })
    }
}

#[pymethods]
impl Rows {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> Result<Option<Column>> {
        interrupt::run(py, || {
            let mut rows = self.rows.lock().expect("no earlier read panicked");
            let Some(mut batch) = rows.next(BATCH_ROWS)? else {
                return Ok(None);
            };
            let values: ArrayRef = match &self.row_type {
                DataType::Struct(members) => {
                    Arc::new(StructArray::try_new(members.clone(), batch.columns, None)?)
                }
                _ => batch.columns.swap_remove(0),
            };
            Ok(Some(values.into()))
        })
    }
}
