//! Running without the GIL, while Ctrl-C still works.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::error::Result;

/// Each check takes the GIL, which a busy Python thread is slow to give up.
const CHECK_EVERY: Duration = Duration::from_millis(50);

thread_local! {
    /// Set only on a Python thread that is inside [`run`].
    static NEXT_CHECK: Cell<Option<Instant>> = const { Cell::new(None) };
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Runs Python's signal handlers now and then during [`run`], and tells whether one raised.
pub(crate) fn is_requested() -> bool {
    if NEXT_CHECK.get().is_none_or(|due| Instant::now() < due) {
        return false;
    }
    let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
    let is_interrupted = raised.is_some();
    NEXT_CHECK.set((!is_interrupted).then(|| Instant::now() + CHECK_EVERY));
    RAISED.set(raised);
    is_interrupted
}

/// Releases the GIL for `work`. A signal handler's exception takes the place of its result.
pub(crate) fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    NEXT_CHECK.set(Some(Instant::now() + CHECK_EVERY));
    let result = py.detach(work);
    NEXT_CHECK.set(None);
    RAISED.take().map_or(result, |raised| Err(raised.into()))
}
