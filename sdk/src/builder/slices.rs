use std::mem;
use std::ptr::{self, NonNull};

use super::nulls::Nulls;
use super::{Builder, BytesBuilder, Capacity, Origin};
use crate::array::Array;
use crate::node::{Node, Slices, Values};
use crate::run::Batch;
use crate::{Type, buffer};

/// The start of a value in its column's bytes, and its length.
type Bounds = Vec<[u32; 2]>;

/// Borrowed text or binary values. While all lie in one argument it keeps only their positions;
/// from the first that does not, it copies.
///
/// Only `rest` is ever passed by address, so a loop can keep the other fields in registers.
pub struct SliceBuilder {
    /// The chosen argument's bytes. Nothing before one is chosen, and once copying has begun.
    source: *const [u8],
    bounds: Bounds,
    size: usize,
    rest: Box<Rest>,
}

struct Rest {
    data_type: &'static Type,
    capacity: Capacity,
    batch: Option<NonNull<Batch>>,
    /// The column that the positions refer to, once a value that is not empty has chosen one.
    argument: Option<usize>,
    nulls: Nulls,
    copies: Option<BytesBuilder>,
}

/// At the null address, where no value can be.
const NO_SOURCE: *const [u8] = ptr::slice_from_raw_parts(ptr::null(), 0);

#[inline(always)]
fn position_in(source: *const [u8], value: &[u8]) -> Option<[u32; 2]> {
    let start = value.as_ptr().addr().wrapping_sub(source.addr());
    let end = start as u64 + value.len() as u64;
    (end <= source.len() as u64).then_some([start as u32, value.len() as u32])
}

impl SliceBuilder {
    #[inline(always)]
    pub(crate) fn push(&mut self, value: &[u8]) {
        self.size += value.len() + size_of::<u32>();
        if let Some(position) = position_in(self.source, value) {
            buffer::push(&mut self.bounds, position);
        } else if let Some(copies) = &mut self.rest.copies {
            copy(copies, value);
        } else {
            let (source, bounds) = self
                .rest
                .place(self.source, mem::take(&mut self.bounds), value);
            self.source = source;
            mem::forget(mem::replace(&mut self.bounds, bounds));
        }
    }
}

#[inline(never)]
fn copy(copies: &mut BytesBuilder, value: &[u8]) {
    copies.push(value);
}

impl Rest {
    /// Adds a value that is not in `source`, and gives the source and the bounds to go on with.
    #[cold]
    #[inline(never)]
    fn place(
        &mut self,
        source: *const [u8],
        mut bounds: Bounds,
        value: &[u8],
    ) -> (*const [u8], Bounds) {
        let found = if value.is_empty() {
            Some((source, [0, 0]))
        } else {
            self.choose_argument(value)
        };
        let Some((source, position)) = found else {
            let copies = self.copies_of(&bounds);
            copy(self.copies.insert(copies), value);
            return (NO_SOURCE, Vec::new());
        };
        bounds.push(position);
        (source, bounds)
    }

    fn batch<'a>(&self) -> Option<&'a Batch> {
        // SAFETY: `borrow_from`'s caller keeps the batch alive for as long as the builder.
        self.batch.map(|batch| unsafe { batch.as_ref() })
    }

    fn column<'a>(&self) -> Option<Array<'a>> {
        Some(self.batch()?.column(self.argument?))
    }

    /// The bytes of `column`, if the result has its type.
    #[inline(always)]
    fn source_in(&self, column: Array<'_>) -> Option<*const [u8]> {
        let same_type = matches!(
            (column.data_type, self.data_type),
            (Type::Text, Type::Text) | (Type::Binary, Type::Binary)
        );
        same_type.then(|| ptr::from_ref(column.bytes().1))
    }

    /// With one column there is no need to wait for a value.
    #[inline(always)]
    fn choose_only_argument(&mut self) -> Option<*const [u8]> {
        let batch = self.batch().filter(|batch| batch.columns().len() == 1)?;
        let source = self.source_in(batch.column(0))?;
        self.argument = Some(0);
        Some(source)
    }

    fn choose_argument(&mut self, value: &[u8]) -> Option<(*const [u8], [u32; 2])> {
        let batch = self.batch().filter(|_| self.argument.is_none())?;
        batch.columns().enumerate().find_map(|(argument, column)| {
            let source = self.source_in(column)?;
            let position = position_in(source, value)?;
            self.argument = Some(argument);
            Some((source, position))
        })
    }

