//! The types in `wit/`, and the checks on what a plugin says about itself.

pub(crate) mod data_type;
pub(crate) mod evaluate;
pub(crate) mod manifest;

mod bindings {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "udfs",
        ownership: Borrowing { duplicate_if_necessary: true },
        imports: { default: trappable },
    });
}

pub(crate) use bindings::exports::wasm_udf::plugin::{aggregates, plugin, scalars, tables};
pub(crate) use bindings::wasm_udf::plugin::{host, types as wire};

use crate::{Error, ErrorKind};

pub(crate) const PACKAGE: &str = "wasm-udf:plugin/";
pub(crate) const VERSION: &str = "1.0.0";

impl wire::Failure {
    pub(crate) fn into_error(self, kind: ErrorKind) -> Error {
        Error::new(kind, self.message).at_row(self.row.map(|row| row as usize))
    }
}
