//! Keeps a few freed small blocks of each size at hand. A call allocates a dozen such blocks, and
//! a function that returns a `String` one a row; the default allocator takes far longer over each.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

use crate::buffer;

/// The default allocator's alignment, and the step between its block sizes.
const STEP: usize = 8;
/// It uses this much of the last step itself, so sizes rounded up to the rest waste nothing.
const HEADER: usize = 4;
const CLASSES: usize = 64;
const LARGEST: usize = (CLASSES - 1) * STEP + HEADER;
/// Few enough that memory which one size gave up is free for others.
const MOST_KEPT: usize = 32;

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

struct Recycler;

/// Freed blocks of one size. Each begins with the address of the next.
struct FreeList {
    first: Cell<*mut u8>,
    len: Cell<usize>,
}

thread_local! {
    static FREE: [FreeList; CLASSES] = const {
        [const { FreeList { first: Cell::new(ptr::null_mut()), len: Cell::new(0) } }; CLASSES]
    };
}

#[inline(always)]
fn class_of(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST && layout.align() <= STEP)
        .then(|| (layout.size() + HEADER - 1) / STEP)
}

/// What the default allocator knows a block by.
#[inline(always)]
fn rounded(layout: Layout) -> Layout {
    let size = class_of(layout).map_or(layout.size(), |class| class * STEP + HEADER);
    // SAFETY: the alignment is a layout's, and the size is that layout's or is small.
    unsafe { Layout::from_size_align_unchecked(size, layout.align().max(STEP)) }
}

// SAFETY: every block comes from `System` with its rounded layout, which is the same for a whole
// class, and goes back with that layout. A kept block has room for an address and no other user.
unsafe impl GlobalAlloc for Recycler {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        FREE.with(|free| match class_of(layout).map(|class| &free[class]) {
            Some(list) if list.len.get() > 0 => {
                list.len.update(|len| len - 1);
                // SAFETY: see above.
                list.first
                    .replace(unsafe { list.first.get().cast::<*mut u8>().read() })
            }
            // SAFETY: see above.
            _ => unsafe { System.alloc(rounded(layout)) },
        })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        FREE.with(|free| match class_of(layout).map(|class| &free[class]) {
            Some(list) if list.len.get() < MOST_KEPT => {
                list.len.update(|len| len + 1);
                // SAFETY: see above.
                unsafe { block.cast::<*mut u8>().write(list.first.replace(block)) }
            }
            // SAFETY: see above.
            _ => unsafe { System.dealloc(block, rounded(layout)) },
        });
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above; the caller vouches for `size`, and the two blocks are distinct.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (class_of(layout), class_of(wanted)) {
                (Some(old), Some(new)) if old == new => block,
                (Some(_), Some(_)) => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        buffer::copy(block, moved, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
                _ => System.realloc(block, rounded(layout), rounded(wanted).size()),
            }
        }
    }
}