    #[inline(never)]
    fn copies_of(&mut self, bounds: &[[u32; 2]]) -> BytesBuilder {
        let source = self.column().map_or(&[][..], |column| column.bytes().1);
        let mut copies = BytesBuilder::with_capacity(self.capacity);
        for &[start, len] in bounds {
            copy(&mut copies, &source[start as usize..][..len as usize]);
        }
        copies.nulls = mem::take(&mut self.nulls);
        copies
    }

    /// Makes each position count from the start of its input row, as the contract wants. If some
    /// value lies in another row, it changes nothing and gives `None`.
    fn count_from_rows(&self, bounds: &mut [[u32; 2]], origin: Origin<'_>) -> Option<usize> {
        let column = self.column().filter(|_| self.copies.is_none())?;
        let offsets = column.bytes().0.0;
        // As one word, so that the loop over plain rows is vectorised.
        let rebase = |position: &mut [u32; 2], row_start: u32| {
            let word = u64::from(position[1]) << 32 | u64::from(position[0]);
            let word = if position[1] == 0 {
                0
            } else {
                word.wrapping_sub(row_start.into())
            };
            *position = [word as u32, (word >> 32) as u32];
        };
        if let Origin::Anywhere = origin {
            let in_row = |(&[start, len], row): (&[u32; 2], &[u32])| {
                len == 0 || (row[0] <= start && start + len <= row[1])
            };
            bounds
                .iter()
                .zip(offsets.windows(2))
                .all(in_row)
                .then_some(())?;
        }
        match origin {
            _ if column.len() == 1 => bounds.iter_mut().for_each(|position| rebase(position, 0)),
            Origin::Parents(parents) => {
                // This loop cannot be vectorised, and is quicker on the start alone.
                for ([start, len], &parent) in bounds.iter_mut().zip(parents) {
                    let unless_empty = u32::from(*len != 0).wrapping_neg();
                    *start = start.wrapping_sub(offsets[parent as usize]) & unless_empty;
                }
            }
            Origin::OwnRow | Origin::Anywhere => {
                bounds
                    .iter_mut()
                    .zip(offsets)
                    .for_each(|(position, &start)| rebase(position, start));
            }
        }
        self.argument
    }

    #[inline(never)]
    fn finish(&mut self, mut bounds: Bounds, origin: Option<Origin<'_>>, nodes: &mut Vec<Node>) {
        match origin.and_then(|origin| self.count_from_rows(&mut bounds, origin)) {
            Some(argument) => {
                let rows = bounds.len();
                let slices = Slices {
                    argument: argument as u32,
                    bounds: bounds.into_flattened(),
                };
                nodes.push(mem::take(&mut self.nulls).into_node(rows, Values::Slices(slices)));
            }
            None => self
                .copies
                .take()
                .unwrap_or_else(|| self.copies_of(&bounds))
                .finish(nodes),
        }
    }
}

impl Builder for SliceBuilder {
    #[inline(always)]
    fn new(data_type: &'static Type, capacity: Capacity) -> Self {
        let nulls = Nulls::default();
        let rest = Rest {
            data_type,
            capacity,
            batch: None,
            argument: None,
            nulls,
            copies: None,
        };
        Self {
            source: NO_SOURCE,
            bounds: Vec::new(),
            size: 0,
            rest: Box::new(rest),
        }
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        self.rest
            .copies
            .as_ref()
            .map_or(self.bounds.len(), Builder::rows)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    fn push_null(&mut self) {
        let row = self.rows();
        let Rest { copies, nulls, .. } = &mut *self.rest;
        copies
            .as_mut()
            .map_or(nulls, |copies| &mut copies.nulls)
            .set(row);
        match copies {
            Some(copies) => copy(copies, &[]),
            None => buffer::push(&mut self.bounds, [0, 0]),
        }
    }

    #[inline(always)]
    fn truncate(&mut self, rows: usize) {
        self.bounds.truncate(rows);
        self.rest.nulls.truncate(rows);
        if let Some(copies) = &mut self.rest.copies {
            copies.truncate(rows);
        }
    }

    #[inline(always)]
    fn finish(mut self, nodes: &mut Vec<Node>) {
        self.rest.finish(self.bounds, None, nodes);
    }

    #[inline(always)]
    unsafe fn borrow_from(&mut self, batch: &Batch) {
        self.rest.batch = Some(batch.into());
        self.source = self.rest.choose_only_argument().unwrap_or(NO_SOURCE);
        self.bounds = Vec::with_capacity(self.rest.capacity.rows);
    }

    #[inline(always)]
    fn finish_result(mut self, origin: Origin<'_>) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(1);
        self.rest.finish(self.bounds, Some(origin), &mut nodes);
        nodes
    }
}
