//! Aggregate functions in DuckDB's catalog.

use std::collections::HashSet;
use std::ffi::CString;
use std::marker::PhantomData;
use std::slice;

use anyhow::{Result, ensure};
use arrow_array::ArrayRef;
use libduckdb_sys as sys;
use rustc_hash::FxBuildHasher;

use super::database::Connection;
use super::handle::{Handle, give, guard, release};
use super::logical_type::{LogicalType, Overload};
use super::scalar_function::Chunk;
use super::vector::Vector;

/// One overload. It sees NULL arguments too. The states of one callback belong to one call in one
/// query; nothing else tells calls or queries apart.
pub trait AggregateFunction: Send + Sync + 'static {
    /// What DuckDB holds for a group, once it holds anything.
    type State: Send + Sync;
    /// A copy of some states, on its way into others.
    type Saved;

    fn overload(&self) -> &Overload;
    fn update(&self, input: &Chunk<'_>, states: &mut States<'_, Self::State>) -> Result<()>;
    fn save(&self, sources: &States<'_, Self::State>) -> Result<Self::Saved>;
    fn merge(&self, saved: Self::Saved, targets: &mut States<'_, Self::State>) -> Result<()>;
    fn finish(&self, states: &mut States<'_, Self::State>) -> Result<ArrayRef>;
    /// Names the function in an error that arose while handing its result to DuckDB.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error;
}

/// A state for each row. The same one may stand in many rows.
pub struct States<'a, S>(&'a [sys::duckdb_aggregate_state], PhantomData<&'a mut S>);

impl<S> States<'_, S> {
    /// # Safety
    /// `states` is not null, and points to `count` states that `initialize` has set up. No other thread writes them,
    /// nor reads them if `set` is called.
    unsafe fn new(states: *const sys::duckdb_aggregate_state, count: usize) -> Self {
        // SAFETY: the caller's obligation.
        Self(unsafe { slice::from_raw_parts(states, count) }, PhantomData)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the same state stands in every row.
    pub fn are_one(&self) -> bool {
        self.0.iter().all(|&state| state == self.0[0])
    }

    pub fn get(&self, row: usize) -> Option<&S> {
        // SAFETY: `new`'s contract; `set` cannot be called while the reference lives.
        unsafe { (*self.0[row].cast::<Option<S>>()).as_ref() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&S>> {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn set(&mut self, row: usize, state: Option<S>) {
        // SAFETY: `new`'s contract; no reference from `get` is alive.
        unsafe { *self.0[row].cast::<Option<S>>() = state }
    }
}

type Finish = unsafe extern "C" fn(
    sys::duckdb_function_info,
    *mut sys::duckdb_aggregate_state,
    sys::duckdb_vector,
    u64,
    u64,
);

impl Connection {
    pub fn register_aggregate<F: AggregateFunction>(
        &self,
        name: &str,
        overloads: Vec<F>,
    ) -> Result<()> {
        const {
            assert!(
                align_of::<F::State>() <= 8,
                "DuckDB aligns states to 8 bytes"
            )
        };
        let c_name = CString::new(name)?;
        // SAFETY: each setter copies the live name or type that it is given. The callbacks are
        // those for `F`, which is the type of the extra info. Only C++ calls `finish`, and C++
        // expects exceptions from any function.
        unsafe {
            let set = sys::duckdb_create_aggregate_function_set(c_name.as_ptr());
            let set = Handle::new(set, sys::duckdb_destroy_aggregate_function_set)?;
            for function in overloads {
                let handle = sys::duckdb_create_aggregate_function();
                let handle = Handle::new(handle, sys::duckdb_destroy_aggregate_function)?;
                let raw = handle.raw();
                let overload = function.overload();
                sys::duckdb_aggregate_function_set_name(raw, c_name.as_ptr());
                for parameter in &overload.parameters {
                    sys::duckdb_aggregate_function_add_parameter(
                        raw,
                        LogicalType::new(parameter)?.raw(),
                    );
                }
                sys::duckdb_aggregate_function_set_return_type(
                    raw,
                    LogicalType::new(&overload.returns)?.raw(),
                );
                sys::duckdb_aggregate_function_set_special_handling(raw);
                sys::duckdb_aggregate_function_set_functions(
                    raw,
                    Some(state_size::<F>),
                    Some(initialize::<F>),
                    Some(update::<F>),
                    Some(combine::<F>),
                    Some(std::mem::transmute::<*const (), Finish>(
                        finish::<F> as *const (),
                    )),
                );
                sys::duckdb_aggregate_function_set_destructor(raw, Some(destroy::<F>));
                sys::duckdb_aggregate_function_set_extra_info(
                    raw,
                    give(function),
                    Some(release::<F>),
                );
                sys::duckdb_add_aggregate_function_to_set(set.raw(), raw);
            }
            let state = sys::duckdb_register_aggregate_function_set(self.raw(), set.raw());
            ensure!(
                state == sys::DuckDBSuccess,
                "DuckDB refused to register the function {name}"
            );
        }
        Ok(())
    }
}

/// # Safety
/// `info` is that of a running callback of `F`.
unsafe fn run<F: AggregateFunction, T>(
    info: sys::duckdb_function_info,
    work: impl FnOnce(&F) -> Result<T>,
) -> Option<T> {
    // SAFETY: the caller's obligation.
    unsafe {
        let function = &*sys::duckdb_aggregate_function_get_extra_info(info).cast::<F>();
        guard(|| work(function))
            .map_err(|message| sys::duckdb_aggregate_function_set_error(info, message.as_ptr()))
            .ok()
    }
}

extern "C" fn state_size<F: AggregateFunction>(_: sys::duckdb_function_info) -> u64 {
    size_of::<Option<F::State>>() as u64
}

unsafe extern "C" fn initialize<F: AggregateFunction>(
    _: sys::duckdb_function_info,
    state: sys::duckdb_aggregate_state,
) {
    // SAFETY: DuckDB has set `state_size` bytes aside. It may move them, as Rust may.
    unsafe { state.cast::<Option<F::State>>().write(None) }
}

unsafe extern "C" fn update<F: AggregateFunction>(
    info: sys::duckdb_function_info,
    input: sys::duckdb_data_chunk,
    states: *mut sys::duckdb_aggregate_state,
) {
    // SAFETY: DuckDB flattens the input, and gives a state of this thread's for each row.
    unsafe {
        run(info, |function: &F| {
            let input = Chunk::new(input);
            function.update(&input, &mut States::new(states, input.rows()))
        });
    }
}

unsafe extern "C" fn combine<F: AggregateFunction>(
    info: sys::duckdb_function_info,
    sources: *mut sys::duckdb_aggregate_state,
    targets: *mut sys::duckdb_aggregate_state,
    count: u64,
) {
    let count = count as usize;
    // SAFETY: there are `count` of each. Sources may be shared between threads, and are only read.
    unsafe {
        run(info, |function: &F| {
            let mut start = 0;
            while start < count {
                let (sources, targets) = (sources.add(start), targets.add(start));
                // A DISTINCT window chains its pairs, a into b and then b into c. So a run of
                // pairs ends before a source that the run has written.
                let mut written = HashSet::with_hasher(FxBuildHasher);
                let independent = |&pair: &usize| {
                    let independent = !written.contains(&*sources.add(pair));
                    written.insert(*targets.add(pair));
                    independent
                };
                let len = (0..count - start).take_while(independent).count();
                let saved = function.save(&States::new(sources, len))?;
                function.merge(saved, &mut States::new(targets, len))?;
                start += len;
            }
            Ok(())
        });
    }
}

/// DuckDB's out-of-memory exception, from the copy, passes through here. No panic does.
unsafe extern "C-unwind" fn finish<F: AggregateFunction>(
    info: sys::duckdb_function_info,
    states: *mut sys::duckdb_aggregate_state,
    output: sys::duckdb_vector,
    count: u64,
    offset: u64,
) {
    if count == 0 {
        return;
    }
    // SAFETY: there are `count` states of this thread's. The output has the registered type and
    // room for them after `offset`. The copy is outside `run`, which would catch its exception.
    unsafe {
        let vector = run(info, |function: &F| {
            let array = function.finish(&mut States::new(states, count as usize))?;
            Vector::from_array(&array, &function.overload().returns, count as usize)
                .map_err(|error| function.explain(error))
        });
        if let Some(vector) = vector {
            vector.copy_into(output, offset);
        }
    }
}

unsafe extern "C" fn destroy<F: AggregateFunction>(
    states: *mut sys::duckdb_aggregate_state,
    count: u64,
) {
    // SAFETY: there are `count` states, which nothing else uses any more.
    let mut states = unsafe { States::<F::State>::new(states, count as usize) };
    // A destructor has nobody to report to.
    let _ = guard(|| {
        (0..states.len()).for_each(|row| states.set(row, None));
        Ok(())
    });
}
