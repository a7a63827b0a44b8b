use std::fmt;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use super::binding::Binding;
use super::groups::{Calls, Groups};
use super::pool::Pool;
use crate::{Argument, Function, Query, Result, lock};

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// An aggregate bound for one query. It hands out states: many at a time, or one.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int64Array, cast::AsArray};
/// use wasm_udf_host::{Argument, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("collections");
/// let collect = Runtime::new().load_file(path)?.function("collect")?;
/// let values: ArrayRef = Arc::new(Int64Array::from(vec![10, 20, 30]));
/// let bound = collect.bind_aggregate(&[Argument::Column(values.data_type().clone())], &Query::new())?;
/// let (mut partial, mut whole) = (bound.state(), bound.state());
/// partial.update(&[values.clone()], 3)?;
/// whole.merge(&partial.save()?)?;
/// assert_eq!(&whole.finish()?.as_list::<i32>().value(0), &values);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone)]
pub struct Aggregate(Arc<Shared>);

struct Shared {
    calls: Arc<Calls>,
    lanes: Mutex<Vec<Arc<Lane>>>,
}

/// Single states are slots in a few shared sets of groups: an instance each would be too many for
/// windows, and one for all would make threads queue.
struct Lane {
    slots: Mutex<Slots>,
    users: AtomicUsize,
    memory: AtomicUsize,
}

struct Slots {
    groups: Groups,
    count: usize,
    fresh: Vec<usize>,
    /// Given back but not yet cleared: dropping a state must not run the guest.
    stale: Vec<usize>,
}

/// The state of one group. It starts out fresh, and is cheap to make.
pub struct State {
    aggregate: Aggregate,
    place: Option<(Arc<Lane>, usize)>,
}

impl Aggregate {
    /// The Arrow type of saved states.
    pub const STATE_TYPE: DataType = DataType::LargeBinary;

    pub(crate) fn bind(function: &Function, arguments: &[Argument], query: &Query) -> Result<Self> {
        let calls = Calls::new(Pool::new(Binding::new(function, arguments, query)?));
        Ok(Self(Arc::new(Shared {
            calls,
            lanes: Mutex::default(),
        })))
    }

    /// The Arrow type of its results.
    pub fn result_type(&self) -> &DataType {
        &self.0.calls.pool.binding.result_type
    }

    /// The result for no rows, as an array of one value.
    pub fn empty_result(&self) -> Result<ArrayRef> {
        self.state().finish()
    }

    /// States for any number of groups.
    pub fn groups(&self) -> Groups {
        Groups::new(self.0.calls.clone())
    }

    /// A state for one group.
    pub fn state(&self) -> State {
        State {
            aggregate: self.clone(),
            place: None,
        }
    }

    fn quietest_lane(&self) -> Arc<Lane> {
        let mut lanes = lock(&self.0.lanes);
        let can_add = lanes.len() < *CORES && self.0.calls.pool.can_grow();
        let quietest = lanes.iter().min_by_key(|lane| lane.users.load(Relaxed));
        let lane = quietest
            .filter(|lane| lane.users.load(Relaxed) == 0 || !can_add)
            .cloned()
            .unwrap_or_else(|| {
                let slots = Slots {
                    groups: self.groups(),
                    count: 0,
                    fresh: Vec::new(),
                    stale: Vec::new(),
                };
                lanes.push(Arc::new(Lane {
                    slots: Mutex::new(slots),
                    users: 0.into(),
                    memory: 0.into(),
                }));
                lanes[lanes.len() - 1].clone()
            });
        lane.users.fetch_add(1, Relaxed);
        lane
    }
}

impl Slots {
    fn take(&mut self) -> Result<usize> {
        if self.fresh.is_empty() {
            self.groups.clear(&self.stale)?;
            std::mem::swap(&mut self.fresh, &mut self.stale);
        }
        Ok(self.fresh.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        }))
    }
}

impl State {
    /// Adds `rows` rows, given as for [`Scalar::evaluate`](crate::Scalar::evaluate).
    pub fn update(&mut self, arguments: &[ArrayRef], rows: usize) -> Result<()> {
        self.with_slot(|groups, slot| groups.update(arguments, &vec![slot; rows], None))
    }

    /// Adds saved states in order, as if their rows came later. NULL states are passed over.
    pub fn merge(&mut self, states: &dyn Array) -> Result<()> {
        self.with_slot(|groups, slot| groups.merge(states, &vec![slot; states.len()]))
    }

    /// The state, as one value of [`Aggregate::STATE_TYPE`]. It stays as it is.
    pub fn save(&mut self) -> Result<ArrayRef> {
        self.with_slot(|groups, slot| groups.save(&[slot]))
    }

    /// The result so far, as an array of one value. The state stays as it is.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        self.with_slot(|groups, slot| groups.finish(&[slot]))
    }

    /// Its share of the bytes in the instances that it is in.
    pub fn memory(&self) -> usize {
        self.place.as_ref().map_or(0, |(lane, _)| {
            lane.memory.load(Relaxed) / lane.users.load(Relaxed)
        })
    }

    fn with_slot<R>(&mut self, work: impl FnOnce(&mut Groups, usize) -> Result<R>) -> Result<R> {
        let (lane, slot) = match &self.place {
            Some(place) => place,
            None => {
                let lane = self.aggregate.quietest_lane();
                let slot = lock(&lane.slots)
                    .take()
                    .inspect_err(|_| _ = lane.users.fetch_sub(1, Relaxed))?;
                self.place.insert((lane, slot))
            }
        };
        let groups = &mut lock(&lane.slots).groups;
        let outcome = work(groups, *slot);
        lane.memory.store(groups.memory(), Relaxed);
        outcome
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some((lane, slot)) = &self.place {
            lock(&lane.slots).stale.push(*slot);
            lane.users.fetch_sub(1, Relaxed);
        }
    }
}

impl fmt::Debug for Aggregate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Aggregate")
            .field(&self.0.calls.pool.binding.function)
            .finish()
    }
}

impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("State")
            .field(&self.aggregate.0.calls.pool.binding.function)
            .finish()
    }
}
