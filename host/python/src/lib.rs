//! `wasm_udf._native`: the runtime's handles as Python objects.
//!
//! It knows Arrow and plain Python values. What belongs to one engine is in the Python package.

mod aggregate;
mod call;
mod column;
mod error;
mod from_python;
mod import;
mod interrupt;
mod pieces;
mod plugin;
mod rows;
mod threads;
mod to_python;

// The system's allocator returns each large result to the kernel, and the next one faults it in.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::Call;
    #[pymodule_export]
    use crate::column::Column;
    #[pymodule_export]
    use crate::plugin::{Function, Options, Plugin};
    #[pymodule_export]
    use crate::rows::Rows;
}
