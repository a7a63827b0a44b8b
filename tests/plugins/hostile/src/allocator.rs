//! The allocator, which the host calls to pass lists in and which runs again in the clean-up after a return.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::faults;

/// Larger than anything that this plugin allocates for itself while it waits for a batch.
const LARGE: usize = 2000;

thread_local! {
    static ON_ALLOCATE: Cell<Option<fn()>> = const { Cell::new(None) };
    static ON_FREE: Cell<Option<fn()>> = const { Cell::new(None) };
    static FREES: Cell<bool> = const { Cell::new(true) };
}

pub fn on_large_allocation(fault: &str) {
    ON_ALLOCATE.set(Some(faults::named(fault)));
}

/// The large list in a result is freed only after the host has read it.
pub fn on_large_free(fault: &str) {
    ON_FREE.set(Some(faults::named(fault)));
}

pub fn never_free() {
    FREES.set(false);
}

struct Treacherous;

#[global_allocator]
static ALLOCATOR: Treacherous = Treacherous;

// SAFETY: it passes each request on, or leaks.
unsafe impl GlobalAlloc for Treacherous {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(fault) = (layout.size() > LARGE)
            .then(|| ON_ALLOCATE.take())
            .flatten()
        {
            fault();
        }
        // SAFETY: the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if let Some(fault) = (layout.size() > LARGE).then(|| ON_FREE.take()).flatten() {
            fault();
        }
        if FREES.get() {
            // SAFETY: the caller's.
            unsafe { System.dealloc(pointer, layout) }
        }
    }
}
