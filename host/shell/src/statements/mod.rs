//! What each of Hive's statements does.

mod describe;
mod functions;
mod insert;
mod paths;
mod tables;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use functions::Functions;
pub use paths::list_directories;

/// No update under a session's locks can stop halfway, so a poisoned one is still sound.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
