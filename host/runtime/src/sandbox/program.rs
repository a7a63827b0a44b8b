//! A compiled and linked plugin, from which instances are started.

use std::path::Path;

use wasmtime::Store;
use wasmtime::component::{self, Component, InstancePre};

use super::compile::compile;
use super::engine::{ENGINE, with_room_to_run};
use super::imports::link;
use super::instance::{Context, Grant, Instance};
use crate::contract::evaluate::Evaluate;
use crate::contract::{PACKAGE, VERSION, aggregates, plugin, scalars, tables};
use crate::{Error, FunctionKind, Result};

pub(crate) struct Program {
    linked: InstancePre<Context>,
    pub imports: Vec<String>,
}

/// One of the contract's exported interfaces.
pub(crate) trait Interface: Sized {
    fn find(
        program: &Program,
        store: &mut Store<Context>,
        instance: &component::Instance,
    ) -> wasmtime::Result<Self>;
}

macro_rules! interfaces {
    ($($name:ident),*) => {$(
        impl Interface for $name::Guest {
            fn find(program: &Program, store: &mut Store<Context>, instance: &component::Instance) -> wasmtime::Result<Self> {
                $name::GuestIndices::new(&program.linked)?.load(store, instance)
            }
        }
    )*};
}
interfaces!(plugin, scalars, tables, aggregates);

impl Interface for Evaluate {
    fn find(
        program: &Program,
        store: &mut Store<Context>,
        instance: &component::Instance,
    ) -> wasmtime::Result<Self> {
        let guest = scalars::Guest::find(program, store, instance)?;
        Self::new(store, &guest)
    }
}

impl<A: Interface, B: Interface> Interface for (A, B) {
    fn find(
        program: &Program,
        store: &mut Store<Context>,
        instance: &component::Instance,
    ) -> wasmtime::Result<Self> {
        Ok((
            A::find(program, store, instance)?,
            B::find(program, store, instance)?,
        ))
    }
}

impl Program {
    pub fn new(bytes: &[u8], sha256: &str, cache: Option<&Path>) -> Result<Self> {
        with_room_to_run(|| {
            let component = compile(bytes, sha256, cache)?;
            check_world(&component)?;
            let linked = link(&component)?
                .instantiate_pre(&component)
                .map_err(mismatch)?;
            let imports = component
                .component_type()
                .imports(&ENGINE)
                .map(|(name, _)| name.into())
                .collect();
            Ok(Self { linked, imports })
        })
    }

    pub fn start<I: Interface>(&self, grant: &Grant) -> Result<(Instance, I)> {
        let mut instance = Instance::new(grant);
        let interface = instance.call(|store| {
            let started = self.linked.instantiate(&mut *store)?;
            Ok(I::find(self, store, &started).map_err(mismatch)?)
        })?;
        Ok((instance, interface))
    }

    pub fn check_exports(&self, kind: FunctionKind) -> Result<()> {
        match kind {
            FunctionKind::Scalar => scalars::GuestIndices::new(&self.linked).map(drop),
            FunctionKind::Table => tables::GuestIndices::new(&self.linked).map(drop),
            FunctionKind::Aggregate => aggregates::GuestIndices::new(&self.linked).map(drop),
        }
        .map_err(mismatch)
    }
}

fn check_world(component: &Component) -> Result<()> {
    let entry = format!("{PACKAGE}plugin@");
    let world = component.component_type();
    let exports: Vec<_> = world.exports(&ENGINE).map(|(name, _)| name).collect();
    let major = |version: &str| version.split('.').next().map(str::to_owned);
    let versions: Vec<_> = exports
        .iter()
        .filter_map(|name| name.strip_prefix(&entry))
        .collect();
    if versions
        .iter()
        .any(|version| major(version) == major(VERSION))
    {
        return Ok(());
    }
    Err(Error::invalid_plugin(match versions.first() {
        Some(version) => format!(
            "it is built for version {version} of the contract, and this host has {VERSION}; \
             upgrade wasm-udf, or build the plugin with this version's SDK"
        ),
        None => format!(
            "it is a component of another world, which exports [{}] and not `{entry}{VERSION}`; \
             build it against wasm-udf's contract",
            exports.join(", ")
        ),
    }))
}

fn mismatch(error: wasmtime::Error) -> Error {
    Error::invalid_plugin(format!(
        "it does not match version {VERSION} of the contract ({error:#}); \
         upgrade wasm-udf, or build the plugin against this version"
    ))
}
