//! What all the plugin functions of a session share.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::SystemTime,
};

use wasm_udf_host::{CancelToken, Query, SideFiles, TextLayout};

use crate::Options;

#[derive(Default)]
pub(crate) struct Settings(Mutex<Values>);

#[derive(Default)]
struct Values {
    files: SideFiles,
    null_on_error: bool,
    executions: Vec<Weak<Execution>>,
    epoch: u64,
}

impl Settings {
    pub fn set_files(&self, files: SideFiles) {
        lock(&self.0).files = files;
        self.next_epoch();
    }

    pub fn set_null_on_error(&self, null_on_error: bool) {
        lock(&self.0).null_on_error = null_on_error;
    }

    /// What planning learnt from a guest holds only while this number stays the same.
    pub fn epoch(&self) -> u64 {
        lock(&self.0).epoch
    }

    pub fn next_epoch(&self) {
        lock(&self.0).epoch += 1;
    }

    pub fn begin(&self, start: SystemTime) -> Arc<Execution> {
        let cancel = CancelToken::new();
        let execution = Arc::new(Execution { cancel, start });
        let executions = &mut lock(&self.0).executions;
        executions.retain(|execution| execution.strong_count() > 0);
        executions.push(Arc::downgrade(&execution));
        execution
    }

    pub fn cancel(&self) {
        for execution in lock(&self.0).executions.iter().filter_map(Weak::upgrade) {
            execution.cancel.cancel();
        }
    }

    /// The runtime's view of `execution`, for a function registered with `options`.
    pub fn query(&self, options: &Options, execution: &Execution) -> Query {
        let values = lock(&self.0);
        Query::new()
            .with_files(options.files.or(&values.files))
            .with_null_on_error(options.null_on_error || values.null_on_error)
            .with_cancel(execution.cancel.clone())
            .with_start(execution.start)
            .with_text_layout(TextLayout::Views)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

/// One run of one query. Dropping it stops the guests that still work for it.
#[derive(Debug)]
pub(crate) struct Execution {
    cancel: CancelToken,
    start: SystemTime,
}

impl Drop for Execution {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// No update under these locks can stop halfway, so a poisoned one is still sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
