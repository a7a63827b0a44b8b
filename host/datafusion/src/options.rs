//! What can be chosen for one registration.

use wasm_udf_host::SideFiles;

/// How a plugin or a single function is registered.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) prefix: Option<String>,
    pub(crate) null_on_error: bool,
    pub(crate) files: SideFiles,
}

impl Options {
    /// No prefix and no side files; a row's error fails the query.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts `prefix` before each of a plugin's names: `t` and `t_` both give `t_strip`.
    pub fn with_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = Some(prefix.into());
        self
    }

    /// Gives NULL for a row on which a function returns an error. A panic or a broken limit still
    /// fails the query.
    pub fn with_null_on_error(mut self, null_on_error: bool) -> Self {
        self.null_on_error = null_on_error;
        self
    }

    /// Side files for these functions alone, searched before the session's.
    pub fn with_files(mut self, files: SideFiles) -> Self {
        self.files = files;
        self
    }
}
