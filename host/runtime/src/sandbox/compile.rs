//! From a plugin's bytes to native code.

use std::path::Path;

use wasmparser::{ComponentInstance, Parser, Payload};
use wasmtime::component::Component;

use super::cache::Entry;
use super::engine::ENGINE;
use crate::{Error, Result};

const MAX_NESTED_INSTANCES: u64 = 4096;

pub(super) fn compile(bytes: &[u8], sha256: &str, cache: Option<&Path>) -> Result<Component> {
    check_format(bytes)?;
    let entry = cache.map(|folder| Entry::new(folder, sha256));
    if let Some(component) = entry.as_ref().and_then(Entry::read) {
        return Ok(component);
    }
    let damaged = |error: &dyn std::fmt::Display| {
        Error::invalid_plugin(format!(
            "it is no valid WebAssembly component ({error}); build or copy it again"
        ))
    };
    if nested_instances(bytes).map_err(|error| damaged(&error))? > MAX_NESTED_INSTANCES {
        return Err(Error::invalid_plugin(format!(
            "its nested components could make more than {MAX_NESTED_INSTANCES} instances"
        )));
    }
    // Threads of its own: a forked child would wait forever for those of a shared pool.
    let threads = rayon::ThreadPoolBuilder::new().build();
    let threads = threads
        .map_err(|error| Error::invalid_plugin(format!("cannot start compiling it: {error}")))?;
    let component = threads.install(|| Component::from_binary(&ENGINE, bytes));
    let component = component.map_err(|error| damaged(&error.root_cause()))?;
    if let Some(entry) = entry {
        let _ = entry.write(&component);
    }
    Ok(component)
}

fn check_format(bytes: &[u8]) -> Result<()> {
    if Parser::is_component(bytes) {
        return Ok(());
    }
    Err(Error::invalid_plugin(if Parser::is_core_wasm(bytes) {
        "it is a core WebAssembly module, not a component; build it with `wasm-udf build`"
    } else if bytes.starts_with(b"PK\x03\x04") {
        "it is a jar or zip file, not WebAssembly; port the function to Rust and build it with `wasm-udf build`"
    } else {
        "it is not a WebAssembly file; give the .wasm that `wasm-udf build` writes"
    }))
}

/// An upper bound on the component instances that compiling would expand, which a small file can
/// make astronomical by having each level instantiate the one below twice.
fn nested_instances(bytes: &[u8]) -> wasmparser::Result<u64> {
    let mut bound = 1u64;
    let mut open = Vec::new();
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => open.push(0u64),
            Payload::End(_) => bound = bound.saturating_mul(open.pop().unwrap_or(0).max(1)),
            Payload::ComponentInstanceSection(instances) => {
                for instance in instances {
                    if let (ComponentInstance::Instantiate { .. }, Some(count)) =
                        (instance?, open.last_mut())
                    {
                        *count += 1;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(bound)
}
