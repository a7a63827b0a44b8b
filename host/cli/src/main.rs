//! The `wasm-udf` command. Results go to stdout, and everything else to stderr.

mod cases;
mod commands;
mod input;
mod interrupt;
mod json;
mod options;
mod ordered;
mod output;
mod report;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use commands::{build, inspect, jar, new, run, sql, test};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes, tests and runs SQL functions that are written in Rust and sandboxed in WebAssembly.
#[derive(Parser)]
#[command(name = "wasm-udf", version)]
enum Command {
    /// Make a plugin crate that builds and passes its tests as it is
    New(new::Arguments),
    /// Build a crate into a plugin, and check that it loads
    Build(build::Arguments),
    /// Show a plugin's functions, documentation, size and imports
    Inspect(inspect::Arguments),
    /// Check a plugin's functions against files of cases
    Test(test::Arguments),
    /// Evaluate expressions for each row of a file, or once
    Run(run::Arguments),
    /// Run SQL, with Hive's statements for functions and tables
    Sql(sql::Arguments),
    /// Pack a plugin as a jar for Spark and Hive, and print the SQL that loads it
    Jar(jar::Arguments),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::New(arguments) => new::execute(&arguments),
        Command::Build(arguments) => build::execute(&arguments),
        Command::Inspect(arguments) => inspect::execute(&arguments),
        Command::Test(arguments) => test::execute(&arguments),
        Command::Run(arguments) => on_all_cores(run::execute(arguments)),
        Command::Sql(arguments) => on_all_cores(sql::execute(arguments)),
        Command::Jar(arguments) => jar::execute(arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "wasm-udf", &mut script);
            report::result(String::from_utf8_lossy(&script))
        }
    }
}

fn on_all_cores(command: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(command);
    // After a failure, other tasks may still be inside a guest or waiting for input.
    runtime.shutdown_background();
    outcome
}

fn main() -> ExitCode {
    match execute(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if report::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            report::error(&error);
            ExitCode::FAILURE
        }
    }
}
