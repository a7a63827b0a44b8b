//! Enough of WASI 0.2 for language runtimes to start: clocks, randomness and stdio.
//!
//! There are no files, sockets or environment behind it. Any other WASI function answers
//! `access-denied` if its type allows, and traps if not.

mod stdio;
mod time;

use wasmtime::StoreContextMut;
use wasmtime::component::types::{ComponentFunc, ComponentItem, Type};
use wasmtime::component::{Linker, LinkerInstance, Resource, ResourceType, Val};

use super::engine::ENGINE;
use super::instance::Context;
use crate::{Error, ErrorKind};

pub(super) use stdio::Stdio;

const MAX_RANDOM_BYTES: u64 = 1 << 20;

/// Every WASI resource is a bare number with no host state, so a flood of them costs nothing.
type Handle = Resource<()>;
type Store<'a> = StoreContextMut<'a, Context>;
type Definitions<'a> = LinkerInstance<'a, Context>;

pub(super) fn is_offered(import: &str) -> bool {
    import.starts_with("wasi:") && import.contains("@0.2.")
}

pub(super) fn define(
    linker: &mut Linker<Context>,
    import: &str,
    item: &ComponentItem,
) -> wasmtime::Result<()> {
    let ComponentItem::ComponentInstance(instance) = item else {
        wasmtime::bail!("`{import}` is no interface");
    };
    let interface = import.split('@').next().unwrap_or(import);
    let mut definitions = linker.instance(import)?;
    for (name, export) in instance.exports(&ENGINE) {
        match export.ty {
            ComponentItem::Resource(_) => {
                definitions.resource(name, ResourceType::host::<()>(), |_, _| Ok(()))?
            }
            ComponentItem::ComponentFunc(function) => {
                stdio::define(&mut definitions, interface, name)
                    .or_else(|| time::define(&mut definitions, interface, name))
                    .or_else(|| define_other(&mut definitions, interface, name))
                    .unwrap_or_else(|| deny(&mut definitions, interface, name, &function))?
            }
            _ => {}
        }
    }
    Ok(())
}

fn define_other(
    to: &mut Definitions<'_>,
    interface: &str,
    name: &str,
) -> Option<wasmtime::Result<()>> {
    Some(match (interface, name) {
        ("wasi:cli/environment", "get-environment") => {
            to.func_wrap(name, |_, ()| Ok((Vec::<(String, String)>::new(),)))
        }
        ("wasi:cli/environment", "get-arguments") => {
            to.func_wrap(name, |_, ()| Ok((Vec::<String>::new(),)))
        }
        ("wasi:cli/environment", "initial-cwd") => {
            to.func_wrap(name, |_, ()| Ok((None::<String>,)))
        }
        ("wasi:filesystem/preopens", "get-directories") => {
            to.func_wrap(name, |_, ()| Ok((Vec::<(Handle, String)>::new(),)))
        }
        ("wasi:sockets/instance-network", "instance-network") => {
            to.func_wrap(name, |_, ()| Ok((Handle::new_own(0),)))
        }
        ("wasi:random/random", "get-random-bytes")
        | ("wasi:random/insecure", "get-insecure-random-bytes") => {
            to.func_wrap(name, |store: Store<'_>, (length,): (u64,)| {
                store.data().check_deadline()?;
                wasmtime::ensure!(
                    length <= MAX_RANDOM_BYTES,
                    "it asked for over {MAX_RANDOM_BYTES} random bytes at once"
                );
                let mut bytes = vec![0u8; length as usize];
                getrandom::fill(&mut bytes).map_err(wasmtime::Error::msg)?;
                Ok((bytes,))
            })
        }
        ("wasi:random/random", "get-random-u64")
        | ("wasi:random/insecure", "get-insecure-random-u64") => {
            to.func_wrap(name, |_, ()| Ok((random()?,)))
        }
        ("wasi:random/insecure-seed", "insecure-seed") => {
            to.func_wrap(name, |_, ()| Ok(((random()?, random()?),)))
        }
        _ => return None,
    })
}

fn random() -> wasmtime::Result<u64> {
    getrandom::u64().map_err(wasmtime::Error::msg)
}

fn deny(
    to: &mut Definitions<'_>,
    interface: &str,
    name: &str,
    function: &ComponentFunc,
) -> wasmtime::Result<()> {
    const DENIED: &str = "access-denied";
    let can_answer = matches!(
        function.results().next(),
        Some(Type::Result(result)) if matches!(result.err(), Some(Type::Enum(codes)) if codes.names().any(|code| code == DENIED))
    );
    let refusal = format!(
        "it called {interface}#{name}, but the sandbox has no files, network or process to act on"
    );
    to.func_new(name, move |mut store, _, arguments, results| {
        if !can_answer {
            return Err(Error::new(ErrorKind::Trap, &refusal).into());
        }
        store.data().check_deadline()?;
        for argument in arguments {
            if let Val::Resource(handle) = argument {
                handle.resource_drop(&mut store)?;
            }
        }
        results[0] = Val::Result(Err(Some(Box::new(Val::Enum(DENIED.into())))));
        Ok(())
    })
}
