//! Clocks, and sleeping that ends at the time limit.
//!
//! A pollable is the millisecond, counted from the instance's start, at which it becomes ready.

use std::time::{Duration, UNIX_EPOCH};

use wasmtime::component::{ComponentType, Lower};

use super::{Definitions, Handle, Store};
use crate::sandbox::TICK;

#[derive(ComponentType, Lower)]
#[component(record)]
struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

impl From<Duration> for Datetime {
    fn from(time: Duration) -> Self {
        Self {
            seconds: time.as_secs(),
            nanoseconds: time.subsec_nanos(),
        }
    }
}

pub(super) fn ready() -> Handle {
    ready_at(0)
}

fn ready_at(nanoseconds: u64) -> Handle {
    Handle::new_own(u32::try_from(nanoseconds.div_ceil(1_000_000)).unwrap_or(u32::MAX))
}

fn age(store: &Store<'_>) -> Duration {
    store.data().created.elapsed()
}

fn time_left(store: &Store<'_>, pollable: &Handle) -> Duration {
    Duration::from_millis(pollable.rep().into()).saturating_sub(age(store))
}

fn sleep_until(store: &Store<'_>, pollable: &Handle) -> wasmtime::Result<()> {
    loop {
        store.data().check_deadline()?;
        match time_left(store, pollable) {
            Duration::ZERO => return Ok(()),
            left => std::thread::sleep(left.min(TICK)),
        }
    }
}

fn poll(store: Store<'_>, (pollables,): (Vec<Handle>,)) -> wasmtime::Result<(Vec<u32>,)> {
    let Some(first) = pollables.iter().min_by_key(|pollable| pollable.rep()) else {
        wasmtime::bail!("it polled an empty list");
    };
    sleep_until(&store, first)?;
    let now = age(&store).as_millis();
    let ready = (0..)
        .zip(&pollables)
        .filter(|(_, pollable)| u128::from(pollable.rep()) <= now);
    Ok((ready.map(|(index, _)| index).collect(),))
}

pub(super) fn define(
    to: &mut Definitions<'_>,
    interface: &str,
    name: &str,
) -> Option<wasmtime::Result<()>> {
    const MONOTONIC: &str = "wasi:clocks/monotonic-clock";
    const WALL: &str = "wasi:clocks/wall-clock";
    Some(match (interface, name) {
        (MONOTONIC, "now") => to.func_wrap(name, |store, ()| Ok((age(&store).as_nanos() as u64,))),
        (MONOTONIC, "resolution") => to.func_wrap(name, |_, ()| Ok((1u64,))),
        (MONOTONIC, "subscribe-instant") => to.func_wrap(name, |_, (when,)| Ok((ready_at(when),))),
        (MONOTONIC, "subscribe-duration") => to.func_wrap(name, |store, (wait,): (u64,)| {
            Ok((ready_at(wait.saturating_add(age(&store).as_nanos() as u64)),))
        }),
        // The query's time, as SQL's `now()` is, so that all rows agree.
        (WALL, "now") => to.func_wrap(name, |store, ()| {
            Ok((Datetime::from(
                store
                    .data()
                    .grant
                    .now
                    .duration_since(UNIX_EPOCH)
                    .unwrap_or_default(),
            ),))
        }),
        (WALL, "resolution") => to.func_wrap(name, |_, ()| {
            Ok((Datetime::from(Duration::from_micros(1)),))
        }),
        ("wasi:io/poll", "poll") => to.func_wrap(name, poll),
        ("wasi:io/poll", "[method]pollable.block") => to
            .func_wrap(name, |store, (pollable,): (Handle,)| {
                sleep_until(&store, &pollable)
            }),
        ("wasi:io/poll", "[method]pollable.ready") => to
            .func_wrap(name, |store, (pollable,): (Handle,)| {
                Ok((time_left(&store, &pollable).is_zero(),))
            }),
        _ => return None,
    })
}
