//! Functions that give one value for each group of rows.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batch::{Batch, Row, Site};
use super::call::Instance;
use super::failure::{Failure, enter_row, leave_rows};
use super::scalar::fill;
use crate::builder::{Builder, BytesBuilder, Capacity};
use crate::node::{Bytes, Node, wrong_layout};
use crate::{Error, Result, state};

pub trait Aggregate {
    fn update(&mut self, slots: &[u32], batch: &Batch) -> Result<(), Failure>;
    fn save(&mut self, slots: &[u32]) -> Result<Bytes, Failure>;
    fn merge(&mut self, slots: &[u32], states: &Bytes) -> Result<(), Failure>;
    fn finish(&mut self, slots: &[u32], site: &'static Site) -> Result<Vec<Node>, Failure>;
    fn clear(&mut self, slots: &[u32]);
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an aggregate's state",
    label = "must start empty and be saved between threads",
    note = "add `#[derive(Default, serde::Serialize, serde::Deserialize)]` to `{Self}`"
)]
pub trait State: Sized + 'static {
    fn fresh() -> Self;
    fn save(&self, out: &mut Vec<u8>) -> Result<()>;

    /// # Safety
    /// `bytes` came from `save`.
    unsafe fn load(bytes: &[u8]) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Default + Serialize + DeserializeOwned + 'static> State for T {
    #[inline(always)]
    fn fresh() -> Self {
        Self::default()
    }

    #[inline(always)]
    fn save(&self, out: &mut Vec<u8>) -> Result<()> {
        state::save(self, out)
    }

    #[inline(always)]
    unsafe fn load(bytes: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { state::load(bytes) }
    }
}

/// The states that one call names, each of which exists.
pub struct Slots<'a, T> {
    states: &'a mut [T],
    slots: &'a [u32],
}

impl<'a, T: State> Slots<'a, T> {
    #[inline]
    fn new(states: &'a mut Vec<T>, slots: &'a [u32]) -> Self {
        let needed = slots_needed(slots);
        if needed > states.len() {
            states.resize_with(needed, T::fresh);
        }
        Self { states, slots }
    }
}

#[inline(never)]
fn slots_needed(slots: &[u32]) -> usize {
    let highest = slots.iter().fold(0, |highest, &slot| highest.max(slot));
    (highest as usize).saturating_add(1)
}

impl<T> Slots<'_, T> {
    #[inline(always)]
    fn get(&mut self, index: usize) -> &mut T {
        let slot = self.slots[index] as usize;
        // SAFETY: `new` made a state for every slot.
        unsafe { self.states.get_unchecked_mut(slot) }
    }

    /// Runs `each` on each row of the batch and that row's state.
    #[inline(always)]
    pub fn update(
        mut self,
        batch: &Batch,
        mut each: impl FnMut(&mut T, Row) -> Result<()>,
    ) -> Result<(), Failure> {
        if self.slots.len() != batch.rows {
            wrong_layout();
        }
        for row in 0..self.slots.len() {
            enter_row(row);
            if let Err(error) = each(self.get(row), Row(row))
                && !batch.site.null_on_error
            {
                leave_rows();
                return Err(Failure::at(row, error));
            }
        }
        leave_rows();
        Ok(())
    }
}

struct Groups<T, S, B, U, M, F> {
    states: Vec<T>,
    /// What `update` keeps between batches.
    shared: S,
    update: U,
    merge: M,
    finish: F,
    builder: PhantomData<B>,
}

pub fn aggregate<T: State, S: 'static, B: Builder + 'static>(
    shared: S,
    update: impl Fn(&mut S, &Batch, Slots<'_, T>) -> Result<(), Failure> + 'static,
    merge: impl Fn(&mut T, T) -> Result<()> + 'static,
    finish: impl Fn(&T, &mut B) -> Result<()> + 'static,
) -> Instance {
    let (states, builder) = (Vec::new(), PhantomData);
    Instance::Aggregate(Box::new(Groups {
        states,
        shared,
        update,
        merge,
        finish,
        builder,
    }))
}

impl<T: State, S, B: Builder, U, M, F> Aggregate for Groups<T, S, B, U, M, F>
where
    U: Fn(&mut S, &Batch, Slots<'_, T>) -> Result<(), Failure>,
    M: Fn(&mut T, T) -> Result<()>,
    F: Fn(&T, &mut B) -> Result<()>,
{
    fn update(&mut self, slots: &[u32], batch: &Batch) -> Result<(), Failure> {
        (self.update)(&mut self.shared, batch, Slots::new(&mut self.states, slots))
    }

    fn save(&mut self, slots: &[u32]) -> Result<Bytes, Failure> {
        let rows = slots.len();
        let mut states = Slots::new(&mut self.states, slots);
        let mut out = BytesBuilder::with_capacity(Capacity {
            rows,
            bytes: rows * 32,
        });
        for index in 0..rows {
            (states.get(index).save(&mut out.data))
                .map_err(|error| bad_state(index, "saved", &error))?;
            out.end_row();
            if out.is_full() {
                break;
            }
        }
        Ok(out.into_bytes())
    }

    fn merge(&mut self, slots: &[u32], saved: &Bytes) -> Result<(), Failure> {
        let mut states = Slots::new(&mut self.states, slots);
        for (index, ends) in saved.offsets.windows(2).enumerate() {
            // SAFETY: the contract says that the host merges only what this plugin saved.
            let other = unsafe { T::load(&saved.data[ends[0] as usize..ends[1] as usize]) }
                .map_err(|error| bad_state(index, "read back", &error))?;
            (self.merge)(states.get(index), other).map_err(|error| Failure::at(index, error))?;
        }
        Ok(())
    }

    fn finish(&mut self, slots: &[u32], site: &'static Site) -> Result<Vec<Node>, Failure> {
        let rows = slots.len();
        let mut states = Slots::new(&mut self.states, slots);
        let out = B::new(&site.result_type, Capacity { rows, bytes: 0 });
        let each = |Row(index), out: &mut B| (self.finish)(states.get(index), out);
        // SAFETY: the builder is empty, and was made for this many rows.
        unsafe { fill(out, rows, site.null_on_error, each) }
    }

    fn clear(&mut self, slots: &[u32]) {
        for &slot in slots {
            if let Some(state) = self.states.get_mut(slot as usize) {
                *state = T::fresh();
            }
        }
    }
}

#[cold]
fn bad_state(index: usize, action: &str, error: &Error) -> Failure {
    Failure::at(
        index,
        format!("its state could not be {action}: {error}").into(),
    )
}
