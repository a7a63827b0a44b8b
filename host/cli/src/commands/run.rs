use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use wasm_udf_host::Plugin;
use wasm_udf_shell::{ErrorKind, Session};

use super::plan;
use crate::input::{FileTable, InputFormat, ReadOptions, Source};
use crate::interrupt;
use crate::options::{PluginFile, QueryOptions};
use crate::output::{self, Destination, Format};

const STDIN: &str = "-";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    plugin: PluginFile,

    /// What would follow SELECT, such as '*, strip(name) AS clean'
    #[arg(value_name = "EXPR, ...", allow_hyphen_values = true)]
    expressions: String,

    /// A CSV, TSV, JSON Lines, Parquet or text file; - is standard input
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,

    /// Write to this file, whole or not at all; it may be the input
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    /// [default: by the output's extension; table on a terminal; else like the input]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    query: QueryOptions,
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::exit_cleanly()?;
    let output = arguments
        .output
        .as_deref()
        .filter(|path| *path != Path::new(STDIN));
    let named_format = match (arguments.format, output) {
        (None, Some(path)) => Format::of_file(path)?,
        (format, _) => format,
    };
    let options = wasm_udf_shell::Options {
        hive_column_names: false,
        permanent_functions: false,
        ..Default::default()
    };
    let runtime = arguments.query.sandbox.runtime();
    let plugins = [arguments.plugin.load(&runtime)?];
    let session = arguments
        .query
        .session(runtime, &plugins, options, ReadOptions::default())?;
    let mut out = output.map_or_else(Destination::stdout, Destination::file)?;

    // The line feed ends a trailing comment.
    let mut select = format!("SELECT {}\n", arguments.expressions);
    let progress = progress_bar(&out);
    let (mut table, mut input_format) = (None, InputFormat::Text);
    if let Some(path) = input(&arguments, &session, &select).await {
        let mut read = arguments.query.read.clone();
        read.whole_pieces = named_format == Some(Format::Parquet);
        let source = Source::open(path)?;
        input_format = read.format_of(&source);
        let file = FileTable::open(source, input_format, &read)?.with_progress(progress.clone());
        session
            .context()
            .register_table("input", Arc::new(file.clone()))?;
        select += "FROM input";
        table = Some(file);
    }
    let format = named_format.unwrap_or(match input_format {
        _ if out.is_terminal() => Format::Table,
        InputFormat::Parquet if output.is_none() => Format::Csv,
        like_input => like_input.into(),
    });

    let prefix = arguments.query.prefix.as_deref();
    let plan = session.plan(&select).await;
    let plan = plan.map_err(|error| {
        with_advice(
            &error,
            &plugins[0],
            prefix,
            table.as_ref().map(|_| input_format),
        )
    })?;
    let (schema, jobs) = plan::jobs(session.context(), &plan, table.as_ref()).await?;
    let written = output::write(jobs, &schema, format, None, &mut out).await;
    progress.finish_and_clear();
    written?;
    Ok(out.finish()?)
}

/// A script's standard input is often a pipe that nobody writes to, so without `--input` it is read
/// only if the expressions need rows.
async fn input<'a>(arguments: &'a Arguments, session: &Session, select: &str) -> Option<&'a Path> {
    if let Some(path) = &arguments.input {
        return Some(path);
    }
    let needs_rows = async || match session.plan(select).await {
        Ok(plan) => !plan::is_row_by_row(&plan),
        Err(_) => {
            let over_a_line = format!("{select}FROM (SELECT '' AS line) input");
            session.plan(&over_a_line).await.is_ok()
        }
    };
    let named = arguments.query.read.input_format.is_some() || arguments.query.read.implies_csv();
    (named || (stdin_is_redirected() && needs_rows().await)).then_some(Path::new(STDIN))
}

/// `input` is the input's format, if there is any.
fn with_advice(
    error: &wasm_udf_shell::Error,
    plugin: &Plugin,
    prefix: Option<&str>,
    input: Option<InputFormat>,
) -> Error {
    let advice = match (error.kind(), input) {
        (ErrorKind::UnknownFunction, _) => {
            let names = plugin.names(prefix, |_| false).into_iter().flatten();
            let names = Vec::from_iter(names.map(|(name, _)| name));
            &format!("The plugin has {}.", names.join(", "))
        }
        (ErrorKind::UnknownColumn, None) => {
            "Name a file with --input. Piped text has one column, `line`, unless --input-format \
             says otherwise."
        }
        (ErrorKind::UnknownColumn, Some(InputFormat::Text)) => {
            "The input was read as plain text; name its format with --input-format."
        }
        (ErrorKind::UnknownColumn, Some(InputFormat::Csv | InputFormat::Tsv)) => {
            "The names come from the first line. Leave out a title above the header with --skip \
             LINES, or name the columns with --columns."
        }
        _ => return error.clone().into(),
    };
    anyhow!("{error}\n{advice}")
}

/// A terminal and /dev/null are character devices.
fn stdin_is_redirected() -> bool {
    let stdin = io::stdin().as_fd().try_clone_to_owned().map(File::from);
    let metadata = stdin.and_then(|stdin| stdin.metadata());
    metadata.is_ok_and(|metadata| !metadata.file_type().is_char_device())
}

/// Rows that go to a terminal, perhaps through a pager, would be mixed up with a bar.
fn progress_bar(out: &Destination) -> ProgressBar {
    if !out.is_file() || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {eta} left");
    ProgressBar::new(1_000_000).with_style(style.expect("the template is valid"))
}
