//! The export `scalars.evaluate`, in the canonical ABI's own layout.
//!
//! The generated binding would copy each node twice and have the host enter again to free the
//! result, which is a fifth of a small call. Here a result stays until the next call.

#![expect(dead_code, reason = "the host reads the fields")]

use std::cell::RefCell;

use crate::buffer;
use crate::node::{self, Bytes, Node, Slices};
use crate::run::{Batch, Failure, Instance};

use super::{RUNNING, out_of_order};

#[repr(C)]
#[derive(Clone, Copy)]
struct List<T> {
    start: *const T,
    len: usize,
}

impl<T> List<T> {
    #[inline(always)]
    fn of(items: &[T]) -> Self {
        Self {
            start: items.as_ptr(),
            len: items.len(),
        }
    }

    /// # Safety
    /// The host made this list with `cabi_realloc`, and nothing else takes it.
    #[inline(always)]
    unsafe fn take(self) -> Vec<T> {
        // SAFETY: the caller's promise.
        unsafe { Vec::from_raw_parts(self.start.cast_mut(), self.len, self.len) }
    }
}

#[repr(C, u8)]
#[derive(Clone, Copy)]
enum Optional<T> {
    None,
    Some(T),
}

impl<T> From<Option<T>> for Optional<T> {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Self::Some)
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct WireNode {
    length: u32,
    validity: Optional<List<u8>>,
    values: Values,
}

/// Declares the contract's `values`, whose first cases hold one list each.
macro_rules! values {
    ($($case:ident($item:ty)),*) => {
        #[repr(C, u8)]
        #[derive(Clone, Copy)]
        enum Values {
            $($case(List<$item>),)*
            Bytes(List<u32>, List<u8>),
            Slices(u32, List<u32>),
            Offsets(List<u32>),
            Children,
        }

        impl Values {
            #[inline(always)]
            fn of(values: &node::Values) -> Self {
                match values {
                    $(node::Values::$case(items) => Self::$case(List::of(items)),)*
                    node::Values::Bytes(Bytes { offsets, data }) => Self::Bytes(List::of(offsets), List::of(data)),
                    node::Values::Slices(Slices { argument, bounds }) => Self::Slices(*argument, List::of(bounds)),
                    node::Values::Offsets(offsets) => Self::Offsets(List::of(offsets)),
                    node::Values::Children => Self::Children,
                }
            }

            /// # Safety
            /// As for [`List::take`].
            #[inline(always)]
            unsafe fn take(self) -> node::Values {
                // SAFETY: the caller's promise.
                unsafe {
                    match self {
                        $(Self::$case(items) => node::Values::$case(items.take()),)*
                        Self::Bytes(offsets, data) => node::Values::Bytes(Bytes { offsets: offsets.take(), data: data.take() }),
                        Self::Slices(..) => node::wrong_layout(),
                        Self::Offsets(offsets) => node::Values::Offsets(offsets.take()),
                        Self::Children => node::Values::Children,
                    }
                }
            }
        }
    };
}

values!(
    Boolean(u8),
    Int8(i8),
    Int16(i16),
    Int32(i32),
    Int64(i64),
    Uint8(u8),
    Uint16(u16),
    Uint32(u32),
    Uint64(u64),
    Float32(f32),
    Float64(f64),
    Wide(u64)
);

impl WireNode {
    #[inline(always)]
    fn of(node: &Node) -> Self {
        Self {
            length: node.length,
            validity: node.validity.as_deref().map(List::of).into(),
            values: Values::of(&node.values),
        }
    }

    /// # Safety
    /// As for [`List::take`].
    #[inline(always)]
    unsafe fn take(self) -> Node {
        // SAFETY: the caller's promise.
        unsafe {
            Node {
                length: self.length,
                validity: match self.validity {
                    Optional::Some(bits) => Some(bits.take()),
                    Optional::None => None,
                },
                values: self.values.take(),
            }
        }
    }
}

/// `result<column, failure>`.
#[repr(C, u8)]
enum Outcome {
    Column(List<WireNode>),
    Failure {
        message: List<u8>,
        row: Optional<u32>,
        properties: List<u32>,
    },
}

/// The last call's outcome and all that it points to, and room for the next input.
struct Kept {
    outcome: Outcome,
    wire_result: Vec<WireNode>,
    result: Vec<Node>,
    message: String,
    input: Vec<Node>,
}

thread_local! {
    static KEPT: RefCell<Kept> = const {
        RefCell::new(Kept {
            outcome: Outcome::Column(List { start: std::ptr::dangling(), len: 0 }),
            wire_result: Vec::new(),
            result: Vec::new(),
            message: String::new(),
            input: Vec::new(),
        })
    };
}

/// Adds `convert` of each item to `to`. Most lists have one, which an unrolled loop is slow to reach.
#[inline(always)]
fn extend<A, B>(to: &mut Vec<B>, from: &[A], convert: impl Fn(&A) -> B) {
    #[inline(never)]
    fn in_loop<A, B>(to: &mut Vec<B>, from: &[A], convert: impl Fn(&A) -> B) {
        to.extend(from.iter().map(convert));
    }
    match from {
        [only] => buffer::push(to, convert(only)),
        _ => in_loop(to, from, convert),
    }
}

impl Kept {
    #[inline(always)]
    fn run(&mut self, rows: usize, input: Vec<WireNode>) -> Result<Vec<Node>, Failure> {
        // SAFETY: the host gave each list to this call.
        extend(&mut self.input, &input, |node| unsafe { node.take() });
        drop(input);
        RUNNING.with_borrow_mut(|running| {
            let Some((Instance::Scalar(evaluate), site)) = running else {
                out_of_order()
            };
            let mut batch = Batch::new(site, rows, std::mem::take(&mut self.input));
            let result = evaluate(&mut batch);
            std::mem::forget(std::mem::replace(&mut self.input, batch.into_nodes()));
            self.input.clear();
            result
        })
    }

    #[inline(always)]
    fn keep_column(&mut self, nodes: Vec<Node>) -> Outcome {
        self.wire_result.clear();
        extend(&mut self.wire_result, &nodes, WireNode::of);
        std::mem::forget(std::mem::replace(&mut self.result, nodes));
        Outcome::Column(List::of(&self.wire_result))
    }

    #[cold]
    fn keep_failure(&mut self, Failure { error, row }: Failure) -> Outcome {
        self.message = error.to_string();
        Outcome::Failure {
            message: List::of(self.message.as_bytes()),
            row: row.into(),
            properties: List::of(&[]),
        }
    }
}

/// Gives the address of the outcome.
///
/// # Safety
/// The arguments are a `batch` that the host has lowered.
#[inline(always)]
pub unsafe fn evaluate(rows: usize, nodes: *const u8, len: usize) -> *const u8 {
    let start = nodes.cast();
    KEPT.with_borrow_mut(|kept| {
        kept.result = Vec::new();
        // SAFETY: the caller's promise.
        match kept.run(rows, unsafe { List { start, len }.take() }) {
            Ok(nodes) => kept.outcome = kept.keep_column(nodes),
            Err(failure) => kept.outcome = kept.keep_failure(failure),
        }
        (&raw const kept.outcome).cast()
    })
}
