use super::nulls::Nulls;
use super::{Builder, Capacity};
use crate::node::{Bytes, Node, Values};
use crate::{Type, buffer};

/// Text or binary values, copied.
pub struct BytesBuilder {
    /// The finished rows, then the row being written.
    pub(crate) data: Vec<u8>,
    /// Where the row being written begins.
    start: usize,
    offsets: Vec<u32>,
    pub(super) nulls: Nulls,
}

impl BytesBuilder {
    #[inline]
    pub(crate) fn with_capacity(capacity: Capacity) -> Self {
        let mut offsets = Vec::with_capacity(capacity.rows + 1);
        offsets.push(0);
        Self {
            data: Vec::with_capacity(capacity.bytes),
            start: 0,
            offsets,
            nulls: Nulls::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: &[u8]) {
        buffer::extend(&mut self.data, value);
        self.end_row();
    }

    #[inline(always)]
    pub(crate) fn end_row(&mut self) {
        self.start = self.data.len();
        buffer::push(&mut self.offsets, self.start as u32);
    }

    /// `may_begin` is asked about what is left open. The host checks the other ends.
    #[inline(never)]
    pub(crate) fn end_rows(
        &mut self,
        ends: impl Iterator<Item = u32>,
        may_begin: impl Fn(&[u8]) -> bool,
    ) {
        let start = self.start as u32;
        self.offsets.extend(ends.map(|end| start.wrapping_add(end)));
        let last = self.offsets[self.rows()] as usize;
        assert!(
            last >= self.start && self.data.get(last..).is_some_and(may_begin),
            "a row ends outside the text or inside a character"
        );
        self.start = last;
    }

    pub(crate) fn ended_rows(&self) -> impl Iterator<Item = Option<&[u8]>> {
        self.offsets.windows(2).enumerate().map(|(row, ends)| {
            (!self.nulls.contains(row)).then(|| &self.data[ends[0] as usize..ends[1] as usize])
        })
    }

    #[inline(always)]
    pub(crate) fn open_row(&self) -> &[u8] {
        &self.data[self.start..]
    }

    #[inline(always)]
    pub(crate) fn open_row_mut(&mut self) -> &mut [u8] {
        &mut self.data[self.start..]
    }

    #[inline(always)]
    pub(crate) fn truncate_open_row(&mut self, len: usize) {
        self.data.truncate(self.start.saturating_add(len));
    }

    #[inline(always)]
    pub(crate) fn into_bytes(mut self) -> Bytes {
        self.truncate_open_row(0);
        Bytes {
            offsets: self.offsets,
            data: self.data,
        }
    }
}

impl Builder for BytesBuilder {
    #[inline(always)]
    fn new(_: &'static Type, capacity: Capacity) -> Self {
        Self::with_capacity(capacity)
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.data.len() + size_of_val(self.offsets.as_slice())
    }

    #[inline(always)]
    fn push_null(&mut self) {
        self.truncate_open_row(0);
        self.nulls.set(self.rows());
        self.end_row();
    }

    #[inline(always)]
    fn truncate(&mut self, rows: usize) {
        self.offsets.truncate(rows + 1);
        self.start = self.offsets[rows] as usize;
        self.truncate_open_row(0);
        self.nulls.truncate(rows);
    }

    #[inline(always)]
    fn finish(mut self, nodes: &mut Vec<Node>) {
        let (rows, nulls) = (self.rows(), std::mem::take(&mut self.nulls));
        nodes.push(nulls.into_node(rows, Values::Bytes(self.into_bytes())));
    }
}
