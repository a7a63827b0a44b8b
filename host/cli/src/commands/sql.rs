use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueHint};
use tokio::signal::unix::SignalKind;

use super::prompt;
use super::statement::Shell;
use crate::input::read_text;
use crate::options::{QueryOptions, load};
use crate::output::{Destination, Format};
use crate::{interrupt, report};

#[derive(Args)]
pub struct Arguments {
    /// Load a plugin's functions under their own names (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    plugin: Vec<PathBuf>,

    /// Refuse a --plugin unless its SHA-256 is this; give one for each, in the same order
    #[arg(long, value_name = "HEX")]
    sha256: Vec<String>,

    /// Run these statements
    #[arg(
        short = 'e',
        long = "execute",
        value_name = "SQL",
        allow_hyphen_values = true
    )]
    statements: Option<String>,

    /// Run the statements in this file [default: standard input, or a prompt on a terminal]
    #[arg(short, long, conflicts_with = "statements", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,

    /// The folder for tables and permanent functions; made on the first write
    #[arg(long, value_name = "DIR", default_value = "warehouse", value_hint = ValueHint::DirPath)]
    warehouse: PathBuf,

    /// Any but parquet, which holds only one result [default: table on a terminal, else text]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    query: QueryOptions,
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    let pins = &arguments.sha256;
    if !pins.is_empty() && pins.len() != arguments.plugin.len() {
        bail!("give one --sha256 for each --plugin, in the same order");
    }
    if arguments.format == Some(Format::Parquet) {
        bail!(
            "a script may give several results, and Parquet holds one; use `wasm-udf run --output`, \
             or INSERT OVERWRITE DIRECTORY ... STORED AS PARQUET"
        );
    }
    let runtime = arguments.query.sandbox.runtime();
    let plugins = (arguments.plugin.iter().enumerate())
        .map(|(index, path)| load(&runtime, path, pins.get(index).map(String::as_str)))
        .collect::<Result<Vec<_>>>()?;
    let options = wasm_udf_shell::Options {
        warehouse: arguments.warehouse,
        ..Default::default()
    };
    let read = &arguments.query.read;
    let mut out = Destination::stdout()?;
    let shell = Shell {
        session: arguments
            .query
            .session(runtime, &plugins, options, read.clone())?,
        format: (arguments.format).unwrap_or(if out.is_terminal() {
            Format::Table
        } else {
            Format::Text
        }),
    };

    let (script, origin) = match (arguments.statements, &arguments.file) {
        (Some(statements), _) => (statements, String::new()),
        (None, Some(file)) => (
            read_text(file, read.encoding)?,
            format!("{}, ", file.display()),
        ),
        (None, None) if io::stdin().is_terminal() => {
            return prompt::converse(shell, &mut out).await;
        }
        (None, None) => (read_text(Path::new("-"), read.encoding)?, String::new()),
    };
    run_script(&shell, &script, &origin, &mut out).await
}

async fn run_script(
    shell: &Shell,
    script: &str,
    origin: &str,
    out: &mut Destination,
) -> Result<()> {
    let statements = wasm_udf_shell::split(script);
    for (index, statement) in statements.iter().enumerate() {
        if prompt::is_farewell(&statement.text) {
            break;
        }
        match shell.execute(&statement.text, out).await {
            Ok(_) => {}
            Err(error) if report::is_closed_pipe(&error) => {
                // Success would claim that the remaining statements ran.
                if index + 1 < statements.len() {
                    interrupt::exit(SignalKind::pipe());
                }
            }
            Err(error) if origin.is_empty() && statements.len() == 1 => return Err(error),
            Err(error) => return Err(anyhow!("{origin}line {}: {error}", statement.line)),
        }
    }
    Ok(())
}
