//! Result columns under construction.

mod bytes;
mod dynamic;
mod fixed;
mod nested;
mod nulls;
mod slices;

pub use bytes::BytesBuilder;
pub use dynamic::DynamicBuilder;
pub use fixed::FixedBuilder;
pub use nested::{Children, ListBuilder, MapBuilder, StructBuilder};
pub use slices::SliceBuilder;

use crate::Type;
use crate::node::Node;
use crate::run::Batch;

/// A call stops early once its output is this large, and the host asks for the rest.
pub(crate) const ENOUGH_BYTES: usize = 4 << 20;

/// How much to allocate at first.
#[derive(Clone, Copy, Default)]
pub struct Capacity {
    pub rows: usize,
    /// A guess at the length of all text or binary values together.
    pub bytes: usize,
}

/// Which input row each value of a result may borrow from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    OwnRow,
    Parents(&'a [u32]),
    Anywhere,
}

pub trait Builder: Sized {
    /// Whether each row takes the same few bytes, so that the size need not be watched.
    const FIXED: bool = false;

    fn new(data_type: &'static Type, capacity: Capacity) -> Self;

    fn rows(&self) -> usize;

    /// Roughly the bytes that the finished column stands for.
    fn size(&self) -> usize;

    fn push_null(&mut self);

    /// Drops rows after the first `rows`, and whatever a failed row left behind.
    fn truncate(&mut self, rows: usize);

    fn finish(self, nodes: &mut Vec<Node>);

    /// Lets the optimiser drop the capacity check from the next push.
    ///
    /// # Safety
    /// There are fewer rows than the builder was made for.
    #[inline(always)]
    unsafe fn assume_room(&self) {}

    /// Allows values that are parts of `batch`'s columns to be kept as positions.
    ///
    /// # Safety
    /// `batch` stays alive and unchanged until `finish_result`, which must be the way to finish.
    #[inline(always)]
    unsafe fn borrow_from(&mut self, _batch: &Batch) {}

    /// Finishes the root of a result.
    #[inline(always)]
    fn finish_result(self, _origin: Origin<'_>) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(1);
        self.finish(&mut nodes);
        nodes
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        !Self::FIXED && self.size() >= ENOUGH_BYTES
    }
}
