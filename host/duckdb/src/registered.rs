//! A plugin's function as DuckDB's catalog holds it.

use std::fmt::Display;
use std::io;
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use wasm_udf_host::{Function, Query, SideFiles};

use crate::api::Context;
use crate::lock;

/// DuckDB cannot drop or replace a function, so loading a plugin again replaces what is in here.
pub struct Registered {
    pub name: String,
    current: Mutex<Arc<Loaded>>,
}

/// A function with the options of the load that brought it.
pub struct Loaded {
    pub function: Function,
    pub files: SideFiles,
    pub null_on_error: bool,
    pub total_memory: u64,
}

impl Registered {
    pub fn new(name: String, loaded: Loaded) -> Self {
        Self {
            name,
            current: Mutex::new(Arc::new(loaded)),
        }
    }

    pub fn current(&self) -> Arc<Loaded> {
        Arc::clone(&lock(&self.current))
    }

    pub fn replace(&self, loaded: Loaded) {
        *lock(&self.current) = Arc::new(loaded);
    }
}

impl Loaded {
    /// Settings for a query that starts now, and reads side files as `context` allows.
    pub fn query(&self, context: Option<&Context>) -> Query {
        let context = context.cloned();
        let mut files = self.files.clone();
        files.read_with(move |path, limit| match &context {
            Some(context) => context.read_file(path, limit),
            None => Err(io::Error::other(
                "DuckDB lets no aggregate open a file, so add it with wasm_udf_load's `files` \
                 option and give its base name here",
            )),
        });
        Query::new()
            .with_files(files)
            .with_null_on_error(self.null_on_error)
    }

    /// An error of the extension's own, worded as the runtime's are.
    pub fn error(&self, cause: impl Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.function)
    }
}
