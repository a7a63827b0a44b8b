use std::ptr::{self, NonNull};

use super::nulls::Nulls;
use super::{Builder, BytesBuilder, Capacity};
use crate::node::{Node, Slices, Values};
use crate::run::Batch;
use crate::{Type, buffer};

/// Borrowed text or binary values. While all lie in one argument it keeps only their positions;
/// from the first that does not, it copies.
pub struct SliceBuilder {
    data_type: &'static Type,
    capacity: Capacity,
    batch: Option<NonNull<Batch>>,
    /// The column that the positions refer to, once a value that is not empty has chosen one.
    argument: Option<usize>,
    /// That column's bytes. Empty before one is chosen, and once copying has begun.
    source: *const [u8],
    /// The start in `source` and the length of each value.
    bounds: Vec<[u32; 2]>,
    borrowed_bytes: usize,
    nulls: Nulls,
    copies: Option<BytesBuilder>,
}

/// At the null address, where no value can be.
const NO_SOURCE: *const [u8] = ptr::slice_from_raw_parts(ptr::null(), 0);

#[inline(always)]
fn position_in(source: *const [u8], value: &[u8]) -> Option<usize> {
    let start = value.as_ptr().addr().wrapping_sub(source.addr());
    (start <= source.len() && value.len() <= source.len() - start).then_some(start)
}

impl SliceBuilder {
    #[inline(always)]
    pub(crate) fn push(&mut self, value: &[u8]) {
        match position_in(self.source, value) {
            Some(start) => self.push_position(start, value.len()),
            None => self.push_from_elsewhere(value),
        }
    }

    #[inline(always)]
    fn push_position(&mut self, start: usize, len: usize) {
        buffer::push(&mut self.bounds, [start as u32, len as u32]);
        self.borrowed_bytes += len;
    }

    #[inline(never)]
    fn push_from_elsewhere(&mut self, value: &[u8]) {
        match &mut self.copies {
            Some(copies) => copies.push(value),
            None if value.is_empty() => self.push_position(0, 0),
            None => match self.choose_argument(value) {
                Some(start) => self.push_position(start, value.len()),
                None => self.begin_copying().push(value),
            },
        }
    }

    fn batch<'a>(&self) -> Option<&'a Batch> {
        // SAFETY: `borrow_from`'s caller keeps the batch alive for as long as this builder.
        self.batch.map(|batch| unsafe { batch.as_ref() })
    }

    #[cold]
    fn choose_argument(&mut self, value: &[u8]) -> Option<usize> {
        let batch = self.batch().filter(|_| self.argument.is_none())?;
        batch.columns().enumerate().find_map(|(argument, column)| {
            let same_type = matches!(
                (column.data_type, self.data_type),
                (Type::Text, Type::Text) | (Type::Binary, Type::Binary)
            );
            let source = same_type.then(|| column.bytes().1)?;
            let start = position_in(source, value)?;
            (self.argument, self.source) = (Some(argument), source);
            Some(start)
        })
    }

    #[cold]
    fn begin_copying(&mut self) -> &mut BytesBuilder {
        let source = match self.batch().zip(self.argument) {
            Some((batch, argument)) => batch.column(argument).bytes().1,
            None => &[],
        };
        let mut copies = BytesBuilder::with_capacity(self.capacity);
        for [start, len] in std::mem::take(&mut self.bounds) {
            copies.push(&source[start as usize..][..len as usize]);
        }
        copies.nulls = std::mem::take(&mut self.nulls);
        (self.source, self.borrowed_bytes) = (NO_SOURCE, 0);
        self.copies.insert(copies)
    }

    /// Makes each position count from the start of its input row, as the contract wants. If some
    /// value lies in another row, it changes nothing and gives `None`.
    fn count_from_rows(&mut self, parents: Option<&[u32]>) -> Option<u32> {
        let argument = self.argument.filter(|_| self.copies.is_none())?;
        let column = self.batch()?.column(argument);
        let (offsets, mask) = (column.bytes().0, column.row_mask());
        let row_of = |index: usize| {
            offsets.range(parents.map_or(index, |parents| parents[index] as usize) & mask)
        };
        let mut inside = true;
        for (index, [start, len]) in self.bounds.iter_mut().enumerate() {
            let row = row_of(index);
            let from_row = start.wrapping_sub(row.start as u32);
            inside &= (*len == 0)
                | (row.start <= *start as usize) & ((*start + *len) as usize <= row.end);
            *start = if *len == 0 { 0 } else { from_row };
        }
        if !inside {
            for (index, [start, _]) in self.bounds.iter_mut().enumerate() {
                *start = start.wrapping_add(row_of(index).start as u32);
            }
        }
        inside.then_some(argument as u32)
    }
}

impl Builder for SliceBuilder {
    #[inline]
    fn new(data_type: &'static Type, capacity: Capacity) -> Self {
        Self {
            data_type,
            capacity,
            batch: None,
            argument: None,
            source: NO_SOURCE,
            bounds: Vec::new(),
            borrowed_bytes: 0,
            nulls: Nulls::default(),
            copies: None,
        }
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        self.copies
            .as_ref()
            .map_or(self.bounds.len(), Builder::rows)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.copies
            .as_ref()
            .map_or(self.borrowed_bytes, Builder::size)
    }

    #[inline]
    fn push_null(&mut self) {
        match &mut self.copies {
            Some(copies) => copies.push_null(),
            None => {
                self.nulls.set(self.bounds.len());
                self.push_position(0, 0);
            }
        }
    }

    fn truncate(&mut self, rows: usize) {
        match &mut self.copies {
            Some(copies) => copies.truncate(rows),
            None => {
                self.bounds.truncate(rows);
                self.nulls.truncate(rows);
            }
        }
    }

    fn finish(mut self, nodes: &mut Vec<Node>) {
        if self.copies.is_none() {
            self.begin_copying();
        }
        if let Some(copies) = self.copies {
            copies.finish(nodes);
        }
    }

    #[inline]
    unsafe fn borrow_from(&mut self, batch: &Batch) {
        self.batch = Some(batch.into());
        self.bounds = Vec::with_capacity(self.capacity.rows);
    }

    fn finish_result(mut self, parents: Option<&[u32]>) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(1);
        match self.count_from_rows(parents) {
            Some(argument) => {
                let rows = self.bounds.len();
                let slices = Slices {
                    argument,
                    bounds: self.bounds.into_flattened(),
                };
                nodes.push(self.nulls.into_node(rows, Values::Slices(slices)));
            }
            None => self.finish(&mut nodes),
        }
        nodes
    }
}
