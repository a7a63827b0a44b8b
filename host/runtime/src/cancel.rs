use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

/// Stops a query's calls from any thread, within about 10 ms, even in an endless loop.
///
/// ```
/// use wasm_udf_host::arrow_schema::DataType;
/// use wasm_udf_host::{Argument, CancelToken, ErrorKind, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("grace");
/// let grace = Runtime::new().load_file(path)?.function("grace")?;
/// let cancel = CancelToken::new();
/// let query = Query::new().with_cancel(cancel.clone());
/// cancel.cancel();
/// let refused = grace.bind_scalar(&[Argument::Column(DataType::Int32)], &query);
/// assert_eq!(refused.unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct CancelToken(Arc<Shared>);

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    should_cancel: Option<Box<dyn Fn() -> bool + Send + Sync>>,
}

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// A token that also cancels itself once `should_cancel` says so, for an engine that can only be
    /// asked. Each thread that runs or waits for a guest asks about every 10 ms.
    pub fn polling(should_cancel: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            should_cancel: Some(Box::new(should_cancel)),
            ..Shared::default()
        }))
    }

    /// Makes running and later calls fail with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether this token or a clone of it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "the query was cancelled"));
        }
        Ok(())
    }

    pub(crate) fn poll(&self) -> Result<()> {
        if self
            .0
            .should_cancel
            .as_ref()
            .is_some_and(|should_cancel| should_cancel())
        {
            self.cancel();
        }
        self.check()
    }
}

impl fmt::Debug for CancelToken {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("CancelToken")
            .field("cancelled", &self.is_cancelled())
            .finish()
    }
}
