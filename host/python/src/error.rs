//! The runtime's errors as the exceptions of `wasm_udf._errors`.

use arrow_schema::ArrowError;
use pyo3::prelude::*;
use wasm_udf_host::{Error, ErrorKind};

/// An error that can be made without the GIL.
pub(crate) enum Failure {
    Runtime(Error),
    Arguments(String),
    Conversion(String),
    Python(PyErr),
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// Turns the row in a piece of the input into the caller's row.
    pub(crate) fn after_rows(self, rows: usize) -> Self {
        match self {
            Self::Runtime(error) => Self::Runtime(error.after_rows(rows)),
            other => other,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Runtime(error)
    }
}

impl From<ArrowError> for Failure {
    fn from(error: ArrowError) -> Self {
        Self::Conversion(error.to_string())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Python::attach(|py| {
            let exception = match failure {
                Failure::Runtime(error) => from_runtime(py, &error),
                Failure::Arguments(message) => exception(py, "ArgumentError", message),
                Failure::Conversion(message) => exception(py, "ConversionError", message),
                Failure::Python(error) => Err(error),
            };
            exception.map_or_else(|error| error, PyErr::from_value)
        })
    }
}

fn exception<'py>(py: Python<'py>, class: &str, message: String) -> PyResult<Bound<'py, PyAny>> {
    py.import("wasm_udf._errors")?
        .call_method1(class, (message,))
}

fn from_runtime<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let class = match error.kind() {
        ErrorKind::InvalidPlugin => "InvalidPluginError",
        ErrorKind::UnknownFunction => "UnknownFunctionError",
        ErrorKind::NameClash => "NameClashError",
        ErrorKind::Arguments => "ArgumentError",
        ErrorKind::Conversion => "ConversionError",
        ErrorKind::SideFile => "SideFileError",
        ErrorKind::Setting => "SettingError",
        ErrorKind::Function => "FunctionError",
        ErrorKind::Panic => "PanicError",
        ErrorKind::Trap => "TrapError",
        ErrorKind::InvalidOutput => "InvalidOutputError",
        ErrorKind::Timeout { .. } => "TimeLimitError",
        ErrorKind::Memory { .. } => "MemoryLimitError",
        ErrorKind::TooLarge { .. } => "SizeLimitError",
        _ => "Error",
    };
    let exception = exception(py, class, error.to_string())?;
    exception.setattr("plugin", error.plugin())?;
    exception.setattr("function", error.function())?;
    exception.setattr("row", error.row())?;
    match error.kind() {
        ErrorKind::Timeout { limit, .. } => exception.setattr("limit", limit.as_secs_f64())?,
        ErrorKind::Memory { limit, .. } | ErrorKind::TooLarge { limit, .. } => {
            exception.setattr("limit", limit)?;
        }
        _ => {}
    }
    Ok(exception)
}
