use std::fmt;
use std::time::Duration;

use arrow_schema::ArrowError;
use bytesize::ByteSize;

use crate::text::{clipped, printable};

const MAX_MESSAGE_BYTES: usize = 4096;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where. Its text is complete and safe to show on a terminal.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int64Array};
/// use wasm_udf_host::{Argument, ErrorKind, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("grace");
/// let grace = Runtime::new().load_file(path)?.function("grace")?;
/// let marks: ArrayRef = Arc::new(Int64Array::from(vec![31, 1 << 40]));
/// let bound = grace.bind_scalar(&[Argument::Column(marks.data_type().clone())], &Query::new())?;
/// let error = bound.evaluate(&[marks], 2).unwrap_err();
/// assert_eq!((error.kind(), error.function(), error.row()), (ErrorKind::Conversion, Some("grace"), Some(1)));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    plugin: Option<String>,
    function: Option<String>,
    row: Option<usize>,
    row_values: Option<String>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file cannot be read, is no plugin, breaks the contract or is not the pinned one.
    InvalidPlugin,
    /// The plugin has no function of that name.
    UnknownFunction,
    /// A name is taken already.
    NameClash,
    /// The arguments suit no overload.
    Arguments,
    /// A value does not fit its parameter's type.
    Conversion,
    /// A side file is missing, unreadable or not allowed.
    SideFile,
    /// A setting's name or value is wrong.
    Setting,
    /// The function returned an error.
    Function,
    /// The function panicked.
    Panic,
    /// The guest did something that WebAssembly or the sandbox forbids.
    Trap,
    /// The guest returned something that breaks the contract.
    InvalidOutput,
    /// The query's [`CancelToken`](crate::CancelToken) was cancelled.
    Cancelled,
    /// One call into the guest ran too long.
    Timeout {
        /// The time allowed.
        limit: Duration,
    },
    /// One instance, or all of them together, wanted too much memory.
    Memory {
        /// The bytes allowed.
        limit: u64,
        /// The bytes that would have been in use.
        requested: u64,
    },
    /// A file, value or result is too large.
    TooLarge {
        /// The bytes allowed.
        limit: u64,
    },
}

impl Error {
    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the plugin at fault, or its path if it did not load.
    pub fn plugin(&self) -> Option<&str> {
        self.0.plugin.as_deref()
    }

    /// The name of the function at fault.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The row at fault, from 0, in the arrays given to the call that failed.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// Counts the row from `rows` earlier, for a caller that passed only part of its input.
    pub fn after_rows(self, rows: usize) -> Self {
        self.map_row(|row| Some(row + rows))
    }

    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self(Box::new(Details {
            kind,
            message: printable(&clipped(message.as_ref(), MAX_MESSAGE_BYTES)).into_owned(),
            plugin: None,
            function: None,
            row: None,
            row_values: None,
        }))
    }

    pub(crate) fn invalid_plugin(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::InvalidPlugin, message)
    }

    pub(crate) fn arguments(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Arguments, message)
    }

    pub(crate) fn invalid_output(fault: impl fmt::Display) -> Self {
        let message = format!("the plugin returned invalid output: {fault}");
        Self::new(ErrorKind::InvalidOutput, message)
    }

    pub(crate) fn too_large(what: impl fmt::Display, limit: u64, setting: &str) -> Self {
        let message = format!(
            "{what} is larger than the limit of {}; raise the `{setting}` setting to allow it",
            ByteSize(limit)
        );
        Self::new(ErrorKind::TooLarge { limit }, message)
    }

    /// Arrow refused to reshape arrays, in practice because their offsets would overflow.
    pub(crate) fn reshaping(error: ArrowError) -> Self {
        let limit = i32::MAX as u64;
        let message =
            format!("the values do not fit one Arrow array; use smaller batches: {error}");
        Self::new(ErrorKind::TooLarge { limit }, message)
    }

    pub(crate) fn in_plugin(mut self, plugin: &str) -> Self {
        self.0.plugin = Some(printable(plugin).into_owned());
        self
    }

    pub(crate) fn in_unnamed_plugin(mut self) -> Self {
        self.0.message.insert_str(0, "cannot load the plugin: ");
        self
    }

    pub(crate) fn in_argument(mut self, name: &str) -> Self {
        self.0
            .message
            .insert_str(0, &format!("argument `{name}`: "));
        self
    }

    pub(crate) fn in_function(mut self, plugin: &str, function: &str) -> Self {
        self.0.function = Some(function.to_owned());
        self.in_plugin(plugin)
    }

    pub(crate) fn at_row(mut self, row: Option<usize>) -> Self {
        self.0.row = row;
        self
    }

    /// Renumbers the row for the caller, dropping one that a guest made up.
    pub(crate) fn map_row(self, renumber: impl FnOnce(usize) -> Option<usize>) -> Self {
        let row = self.0.row.and_then(renumber);
        self.at_row(row)
    }

    pub(crate) fn with_row_values(mut self, values: &str) -> Self {
        self.0.row_values = Some(printable(values).into_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.plugin(), self.function()) {
            (Some(plugin), Some(function)) => write!(out, "{plugin}.{function}: ")?,
            (Some(plugin), None) => write!(out, "{plugin}: ")?,
            _ => {}
        }
        out.write_str(&self.0.message)?;
        match (self.0.row, &self.0.row_values) {
            (Some(row), Some(values)) => write!(out, " (row {} of its batch: {values})", row + 1),
            (Some(row), None) => write!(out, " (row {} of its batch)", row + 1),
            (None, _) => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
