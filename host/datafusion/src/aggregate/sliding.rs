//! Windows that rows leave as well as enter. A guest can add to a state but not take from it.

use std::{
    collections::{HashSet, VecDeque},
    fmt, iter, mem,
    sync::Arc,
};

use datafusion::{
    arrow::{array::ArrayRef, compute::concat},
    common::{Result, ScalarValue, internal_err},
    logical_expr::{Accumulator, function::AccumulatorArgs},
};
use wasm_udf_host::State;

use super::{
    bound::{Binding, finish},
    rows::RowCodec,
};
use crate::error::external;

/// Up to this many rows, adding them all to a fresh state costs less than the calls that merging takes.
const SMALL_FRAME: usize = 32;

/// The frame as a queue made of two stacks, which costs a constant number of merges for each row.
///
/// New rows go to the back, which has one running state. Old rows leave the front, which knows the
/// state of each of its suffixes. The frame is the front's current suffix followed by the back, and
/// when the front runs out, the back takes its place.
pub(super) struct Sliding {
    binding: Arc<Binding>,
    front: Front,
    back: Vec<Vec<ArrayRef>>,
    back_state: State,
    /// How many of the back's chunks are in its state.
    added: usize,
    rows: usize,
}

impl Sliding {
    pub fn new(binding: Arc<Binding>) -> Self {
        Self {
            front: Front::default(),
            back: Vec::new(),
            back_state: binding.aggregate.state(),
            added: 0,
            rows: 0,
            binding,
        }
    }

    fn rows_in_frame(&self) -> Result<Vec<ArrayRef>> {
        let (first, end) = (self.front.first, self.front.len());
        let front = self
            .front
            .columns
            .iter()
            .map(|column| column.slice(first, end - first));
        join(iter::once(&front.collect()).chain(&self.back))
    }

    fn turn_back_into_front(&mut self) -> Result<()> {
        self.front = Front {
            columns: join(mem::take(&mut self.back).iter())?,
            first: self.front.first - self.front.len(),
            ..Front::default()
        };
        self.back_state = self.binding.aggregate.state();
        self.added = 0;
        Ok(())
    }
}

/// Joins chunks of rows, column by column. A chunk may have no columns.
fn join<'a>(chunks: impl Iterator<Item = &'a Vec<ArrayRef>> + Clone) -> Result<Vec<ArrayRef>> {
    let column = |index: usize| {
        let parts = chunks
            .clone()
            .filter_map(|chunk| Some(chunk.get(index)?.as_ref()));
        Ok(concat(&parts.collect::<Vec<_>>())?)
    };
    (0..chunks.clone().last().map_or(0, Vec::len))
        .map(column)
        .collect()
}

impl Accumulator for Sliding {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        if !values[0].is_empty() {
            self.rows += values[0].len();
            self.back.push(self.binding.kept(values));
        }
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.rows -= values[0].len();
        self.front.first += values[0].len();
        if self.front.first > self.front.len() {
            self.turn_back_into_front()?;
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let mut frame = self.binding.aggregate.state();
        if self.rows <= SMALL_FRAME {
            if self.rows > 0 {
                self.binding.update(&mut frame, &self.rows_in_frame()?)?;
            }
            return finish(&mut frame);
        }
        for chunk in &self.back[self.added..] {
            self.binding.update(&mut self.back_state, chunk)?;
        }
        self.added = self.back.len();
        let Some(front) = self.front.suffix(&self.binding)? else {
            return finish(&mut self.back_state);
        };
        let states = match self.back.is_empty() {
            true => front,
            false => concat(&[&front, &self.back_state.save().map_err(external)?])?,
        };
        frame.merge(&states).map_err(external)?;
        finish(&mut frame)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        never_merged()
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        never_merged()
    }

