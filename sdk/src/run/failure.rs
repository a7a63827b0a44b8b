use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Error;

/// Why a call failed, and at which of its rows or slots.
pub struct Failure {
    pub(crate) error: Error,
    pub(crate) row: Option<u32>,
}

impl Failure {
    #[inline]
    pub(crate) fn at(row: usize, error: Error) -> Self {
        Self {
            error,
            row: Some(row as u32),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, row: None }
    }
}

const NO_ROW: u32 = u32::MAX;

/// For the panic hook. Without threads an atomic is a plain variable, so in a loop that cannot
/// panic the optimiser drops the stores.
static ROW: AtomicU32 = AtomicU32::new(NO_ROW);

#[inline(always)]
pub(super) fn enter_row(row: usize) {
    ROW.store(row as u32, Relaxed);
}

#[inline(always)]
pub(super) fn leave_rows() {
    ROW.store(NO_ROW, Relaxed);
}

pub(crate) fn current_row() -> Option<u32> {
    Some(ROW.load(Relaxed)).filter(|&row| row != NO_ROW)
}
