use std::cell::Cell;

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

thread_local! {
    /// For the panic hook. It is a plain variable in wasm, so in a loop that cannot panic the
    /// optimiser drops the stores. An atomic would stop the loop from being vectorised.
    static ROW: Cell<u32> = const { Cell::new(NO_ROW) };
}

#[inline(always)]
pub(super) fn enter_row(row: usize) {
    ROW.with(|current| current.set(row as u32));
}

#[inline(always)]
pub(super) fn leave_rows() {
    enter_row(NO_ROW as usize);
}

pub(crate) fn current_row() -> Option<u32> {
    Some(ROW.get()).filter(|&row| row != NO_ROW)
}
