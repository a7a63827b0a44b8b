//! Functions that give one value for each row.

use super::batch::{Batch, Row};
use super::call::Instance;
use super::failure::{Failure, enter_row, leave_rows};
use crate::Result;
use crate::builder::{Builder, Origin};
use crate::node::Node;

pub fn scalar<S: 'static>(
    mut state: S,
    evaluate: impl Fn(&mut S, &Batch) -> Result<Vec<Node>, Failure> + 'static,
) -> Instance {
    Instance::Scalar(Box::new(move |batch| evaluate(&mut state, batch)))
}

/// Runs `each` over the batch. It writes one row, or fails.
#[inline(always)]
pub fn rows<B: Builder>(
    batch: &Batch,
    each: impl FnMut(Row, &mut B) -> Result<()>,
) -> Result<Vec<Node>, Failure> {
    // SAFETY: the builder is finished or dropped while the batch is still borrowed.
    let out = unsafe { batch.result_builder(batch.rows) };
    // SAFETY: the builder is empty, and was made for this many rows.
    unsafe { fill(out, batch.rows, batch.site.null_on_error, each) }
}

/// # Safety
/// `out` is empty and was made for `rows` rows.
#[inline(always)]
pub(super) unsafe fn fill<B: Builder>(
    mut out: B,
    rows: usize,
    null_on_error: bool,
    mut each: impl FnMut(Row, &mut B) -> Result<()>,
) -> Result<Vec<Node>, Failure> {
    for row in 0..rows {
        enter_row(row);
        // SAFETY: each turn adds one row.
        unsafe { out.assume_room() };
        if let Err(error) = each(Row(row), &mut out) {
            if !null_on_error {
                leave_rows();
                return Err(Failure::at(row, error));
            }
            out.truncate(row);
            out.push_null();
        }
        if out.is_full() {
            break;
        }
    }
    leave_rows();
    Ok(out.finish_result(Origin::OwnRow))
}
