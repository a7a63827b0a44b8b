use std::time::SystemTime;

use crate::{CancelToken, SideFiles};

/// The settings of one query, for binding its functions.
///
/// ```
/// use wasm_udf_host::{CancelToken, Query, SideFiles};
///
/// let mut files = SideFiles::new();
/// files.add("terms.txt", b"darn\n".to_vec());
/// let cancel = CancelToken::new();
/// let query = Query::new().with_files(files).with_cancel(cancel.clone());
/// ```
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) files: SideFiles,
    pub(crate) null_on_error: bool,
    pub(crate) cancel: CancelToken,
    pub(crate) start: SystemTime,
    pub(crate) text_layout: TextLayout,
}

impl Default for Query {
    fn default() -> Self {
        Self::new()
    }
}

impl Query {
    /// A query that starts now, has no side files, and fails on the first error.
    pub fn new() -> Self {
        Self {
            files: SideFiles::new(),
            null_on_error: false,
            cancel: CancelToken::new(),
            start: SystemTime::now(),
            text_layout: TextLayout::default(),
        }
    }

    /// The side files that its functions may ask for.
    pub fn with_files(self, files: SideFiles) -> Self {
        Self { files, ..self }
    }

    /// Whether a row's error, or a value that does not convert, gives NULL for that row instead of
    /// failing. Panics and limits still fail.
    pub fn with_null_on_error(self, null_on_error: bool) -> Self {
        Self {
            null_on_error,
            ..self
        }
    }

    /// The token that stops it.
    pub fn with_cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// The time that its functions see as now.
    pub fn with_start(self, start: SystemTime) -> Self {
        Self { start, ..self }
    }

    /// The Arrow layout of its text and binary results.
    pub fn with_text_layout(self, text_layout: TextLayout) -> Self {
        Self {
            text_layout,
            ..self
        }
    }
}

/// The Arrow layout of a text or binary result. Inside lists, maps and structs it is always `Offsets`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextLayout {
    /// `Utf8` and `Binary`.
    #[default]
    Offsets,
    /// `Utf8View` and `BinaryView`. A result that is part of an argument then needs no copy.
    Views,
}
