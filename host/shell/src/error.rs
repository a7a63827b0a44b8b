use std::fmt::Display;
use std::io;
use std::path::Path;

use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::parser::ParserError;
use wasm_udf_host::printable;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a statement failed. It displays as the whole message, safe for a terminal.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The statement does not parse.
    Syntax,
    /// Hive has the feature and the shell does not.
    Unsupported,
    /// A query names a column that is not there.
    UnknownColumn,
    /// A query calls a function that is not there.
    UnknownFunction,
    /// The statement parses but cannot be planned or carried out.
    Statement,
    /// A value does not suit its column or its file.
    Data,
    /// A file or the warehouse cannot be read or written.
    Storage,
    /// A plugin did not load, or its function failed.
    Plugin(wasm_udf_host::ErrorKind),
    /// [`Session::cancel`](crate::Session::cancel) stopped the statement.
    Cancelled,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether [`Session::cancel`](crate::Session::cancel) stopped the statement.
    pub fn is_cancelled(&self) -> bool {
        self.kind == ErrorKind::Cancelled
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = printable(&message.to_string()).into_owned();
        Self { kind, message }
    }

    pub(crate) fn syntax(message: impl Display) -> Self {
        Self::new(ErrorKind::Syntax, format_args!("syntax error: {message}"))
    }

    pub(crate) fn unsupported(feature: impl Display, way_out: &str) -> Self {
        let message = format_args!("{feature} is not supported; {way_out}");
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn statement(message: impl Display) -> Self {
        Self::new(ErrorKind::Statement, message)
    }

    pub(crate) fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn storage(message: impl Display) -> Self {
        Self::new(ErrorKind::Storage, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the statement was cancelled")
    }

    /// Puts `context` and a colon before the message.
    pub(crate) fn within(self, context: impl Display) -> Self {
        Self::new(self.kind, format_args!("{context}: {}", self.message))
    }
}

/// Names the file in an error from reading or writing it.
pub(crate) trait FileContext<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> FileContext<T> for Result<T, E> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|e| Error::storage(format_args!("cannot {action} {}: {e}", path.display())))
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl From<wasm_udf_host::Error> for Error {
    fn from(error: wasm_udf_host::Error) -> Self {
        match error.kind() {
            wasm_udf_host::ErrorKind::Cancelled => Self::cancelled(),
            kind => Self::new(ErrorKind::Plugin(kind), error),
        }
    }
}

impl From<ParserError> for Error {
    fn from(error: ParserError) -> Self {
        match error {
            ParserError::TokenizerError(text) | ParserError::ParserError(text) => {
                Self::syntax(text)
            }
            ParserError::RecursionLimitExceeded => Self::syntax("the statement nests too deeply"),
        }
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Self::data(error)
    }
}

/// Keeps the cause and drops the layers that DataFusion put around it.
impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        if let Some(cause) = wasm_udf_datafusion::runtime_error(&error) {
            return cause.clone().into();
        }
        match error.find_root() {
            DataFusionError::External(cause) => match cause.downcast_ref::<Self>() {
                Some(ours) => ours.clone(),
                None => Self::statement(cause),
            },
            DataFusionError::SQL(cause, _) => cause.as_ref().clone().into(),
            root @ DataFusionError::NotImplemented(_) => Self::new(ErrorKind::Unsupported, root),
            root @ DataFusionError::ResourcesExhausted(_) => Self::statement(format_args!(
                "{root}\nAllow more with SET datafusion.runtime.memory_limit = '16G'"
            )),
            root => Self::statement(root.message()),
        }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        Self::External(Box::new(error))
    }
}
