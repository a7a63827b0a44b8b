use super::nulls::Nulls;
use super::{Builder, Capacity};
use crate::node::{Node, Stored};
use crate::{TimeUnit, Type, buffer};

pub struct FixedBuilder<T> {
    values: Vec<T>,
    nulls: Nulls,
    /// What a column of times counts.
    pub(crate) unit: TimeUnit,
}

impl<T> FixedBuilder<T> {
    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        buffer::push(&mut self.values, value);
    }
}

impl<T: Stored> Builder for FixedBuilder<T> {
    const FIXED: bool = true;

    #[inline(always)]
    fn new(data_type: &'static Type, capacity: Capacity) -> Self {
        Self {
            values: Vec::with_capacity(capacity.rows),
            nulls: Nulls::default(),
            unit: data_type.unit().unwrap_or(TimeUnit::Micro),
        }
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn size(&self) -> usize {
        size_of_val(self.values.as_slice())
    }

    #[inline(always)]
    fn push_null(&mut self) {
        self.nulls.set(self.rows());
        self.push(T::default());
    }

    #[inline(always)]
    fn truncate(&mut self, rows: usize) {
        self.values.truncate(rows);
        self.nulls.truncate(rows);
    }

    #[inline(always)]
    fn finish(self, nodes: &mut Vec<Node>) {
        nodes.push(
            self.nulls
                .into_node(self.values.len(), T::into_values(self.values)),
        );
    }

    #[inline(always)]
    unsafe fn assume_room(&self) {
        // SAFETY: the caller's promise.
        unsafe { std::hint::assert_unchecked(self.values.capacity() != self.values.len()) }
    }
}
