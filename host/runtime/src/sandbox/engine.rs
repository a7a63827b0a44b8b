//! The process's one Wasmtime engine, and the clock that lets it interrupt guests.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use wasmtime::{Config, Engine};

use crate::{Error, ErrorKind, Result};

/// How often a running guest checks its deadline and its cancel token.
pub(crate) const TICK: Duration = Duration::from_millis(10);
const IDLE_TICKS_BEFORE_STOPPING: u32 = 100;

const GUEST_STACK_BYTES: usize = 512 << 10;
/// Room for Wasmtime and our imports, which run on top of the guest's deepest frame.
const HOST_STACK_BYTES: usize = 192 << 10;

pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK_BYTES)
        .wasm_memory64(false)
        .relaxed_simd_deterministic(true)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false);
    #[cfg(unix)]
    // SAFETY: the handler only stores to an atomic, which is allowed after `fork`.
    unsafe {
        extern "C" fn forget_ticker() {
            TICKING.store(false, SeqCst);
        }
        libc::pthread_atfork(None, None, Some(forget_ticker));
    }
    Engine::new(&config).expect("these settings are valid wherever Cranelift runs")
});

static TICKING: AtomicBool = AtomicBool::new(false);
static INSTANCES: AtomicUsize = AtomicUsize::new(0);

/// Keeps the clock going while it lives, so that an idle process is not woken for nothing.
pub(super) struct Clock(());

impl Clock {
    pub fn new() -> Self {
        INSTANCES.fetch_add(1, SeqCst);
        Self(())
    }

    /// Called before every entry to a guest, since threads do not survive `fork`.
    pub fn ensure_ticking(&self) -> Result<()> {
        if TICKING.load(SeqCst) || TICKING.swap(true, SeqCst) {
            return Ok(());
        }
        let thread = thread::Builder::new()
            .name("wasm-udf-clock".into())
            .spawn(tick);
        thread.map(drop).map_err(|error| {
            TICKING.store(false, SeqCst);
            Error::new(
                ErrorKind::Trap,
                format!("cannot start the thread that keeps the time limit: {error}"),
            )
        })
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        INSTANCES.fetch_sub(1, SeqCst);
    }
}

fn tick() {
    let mut idle_ticks = 0;
    loop {
        thread::sleep(TICK);
        ENGINE.increment_epoch();
        idle_ticks = if INSTANCES.load(SeqCst) == 0 {
            idle_ticks + 1
        } else {
            0
        };
        if idle_ticks > IDLE_TICKS_BEFORE_STOPPING {
            TICKING.store(false, SeqCst);
            // An instance made just now may have seen the flag still set.
            if INSTANCES.load(SeqCst) == 0 || TICKING.swap(true, SeqCst) {
                return;
            }
        }
    }
}

/// Runs `work` where the guest's whole stack allowance fits, switching stacks on a small thread.
pub(super) fn with_room_to_run<R>(work: impl FnOnce() -> R) -> R {
    const NEEDED: usize = GUEST_STACK_BYTES + HOST_STACK_BYTES;
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
