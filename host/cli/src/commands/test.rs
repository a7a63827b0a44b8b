use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueHint};
use wasm_udf_host::Plugin;

use crate::cases::{self, Setting};
use crate::input::{encoding, read_text};
use crate::options::{PluginFile, Sandbox};
use crate::report::{self, counted};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    plugin: PluginFile,

    /// Files named FUNCTION.jsonl or FUNCTION.anything.jsonl, or folders of them
    #[arg(required = true, value_hint = ValueHint::AnyPath)]
    cases: Vec<PathBuf>,

    /// Add a side file, under its base name (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    add_file: Vec<PathBuf>,

    /// The case files' encoding [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static encoding_rs::Encoding>,

    #[command(flatten)]
    sandbox: Sandbox,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let plugin = arguments.plugin.load(&arguments.sandbox.runtime())?;
    let mut tally = Tally::default();
    for path in &arguments.cases {
        for file in case_files(path)? {
            test_file(&plugin, &file, arguments, &mut tally)?;
        }
    }
    print(format_args!(
        "{} passed, {} failed\n",
        tally.passed, tally.failed
    ));
    if tally.failed > 0 {
        bail!("{} failed", counted(tally.failed, "case"));
    }
    Ok(())
}

/// The exit status must tell of a failure even if nobody reads to the end.
fn print(text: std::fmt::Arguments) {
    _ = report::result(text);
}

fn case_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let unreadable = |error| anyhow!("cannot read {}: {error}", path.display());
    let entries = fs::read_dir(path).map_err(unreadable)?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_hidden = name.starts_with('.');
        if !is_hidden && (name.ends_with(".json") || name.contains(".jsonl.")) {
            report::note(format_args!(
                "{} is not run: a case file ends in .jsonl",
                file.display()
            ));
        }
        !is_hidden && name.ends_with(".jsonl")
    });
    files.sort();
    if files.is_empty() {
        bail!(
            "no case ran: {} holds no FUNCTION.jsonl file",
            path.display()
        );
    }
    Ok(files)
}

fn test_file(plugin: &Plugin, file: &Path, arguments: &Arguments, tally: &mut Tally) -> Result<()> {
    let text = read_text(file, arguments.encoding)?;
    let shown = file.display();
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let function = plugin
        .function(name.split('.').next().unwrap_or_default())
        .map_err(|error| {
            anyhow!("{shown}: a case file is named after its function, and {error}")
        })?;
    let setting = Setting {
        function: &function,
        folder: file.parent().unwrap_or(file),
        added_files: &arguments.add_file,
    };

    let mut here = Tally::default();
    for (line, case) in (1..)
        .zip(text.lines())
        .filter(|(_, case)| !case.trim().is_empty())
    {
        let verdict = cases::check(case, &setting);
        match verdict.map_err(|error| anyhow!("{shown}, line {line}: {error}"))? {
            None => here.passed += 1,
            Some(difference) => {
                here.failed += 1;
                print(format_args!("FAILED {shown}, line {line}: {difference}\n"));
            }
        }
    }
    match here {
        Tally {
            passed: 0,
            failed: 0,
        } => bail!(
            "no case ran: {shown} is empty; a case is a line such as \
             {{\"args\": [1], \"expect\": 2}}"
        ),
        Tally { passed, failed: 0 } => {
            print(format_args!("ok {shown}: {}\n", counted(passed, "case")))
        }
        Tally { .. } => {}
    }
    tally.passed += here.passed;
    tally.failed += here.failed;
    Ok(())
}
