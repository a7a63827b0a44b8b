use std::fmt::{self, Display};

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use serde_json::{Value, json};
use wasm_udf_host::{Function, Parameter, Plugin, Signature, Source};

use crate::options::{PluginFile, Sandbox};
use crate::output::Destination;
use crate::report;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    plugin: PluginFile,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sandbox: Sandbox,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let plugin = arguments.plugin.load(&arguments.sandbox.runtime())?;
    if arguments.json {
        let json = format!("{:#}\n", plugin_json(&plugin));
        Ok(Destination::stdout()?.write_text(json.as_bytes())?)
    } else {
        report::result(Description(&plugin))
    }
}

struct Description<'a>(&'a Plugin);

impl Display for Description<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plugin = self.0;
        writeln!(out, "{} {}", plugin.name(), plugin.version())?;
        writeln!(out, "size     {}", ByteSize(plugin.bytes().len() as u64))?;
        writeln!(out, "sha256   {}", plugin.sha256())?;
        match plugin.imports() {
            [] => writeln!(out, "imports  none")?,
            imports => writeln!(out, "imports  {}", imports.join(", "))?,
        }
        for function in plugin.functions() {
            let volatile = if function.is_volatile() {
                ", volatile"
            } else {
                ""
            };
            writeln!(out, "\n{} ({}{volatile})", function.name(), function.kind())?;
            for alias in function.aliases() {
                writeln!(out, "  alias {alias}")?;
            }
            for signature in function.overloads() {
                writeln!(out, "  {signature}")?;
                for file in &signature.files {
                    writeln!(out, "      needs the added file {file}")?;
                }
                for line in signature.summary.lines().chain(signature.details.lines()) {
                    let line = format!("      {}", named(line, signature));
                    writeln!(out, "{}", line.trim_end())?;
                }
            }
        }
        Ok(())
    }
}

fn named(documentation: &str, signature: &Signature) -> String {
    documentation.replace("_FUNC_", &signature.name)
}

fn plugin_json(plugin: &Plugin) -> Value {
    json!({
        "name": plugin.name(),
        "version": plugin.version(),
        "size": plugin.bytes().len(),
        "sha256": plugin.sha256(),
        "imports": plugin.imports(),
        "functions": Value::from_iter(plugin.functions().iter().map(function_json)),
    })
}

fn function_json(function: &Function) -> Value {
    json!({
        "name": function.name(),
        "kind": function.kind().to_string(),
        "aliases": function.aliases(),
        "overloads": Value::from_iter(function.overloads().iter().map(signature_json)),
    })
}

fn signature_json(signature: &Signature) -> Value {
    json!({
        "signature": signature.to_string(),
        "parameters": Value::from_iter(signature.parameters.iter().map(parameter_json)),
        "variadic": signature.variadic,
        "returns": signature.returns.to_string(),
        "volatile": signature.volatile,
        "files": signature.files,
        "summary": named(&signature.summary, signature),
        "details": named(&signature.details, signature),
    })
}

fn parameter_json(parameter: &Parameter) -> Value {
    json!({
        "name": parameter.name,
        "type": parameter.data_type.to_string(),
        "source": match parameter.source {
            Source::Column => "column",
            Source::Constant => "constant",
            Source::File => "file",
        },
        "takes_null": parameter.takes_null,
        "default": parameter.default,
    })
}
