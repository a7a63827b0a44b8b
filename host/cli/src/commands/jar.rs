use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, ValueHint};

use crate::options::{PluginFile, Sandbox};
use crate::report;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    plugin: PluginFile,

    /// Where to write the jar [default: NAME.jar]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    /// Put NAME_ before the name of each function
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,

    /// Add the native library for another platform, such as linux-aarch64 (repeatable)
    #[arg(long, value_name = "PLATFORM=FILE", value_parser = platform_and_file)]
    native: Vec<(String, PathBuf)>,

    #[command(flatten)]
    sandbox: Sandbox,
}

fn platform_and_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (platform, file) = text.split_once('=').ok_or("write PLATFORM=FILE")?;
    Ok((platform.to_owned(), file.into()))
}

pub fn execute(arguments: Arguments) -> Result<()> {
    let plugin = arguments.plugin.load(&arguments.sandbox.runtime())?;
    // The file's name, since the name inside is the plugin's own choice.
    let name = arguments.plugin.path.file_name().unwrap_or_default();
    let output = (arguments.output).unwrap_or_else(|| PathBuf::from(name).with_extension("jar"));
    let options = wasm_udf_jar::Options {
        prefix: arguments.prefix,
        natives: arguments.native,
        runtime_jar: None,
    };
    let sql =
        wasm_udf_jar::write(&plugin, &output, &options).map_err(|error| anyhow!("{error:#}"))?;
    report::result(sql)
}
