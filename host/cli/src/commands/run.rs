use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::{Args, ValueHint};
use datafusion::logical_expr::LogicalPlan;
use indicatif::{ProgressBar, ProgressStyle};
use wasm_udf_shell::Session;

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
    let plugin = [(&arguments.plugin.path, arguments.plugin.sha256.as_ref())];
    let session = arguments
        .query
        .session(plugin, options, ReadOptions::default())?;
    let mut out = output.map_or_else(Destination::stdout, Destination::file)?;

    // The line feed ends a trailing comment.
    let select = format!("SELECT {}\n", arguments.expressions);
    let progress = progress_bar(&out);
    let (plan, table, input_format) = match rows_or_plan(&arguments, &session, &select).await? {
        Rows::None(plan) => (*plan, None, InputFormat::Text),
        Rows::From(path) => {
            let mut read = arguments.query.read.clone();
            read.whole_pieces = named_format == Some(Format::Parquet);
            let source = Source::open(path)?;
            let format = read.input_format.unwrap_or_else(|| source.format());
            let table = FileTable::open(source, format, &read)?.with_progress(progress.clone());
            session
                .context()
                .register_table("input", Arc::new(table.clone()))?;
            (
                session.plan(&format!("{select}FROM input")).await?,
                Some(table),
                format,
            )
        }
    };
    let format = named_format.unwrap_or(match input_format {
        _ if out.is_terminal() => Format::Table,
        InputFormat::Parquet if output.is_none() => Format::Csv,
        like_input => like_input.into(),
    });

    let (schema, jobs) = plan::jobs(session.context(), &plan, table.as_ref()).await?;
    let written = output::write(jobs, &schema, format, None, &mut out).await;
    progress.finish_and_clear();
    written?;
    Ok(out.finish()?)
}

enum Rows<'a> {
    From(&'a Path),
    None(Box<LogicalPlan>),
}

/// A script's standard input is often a pipe that nobody writes to, so without `--input` it is read
/// only if the expressions need rows.
async fn rows_or_plan<'a>(
    arguments: &'a Arguments,
    session: &Session,
    select: &str,
) -> Result<Rows<'a>> {
    let stdin = Rows::From(Path::new(STDIN));
    if let Some(path) = &arguments.input {
        return Ok(Rows::From(path));
    }
    if arguments.query.read.input_format.is_some() {
        return Ok(stdin);
    }
    match session.plan(select).await {
        Ok(plan) if plan::is_row_by_row(&plan) || !stdin_is_redirected() => {
            Ok(Rows::None(plan.into()))
        }
        Err(error) if !stdin_is_redirected() => Err(match error.to_string() {
            message if message.contains("field named") || message.contains("no tables") => {
                anyhow!("{message}\nThere is no input; name a file with --input, or pipe text in")
            }
            _ => error.into(),
        }),
        _ => Ok(stdin),
    }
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
