//! Everything that touches Wasmtime: compiling, linking, and running a guest within its limits.

mod cache;
mod compile;
mod engine;
mod imports;
mod instance;
mod memory;
mod program;
mod stopwatch;
mod wasi;

pub(crate) use engine::TICK;
pub(crate) use instance::{Grant, Instance};
pub(crate) use memory::in_use as memory_in_use;
pub(crate) use program::{Interface, Program};
