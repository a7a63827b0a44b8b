//! When a running shard gives up its instances, and a parked one its states.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{process, thread};

use super::shard::Shard;
use crate::lock;

/// Groups that never meet, as in sorted input, make a new shard for each chunk. So a thread parks
/// all but the last shards that it used. It needs one for each aggregate in a SELECT.
const RUNNING_SHARDS_A_THREAD: usize = 32;

/// When a LIMIT or an error ends a query early, DuckDB forgets its other states without destroying
/// them. That looks just like a paused query, so any shard that is idle this long is parked, and
/// the oldest parked ones go when there is no more room.
const IDLE_TIME: Duration = Duration::from_secs(1);

thread_local! {
    static RECENT: RefCell<VecDeque<Weak<Shard>>> = const { RefCell::new(VecDeque::new()) };
}

static WATCHED: Mutex<Watched> = Mutex::new(Watched {
    shards: Vec::new(),
    watcher_process: None,
});

struct Watched {
    /// Oldest first.
    shards: Vec<Weak<Shard>>,
    /// The process in which the watcher runs, since a thread does not survive `fork`.
    watcher_process: Option<u32>,
}

/// Notes that this thread is about to use `shard`.
pub fn mark_recent(shard: &Arc<Shard>) {
    let stale = RECENT.with_borrow_mut(|recent| {
        recent.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(shard));
        recent.push_front(Arc::downgrade(shard));
        (recent.len() > RUNNING_SHARDS_A_THREAD).then(|| recent.pop_back()?.upgrade())?
    });
    if let Some(stale) = stale {
        stale.park();
    }
}

pub fn park_when_idle(shard: &Arc<Shard>) -> std::io::Result<()> {
    let mut watched = lock(&WATCHED);
    watched.shards.push(Arc::downgrade(shard));
    if watched.watcher_process != Some(process::id()) {
        thread::Builder::new()
            .name("wasm-udf-parking".into())
            .spawn(watch)?;
        watched.watcher_process = Some(process::id());
    }
    Ok(())
}

/// Ends once no shard has states.
fn watch() {
    loop {
        thread::sleep(IDLE_TIME);
        let mut shards = std::mem::take(&mut lock(&WATCHED).shards);
        let mut parked_bytes = 0;
        shards.reverse();
        shards.retain(|shard| {
            shard.upgrade().is_some_and(|shard| {
                shard.park_if_idle();
                shard.keep_if_room(&mut parked_bytes)
            })
        });
        let mut watched = lock(&WATCHED);
        watched.shards.splice(..0, shards.into_iter().rev());
        if watched.shards.is_empty() {
            watched.watcher_process = None;
            return;
        }
    }
}
