//! Explains imports that no host will give, in terms of the dependencies that ask for them.

use std::collections::BTreeMap;
use std::fmt::Write;

use wasmparser::{Parser, Payload};

use crate::cargo::{self, Compiled};
use crate::{Crate, Error, Result};

const CONTRACT: &str = "wasm-udf:plugin/";
const SHOWN_NAMES: usize = 4;

/// Crates that reach for JavaScript, and the dependency line that stops them.
const WITHOUT_JAVASCRIPT: &[(&str, &str)] = &[
    (
        "chrono",
        r#"give it `default-features = false, features = ["std"]`, and take the time from the SDK"#,
    ),
    ("uuid", "replace its feature `js` with `rng-getrandom`"),
    ("getrandom", "turn off its feature `wasm_js` or `js`"),
    ("time", "turn off its feature `wasm-bindgen`"),
    ("jiff", "turn off its feature `js`"),
];

#[derive(Default)]
struct Interface<'a> {
    /// Names by module, for imports from outside the contract.
    foreign: BTreeMap<&'a str, Vec<&'a str>>,
    exports_contract: bool,
}

pub(crate) fn check(source: &Crate, compiled: &Compiled) -> Result<()> {
    let interface = read(&compiled.module).map_err(|error| Error::Component(error.to_string()))?;
    let package = source.package.name.to_string();
    if !interface.exports_contract {
        return Err(Error::NoExports { package });
    }
    if interface.foreign.is_empty() {
        return Ok(());
    }
    let (javascript, others): (Vec<_>, Vec<_>) = interface
        .foreign
        .iter()
        .partition(|(module, _)| module.starts_with("__wbindgen"));
    let mut advice = String::new();
    if let Some((module, _)) = javascript.first() {
        advice += &javascript_advice(source, module);
    }
    for (module, names) in others {
        advice += &general_advice(compiled, module, names);
    }
    advice.truncate(advice.trim_end().len());
    Err(Error::MissingImports { package, advice })
}

fn read(module: &[u8]) -> wasmparser::Result<Interface<'_>> {
    let mut interface = Interface::default();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    if !is_offered(import.module) {
                        let names = interface.foreign.entry(import.module).or_default();
                        names.push(import.name);
                    }
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    interface.exports_contract |= export?.name.starts_with(CONTRACT);
                }
            }
            _ => {}
        }
    }
    Ok(interface)
}

/// The contract, WASI 0.2, and what the component model gives a guest for its own resources.
fn is_offered(module: &str) -> bool {
    module.starts_with(CONTRACT)
        || module.starts_with("[export]")
        || (module.starts_with("wasi:") && module.contains("@0.2"))
}

fn javascript_advice(source: &Crate, module: &str) -> String {
    let tree = cargo::dependents(source, "wasm-bindgen");
    let mut advice = format!("`{module}` is JavaScript, which wasm-bindgen calls:\n");
    for line in tree.lines() {
        _ = writeln!(advice, "    {line}");
    }
    advice += "In Cargo.toml, turn off the feature that brings wasm-bindgen.\n";
    for (name, way_out) in WITHOUT_JAVASCRIPT {
        if tree.split_whitespace().any(|word| word == *name) {
            _ = writeln!(advice, "For {name}, {way_out}.");
        }
    }
    advice
}

fn general_advice(compiled: &Compiled, module: &str, names: &[&str]) -> String {
    let mut shown = names[..names.len().min(SHOWN_NAMES)].join("`, `");
    if names.len() > SHOWN_NAMES {
        shown += "`, `...";
    }
    let culprits = libraries_that_mention(compiled, names[0]);
    let asker = match culprits.as_slice() {
        [] => "the crate's own code".to_owned(),
        culprits => format!("the dependency {}", culprits.join(" or ")),
    };
    format!(
        "`{shown}` from `{module}`, asked for by {asker}. A plugin has no operating system and \
         no C library: turn off the feature that needs them, or use code in pure Rust.\n"
    )
}

/// Linking forgets where an import came from, but its name stands in that crate's archive.
fn libraries_that_mention<'a>(compiled: &'a Compiled, name: &str) -> Vec<&'a str> {
    let finder = memchr::memmem::Finder::new(name);
    let mentions = |file: &cargo_metadata::camino::Utf8PathBuf| {
        file.extension() == Some("rlib")
            && file.as_str().contains(crate::flags::TARGET)
            && std::fs::read(file).is_ok_and(|bytes| finder.find(&bytes).is_some())
    };
    compiled
        .artifacts
        .iter()
        .filter(|artifact| artifact.filenames.iter().any(mentions))
        .map(|artifact| artifact.target.name.as_str())
        .collect()
}
