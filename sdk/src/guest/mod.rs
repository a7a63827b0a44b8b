//! The contract's exports: the only code that knows the generated bindings.

#[cfg(feature = "allocator")]
mod allocator;
mod evaluate;
mod manifest;
mod random;
mod report;

use std::cell::RefCell;
use std::marker::PhantomData;

use bindings::exports::wasm_udf::plugin::{aggregates, plugin, tables};
use bindings::wasm_udf::plugin::types as wit;

pub use evaluate::evaluate;

use crate::node::{Bytes, Node};
use crate::run::{self, Argument, ArgumentValue, Batch, Failure, Instance, Plugin, Site};
use crate::{Error, SideFile, TimestampTz, clock};

#[allow(missing_docs, clippy::undocumented_unsafe_blocks)]
pub mod bindings {
    wit_bindgen::generate!({
        world: "udfs",
        pub_export_macro: true,
        export_macro_name: "export_component",
        skip: ["evaluate"],
        with: {
            "wasm-udf:plugin/types@1.0.0/node": crate::node::Node,
            "wasm-udf:plugin/types@1.0.0/values": crate::node::Values,
            "wasm-udf:plugin/types@1.0.0/bytes": crate::node::Bytes,
            "wasm-udf:plugin/types@1.0.0/slices": crate::node::Slices,
        },
    });
}

pub struct Component<P>(PhantomData<P>);

thread_local! {
    static RUNNING: RefCell<Option<(Instance, &'static Site)>> = const { RefCell::new(None) };
}

/// Runs `$body` on the instance, which must be of the kind `$kind`.
macro_rules! running {
    (|$kind:ident($function:ident), $site:pat_param| $body:expr) => {
        RUNNING.with_borrow_mut(|running| match running {
            Some((Instance::$kind($function), $site)) => $body,
            _ => out_of_order(),
        })
    };
}

#[cold]
fn out_of_order() -> ! {
    panic!("the host has not initialized a function of this kind")
}

impl From<Failure> for wit::Failure {
    #[cold]
    fn from(Failure { error, row }: Failure) -> Self {
        Self {
            message: error.to_string(),
            row,
            properties: Vec::new(),
        }
    }
}

#[inline]
fn batch(site: &'static Site, input: wit::Batch) -> Batch {
    Batch::new(site, input.rows as usize, input.nodes)
}

fn side_file(file: wit::SideFile) -> SideFile {
    SideFile::new(file.name, file.content)
}

fn argument(argument: wit::Argument) -> Result<Argument, Error> {
    Ok(Argument {
        data_type: manifest::read_type(&mut argument.data_type.into_iter())?.1,
        value: match argument.value {
            wit::ArgumentValue::Column => ArgumentValue::Column,
            wit::ArgumentValue::Constant(nodes) => ArgumentValue::Constant(nodes),
            wit::ArgumentValue::File(file) => ArgumentValue::File(side_file(file)),
        },
    })
}

impl<P: Plugin> plugin::Guest for Component<P> {
    fn describe() -> wit::Manifest {
        report::install();
        manifest::describe(P::NAME, P::VERSION, &P::definitions())
    }

    fn initialize(call: wit::Call) -> Result<wit::Binding, wit::Failure> {
        report::install();
        initialize(&P::definitions(), call).map_err(|error| Failure::from(error).into())
    }
}

fn initialize(definitions: &[run::Definition], call: wit::Call) -> Result<wit::Binding, Error> {
    random::seed(
        call.seed
            .try_into()
            .map_err(|_| "the host's seed is not 32 bytes long")?,
    );
    clock::QUERY_START.get_or_init(|| TimestampTz::from_micros(call.now));

    let overloads = run::overloads(definitions);
    let overload = overloads
        .get(call.function as usize)
        .ok_or("there is no such function")?;
    let arguments = call
        .arguments
        .into_iter()
        .map(argument)
        .collect::<Result<_, _>>()?;
    let files = call.files.into_iter().map(side_file).collect();
    let (instance, site) = run::start(overload, arguments, files, call.null_on_error)?;
    RUNNING.set(Some((instance, site)));

    let result_type = manifest::result_fields(overload.definition, &site.result_type);
    Ok(wit::Binding {
        result_type,
        properties: Vec::new(),
    })
}

impl<P> tables::Guest for Component<P> {
    fn start(input: wit::Batch) -> Result<(), wit::Failure> {
        running!(|Table(table), site| table.start(batch(site, input)));
        Ok(())
    }

    fn next(limit: u32) -> Result<Option<tables::Rows>, wit::Failure> {
        let rows = running!(|Table(table), _| table.next(limit as usize))?;
        Ok(rows.map(|(parents, values)| tables::Rows { parents, values }))
    }
}

impl<P> aggregates::Guest for Component<P> {
    fn update(slots: Vec<u32>, input: wit::Batch) -> Result<(), wit::Failure> {
        Ok(running!(
            |Aggregate(groups), site| groups.update(&slots, &batch(site, input))
        )?)
    }

    fn save(slots: Vec<u32>) -> Result<Bytes, wit::Failure> {
        Ok(running!(|Aggregate(groups), _| groups.save(&slots))?)
    }

    fn merge(slots: Vec<u32>, states: Bytes) -> Result<(), wit::Failure> {
        Ok(running!(
            |Aggregate(groups), _| groups.merge(&slots, &states)
        )?)
    }

    fn finish(slots: Vec<u32>) -> Result<Vec<Node>, wit::Failure> {
        Ok(running!(
            |Aggregate(groups), site| groups.finish(&slots, site)
        )?)
    }

    fn clear(slots: Vec<u32>) {
        running!(|Aggregate(groups), _| groups.clear(&slots));
    }
}
