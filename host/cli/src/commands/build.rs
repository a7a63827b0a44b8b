use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::{Args, ValueHint};
use wasm_udf_build::Crate;

use crate::options::Sandbox;
use crate::report::{self, counted};

#[derive(Args)]
pub struct Arguments {
    /// The crate's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Where to write the plugin [default: NAME.wasm in the crate's folder]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    #[command(flatten)]
    sandbox: Sandbox,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let source = Crate::at(&arguments.directory)?;
    let built = source.build()?;
    // Loading also leaves the compiled code in the cache, ready for the first query.
    let plugin = arguments.sandbox.runtime().load(built.bytes())?;

    let beside_manifest = || source.directory().join(format!("{}.wasm", source.name()));
    let path = arguments.output.clone().unwrap_or_else(beside_manifest);
    built.write_to(&path)?;
    let functions = counted(plugin.functions().len(), "function");
    let size = ByteSize(built.bytes().len() as u64);
    report::note(format_args!("Built {}: {functions}, {size}", plugin.name()));
    report::result(format_args!("{}\n", path.display()))
}
