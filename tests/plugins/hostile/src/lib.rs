//! A plugin that misbehaves to order, written against the raw contract.
//!
//! Each function takes a text column and a constant [`Script`] in JSON. What happens before any
//! call is set by overwriting [`AT_LOAD`] in the built file.

#![cfg(target_arch = "wasm32")]

mod allocator;
mod faults;
mod manifest;

wit_bindgen::generate!({
    path: "../../../wit",
    inline: "
        package test:hostile;
        interface things { resource thing; }
        world hostile { include wasm-udf:plugin/udfs@1.0.0; export things; }
    ",
    generate_all,
    additional_derives: [serde::Deserialize],
});

use std::cell::{Cell, RefCell};

use exports::test::hostile::things;
use exports::wasm_udf::plugin::{aggregates, plugin, scalars, tables};
use wasm_udf::plugin::types::*;

/// The marker, then `ENTRY FAULT` padded with spaces.
static AT_LOAD: [u8; 64] = *b"misbehave at load:                                              ";

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Script {
    /// The entry point in which `fault` happens.
    at: String,
    fault: String,
    /// What `initialize` claims; text if empty.
    result_type: DataType,
    /// What every call returns, instead of its input.
    column: Option<Column>,
    parents: Vec<u32>,
    states: Option<Bytes>,
    /// Logged, and then returned as a failure of this row.
    failure: Option<(String, u32)>,
}

thread_local! {
    static SCRIPT: RefCell<Script> = RefCell::default();
    static STASH: RefCell<Option<Column>> = const { RefCell::new(None) };
    static ROWS_LEFT: Cell<u32> = const { Cell::new(0) };
}

fn at_load(entry: &str) -> Option<String> {
    // SAFETY: a static is always readable; the read is volatile since the file was patched after compiling.
    let setting = unsafe { (&raw const AT_LOAD).read_volatile() };
    let (at, fault) = std::str::from_utf8(&setting)
        .ok()?
        .split_once(':')?
        .1
        .trim()
        .split_once(' ')?;
    (at == entry).then(|| fault.into())
}

fn enter(entry: &str) -> Result<(), Failure> {
    if let Some(fault) = at_load(entry) {
        faults::commit(&fault);
    }
    SCRIPT.with_borrow(|script| {
        if script.at == entry {
            faults::commit(&script.fault);
        }
        match &script.failure {
            Some((message, row)) if entry != "initialize" => {
                wasm_udf::plugin::host::log(wasm_udf::plugin::host::Level::Info, message);
                Err(Failure {
                    message: message.clone(),
                    row: Some(*row),
                    properties: vec![],
                })
            }
            _ => Ok(()),
        }
    })
}

fn output(honest: Column) -> Column {
    SCRIPT.with_borrow(|script| match (script.at.as_str(), script.fault.as_str()) {
        ("output", "alias") => faults::aliased_nodes(),
        ("output", "huge") => texts(vec![0, 4 << 20], vec![b'x'; 4 << 20]),
        ("output", "stash") => STASH
            .replace(Some(honest))
            .unwrap_or_else(|| texts(vec![0, 0], vec![])),
        ("clean-up", fault) => {
            allocator::on_large_free(fault);
            honest
        }
        _ => script.column.clone().unwrap_or(honest),
    })
}

fn texts(offsets: Vec<u32>, data: Vec<u8>) -> Column {
    vec![Node {
        length: offsets.len() as u32 - 1,
        validity: None,
        values: Values::Bytes(Bytes { offsets, data }),
    }]
}

/// Runs when the component is instantiated.
#[unsafe(no_mangle)]
extern "C" fn _initialize() {
    _ = enter("start");
}

struct Hostile;

impl plugin::Guest for Hostile {
    fn describe() -> Manifest {
        _ = enter("describe");
        manifest::describe(at_load("manifest").as_deref())
    }

    fn initialize(call: Call) -> Result<Binding, Failure> {
        let ArgumentValue::Constant(constant) = &call.arguments[1].value else {
            unreachable!()
        };
        let Values::Bytes(json) = &constant[0].values else {
            unreachable!()
        };
        let script: Script = serde_json::from_slice(&json.data).map_err(|error| Failure {
            message: format!("bad script: {error}"),
            row: None,
            properties: vec![],
        })?;
        let claimed = Some(script.result_type.clone()).filter(|fields| !fields.is_empty());
        if script.at == "allocator" {
            allocator::on_large_allocation(&script.fault);
        }
        SCRIPT.set(script);
        enter("initialize")?;
        Ok(Binding {
            result_type: claimed.unwrap_or_else(|| manifest::plain(Kind::Text)),
            properties: vec![],
        })
    }
}

impl scalars::Guest for Hostile {
    fn evaluate(input: Batch) -> Result<Column, Failure> {
        enter("evaluate")?;
        SCRIPT.with_borrow(|script| match script.at.as_str() {
            "destructor" => drop(things::Thing::new(Thing)),
            "discard" => std::mem::forget(things::Thing::new(Thing)),
            _ => {}
        });
        Ok(output(input.nodes))
    }
}

impl tables::Guest for Hostile {
    fn start(_: Batch) -> Result<(), Failure> {
        ROWS_LEFT
            .set(SCRIPT.with_borrow(|script| if script.fault == "huge" { u32::MAX } else { 1 }));
        enter("table-start")
    }

    fn next(_: u32) -> Result<Option<tables::Rows>, Failure> {
        enter("next")?;
        if ROWS_LEFT.replace(ROWS_LEFT.get().saturating_sub(1)) == 0 {
            return Ok(None);
        }
        let parents = SCRIPT.with_borrow(|script| {
            script
                .column
                .as_ref()
                .map_or(vec![0], |_| script.parents.clone())
        });
        Ok(Some(tables::Rows {
            parents,
            values: output(texts(vec![0, 0], vec![])),
        }))
    }
}

impl aggregates::Guest for Hostile {
    fn update(_: Vec<u32>, _: Batch) -> Result<(), Failure> {
        enter("update")
    }

    fn save(slots: Vec<u32>) -> Result<Bytes, Failure> {
        enter("save")?;
        let honest = Bytes {
            offsets: vec![0; slots.len() + 1],
            data: vec![],
        };
        Ok(SCRIPT
            .with_borrow(|script| script.states.clone())
            .unwrap_or(honest))
    }

    fn merge(_: Vec<u32>, _: Bytes) -> Result<(), Failure> {
        enter("merge")
    }

    fn finish(slots: Vec<u32>) -> Result<Column, Failure> {
        enter("finish")?;
        Ok(output(texts(vec![0; slots.len() + 1], vec![])))
    }

    fn clear(_: Vec<u32>) {
        _ = enter("clear");
    }
}

struct Thing;

impl things::GuestThing for Thing {}

impl things::Guest for Hostile {
    type Thing = Thing;
}

impl Drop for Thing {
    fn drop(&mut self) {
        SCRIPT.with_borrow(|script| faults::commit(&script.fault));
    }
}

export!(Hostile);