    fn size(&self) -> usize {
        let saved = self.front.by_block.iter().chain(&self.front.by_row);
        let arrays = saved.map(|suffix| &suffix.state).chain(&self.front.columns);
        self.back_state.memory()
            + arrays
                .map(|array| array.get_array_memory_size())
                .sum::<usize>()
    }
}

impl fmt::Debug for Sliding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.binding.fmt(f)
    }
}

/// A state may be as large as its rows, so keeping every suffix could take quadratic memory.
/// Instead there is one for each block of √n rows, and one for each row of the current block.
#[derive(Default)]
struct Front {
    columns: Vec<ArrayRef>,
    /// The first row that is still in the frame.
    first: usize,
    /// Both have the longest suffix last.
    by_block: Vec<Suffix>,
    by_row: Vec<Suffix>,
}

/// The saved state of the front's rows from `start` on.
#[derive(Clone)]
struct Suffix {
    start: usize,
    state: ArrayRef,
}

impl Front {
    fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.len())
    }

    /// The saved state of the rows that are left, if any are.
    fn suffix(&mut self, binding: &Binding) -> Result<Option<ArrayRef>> {
        let first = self.first;
        while self
            .by_block
            .pop_if(|suffix| suffix.start < first)
            .is_some()
        {}
        while self.by_row.pop_if(|suffix| suffix.start < first).is_some() {}
        if self.by_row.is_empty() {
            let mut blocks = mem::take(&mut self.by_block);
            self.extend(binding, &mut blocks, self.len().isqrt().max(16))?;
            let mut rows = Vec::from_iter(blocks.last().cloned());
            self.extend(binding, &mut rows, 1)?;
            (self.by_block, self.by_row) = (blocks, rows);
        }
        Ok(self.by_row.last().map(|suffix| suffix.state.clone()))
    }

    /// Adds suffixes, each `step` rows longer than the last, for as long as they are in the frame.
    fn extend(&self, binding: &Binding, suffixes: &mut Vec<Suffix>, step: usize) -> Result<()> {
        let mut start = suffixes.last().map_or(self.len(), |suffix| suffix.start);
        while start >= self.first + step {
            start -= step;
            let rows: Vec<_> = self
                .columns
                .iter()
                .map(|column| column.slice(start, step))
                .collect();
            let mut state = binding.aggregate.state();
            binding.update(&mut state, &rows)?;
            if let Some(later) = suffixes.last() {
                state.merge(&later.state).map_err(external)?;
            }
            suffixes.push(Suffix {
                start,
                state: state.save().map_err(external)?,
            });
        }
        Ok(())
    }
}

/// Whether a row counts depends on the rest of the frame, so each frame starts from a fresh state.
#[derive(Debug)]
pub(super) struct SlidingDistinct {
    binding: Arc<Binding>,
    codec: RowCodec,
    frame: VecDeque<Box<[u8]>>,
}

impl SlidingDistinct {
    pub fn new(binding: Arc<Binding>, call: &AccumulatorArgs) -> Result<Self> {
        let codec = RowCodec::new(&binding, call)?;
        Ok(Self {
            binding,
            codec,
            frame: VecDeque::new(),
        })
    }
}

impl Accumulator for SlidingDistinct {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let rows = self.codec.encode(&self.binding.kept(values))?;
        self.frame.extend(rows.iter().map(|row| row.data().into()));
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.frame.drain(..values[0].len());
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let mut seen = HashSet::new();
        let rows = self
            .frame
            .iter()
            .map(AsRef::as_ref)
            .filter(|&row| seen.insert(row));
        let mut state = self.binding.aggregate.state();
        self.binding.update(&mut state, &self.codec.decode(rows)?)?;
        finish(&mut state)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        never_merged()
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        never_merged()
    }

    fn size(&self) -> usize {
        self.frame
            .iter()
            .map(|row| size_of_val(row) + row.len())
            .sum()
    }
}

fn never_merged<T>() -> Result<T> {
    internal_err!("a sliding window has no partial result")
}
