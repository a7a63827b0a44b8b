//! A view of one input column, or of a part of one.

use crate::data_type::Type;
use crate::node::{InPlace, Node, Values, wrong_layout};

/// A type and the nodes that hold values of it. More nodes may follow them.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    pub(crate) data_type: &'a Type,
    pub(crate) nodes: &'a [Node],
}

impl<'a> Array<'a> {
    #[inline]
    pub(crate) fn node(self) -> &'a Node {
        &self.nodes[0]
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.node().length as usize
    }

    /// What to `&` a batch's row with to find its value, since one value holds for every row.
    #[inline]
    pub(crate) fn row_mask(self) -> usize {
        if self.len() == 1 { 0 } else { usize::MAX }
    }

    #[inline]
    pub(crate) fn validity(self) -> Option<&'a [u8]> {
        self.node().validity.as_deref()
    }

    #[inline]
    pub(crate) fn is_null(self, row: usize) -> bool {
        self.validity().is_some_and(|bits| !bit(bits, row))
    }

    #[inline]
    pub(crate) fn values<T: InPlace>(self) -> &'a [T] {
        T::in_values(&self.node().values)
    }

    #[inline]
    pub(crate) fn bits(self) -> &'a [u8] {
        match &self.node().values {
            Values::Boolean(bits) => bits,
            _ => wrong_layout(),
        }
    }

    #[inline]
    pub(crate) fn bytes(self) -> (Offsets<'a>, &'a [u8]) {
        match &self.node().values {
            Values::Bytes(bytes) => (Offsets(&bytes.offsets), &bytes.data),
            _ => wrong_layout(),
        }
    }

    #[inline]
    pub(crate) fn offsets(self) -> Offsets<'a> {
        match &self.node().values {
            Values::Offsets(offsets) => Offsets(offsets),
            _ => wrong_layout(),
        }
    }

    /// The array of a list's items, a map's keys or a struct's first member.
    #[inline]
    pub(crate) fn first_child(self) -> Self {
        self.child(0, &self.nodes[1..])
    }

    /// The child at `index`, given the one before it.
    #[inline]
    pub(crate) fn next_child(self, index: usize, before: Self) -> Self {
        self.child(index, &before.nodes[before.data_type.node_count()..])
    }

    #[inline]
    fn child(self, index: usize, nodes: &'a [Node]) -> Self {
        match self.data_type.child(index) {
            Some(data_type) => Self { data_type, nodes },
            None => wrong_layout(),
        }
    }

    /// The arrays of a map's keys and values.
    #[inline]
    pub(crate) fn keys_and_values(self) -> (Self, Self) {
        let keys = self.first_child();
        (keys, self.next_child(1, keys))
    }
}

/// Where each value of a text, binary, list or map array begins, and where the last one ends.
#[derive(Clone, Copy)]
pub struct Offsets<'a>(pub(crate) &'a [u32]);

impl Offsets<'_> {
    #[inline]
    pub(crate) fn range(self, row: usize) -> std::ops::Range<usize> {
        self.0[row] as usize..self.0[row + 1] as usize
    }

    /// # Safety
    /// `row` is less than the array's length.
    #[inline(always)]
    pub(crate) unsafe fn range_unchecked(self, row: usize) -> std::ops::Range<usize> {
        // SAFETY: there is one more offset than values.
        unsafe { *self.0.get_unchecked(row) as usize..*self.0.get_unchecked(row + 1) as usize }
    }
}

#[inline]
pub(crate) fn bit(bits: &[u8], index: usize) -> bool {
    bits[index / 8] >> (index % 8) & 1 == 1
}

/// # Safety
/// `bits` holds more than `index` bits.
#[inline(always)]
pub(crate) unsafe fn bit_unchecked(bits: &[u8], index: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { bits.get_unchecked(index / 8) >> (index % 8) & 1 == 1 }
}
