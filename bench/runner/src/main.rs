//! Prints Markdown tables of times and ratios. Every answer is checked before it is timed.
//!
//! Usage: runner PEER.wasm [SECTION...], where the sections are kernels, shipped, shapes and scaling.

mod data;
mod kernel;
mod peer;
mod scaling;
mod sections;
mod timing;

use std::path::Path;

use anyhow::{Context, Result};
use wasm_udf_host::arrow_array::ArrayRef;
use wasm_udf_host::{Argument, Plugin, Query, Runtime, Scalar, SideFiles, TextLayout};

/// The plugins under test, all with default limits.
struct Sides {
    ours: Plugin,
    peer: arrow_udf_runtime::wasm::Runtime,
    peer_bytes: Vec<u8>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let peer_bytes = std::fs::read(arguments.next().context("give the peer's .wasm")?)?;
    let wanted: Vec<_> = arguments.collect();
    let sides = Sides {
        ours: build("../ours")?,
        peer: arrow_udf_runtime::wasm::Runtime::new(&peer_bytes)?,
        peer_bytes,
    };
    let sections = [
        ("kernels", sections::kernels as fn(&Sides) -> Result<()>),
        ("shipped", sections::shipped),
        ("shapes", sections::shapes),
        ("scaling", scaling::all),
    ];
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section(&sides)?;
        }
    }
    Ok(())
}

fn build(folder: &str) -> Result<Plugin> {
    let source = wasm_udf_build::Crate::at(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))?;
    Ok(Runtime::new().load(source.quiet().build()?.bytes())?)
}

fn shipped(name: &str) -> Result<Plugin> {
    build(&format!("../../guest-udfs/{name}"))
}

/// As the DataFusion, DuckDB and Polars adapters ask, with `terms` terms in `terms.txt`.
fn query(terms: usize) -> Query {
    let mut files = SideFiles::new();
    files.add("terms.txt", kernels::terms(terms).join("\n"));
    Query::new()
        .with_text_layout(TextLayout::Views)
        .with_files(files)
}

fn columns(arguments: &[ArrayRef]) -> Vec<Argument> {
    arguments
        .iter()
        .map(|array| Argument::Column(array.data_type().clone()))
        .collect()
}

fn bind(plugin: &Plugin, name: &str, arguments: &[ArrayRef]) -> Result<Scalar> {
    Ok(plugin
        .function(name)?
        .bind_scalar(&columns(arguments), &query(kernels::TERMS))?)
}
