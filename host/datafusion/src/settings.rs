//! What all the plugin functions of a session share.

use std::{
    fmt,
    sync::{Arc, Weak},
    time::SystemTime,
};

use parking_lot::Mutex;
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
        self.0.lock().files = files;
        self.next_epoch();
    }

    pub fn set_null_on_error(&self, null_on_error: bool) {
        self.0.lock().null_on_error = null_on_error;
    }

    /// What planning learnt from a guest holds only while this number stays the same.
    pub fn epoch(&self) -> u64 {
        self.0.lock().epoch
    }

    pub fn next_epoch(&self) {
        self.0.lock().epoch += 1;
    }

    pub fn begin(&self, start: SystemTime) -> Arc<Execution> {
        let cancel = CancelToken::new();
        let execution = Arc::new(Execution { cancel, start });
        let executions = &mut self.0.lock().executions;
        executions.retain(|execution| execution.strong_count() > 0);
        executions.push(Arc::downgrade(&execution));
        execution
    }

    pub fn cancel(&self) {
        for execution in self.0.lock().executions.iter().filter_map(Weak::upgrade) {
            execution.cancel.cancel();
        }
    }

    /// The runtime's view of `execution`, for a function registered with `options`.
    pub fn query(&self, options: &Options, execution: &Execution) -> Query {
        let values = self.0.lock();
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
