//! Running Cargo.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};

use crate::{Crate, Error, Result, flags};

/// A crate's core module, and the artifacts that went into it.
pub(crate) struct Compiled {
    pub(crate) module: Vec<u8>,
    pub(crate) artifacts: Vec<Artifact>,
}

/// `cargo` from PATH. `$CARGO` is whatever built the caller, which may lack the wasm target.
fn cargo(directory: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(directory);
    command
}

pub(crate) fn output(command: &mut Command) -> Result<Output> {
    command.output().map_err(|cause| Error::NoToolchain {
        program: command.get_program().to_string_lossy().into_owned(),
        cause,
    })
}

/// The members of the workspace that holds `directory`, without their dependencies.
pub(crate) fn members(directory: &Path) -> Result<Metadata> {
    let output = output(cargo(directory).args(["metadata", "--no-deps", "--format-version=1"]))?;
    MetadataCommand::parse(String::from_utf8_lossy(&output.stdout)).map_err(|_| Error::NoCrate {
        directory: directory.to_owned(),
        output: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    })
}

/// Compiles one package a command: with several, Cargo would unify their dependencies' features,
/// and a plugin would depend on what was built beside it.
pub(crate) fn compile(source: &Crate) -> Result<Compiled> {
    let mut command = cargo(source.directory());
    // As a `cdylib` alone, since an `rlib` beside it would turn link-time optimisation off.
    command.args(["rustc", "--lib", "--crate-type=cdylib"]);
    command.args(["--package", &source.package.id.repr]);
    command.arg("--message-format=json-render-diagnostics");
    flags::apply(&mut command, source)?;
    if !source.quiet {
        command.stderr(Stdio::inherit());
    }

    let _lock = lock(source)?;
    let output = output(&mut command)?;
    let artifacts: Vec<Artifact> = Message::parse_stream(output.stdout.as_slice())
        .filter_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
            _ => None,
        })
        .collect();
    let module = artifacts
        .iter()
        .filter(|artifact| artifact.package_id == source.package.id)
        .flat_map(|artifact| &artifact.filenames)
        .find(|file| file.extension() == Some("wasm"))
        .filter(|_| output.status.success())
        .ok_or_else(|| Error::Compile {
            package: source.package.name.to_string(),
            output: String::from_utf8_lossy(&output.stderr).into_owned(),
        })?;
    let module = fs::read(module).map_err(Error::io("read", module.as_std_path()))?;
    Ok(Compiled { module, artifacts })
}

/// Cargo's own lock ends before its output is read, when another build could replace it.
fn lock(source: &Crate) -> Result<File> {
    let folder = source.target_directory();
    let path = folder.join(format!(".{}.lock", flags::PROFILE));
    fs::create_dir_all(folder)
        .and_then(|()| File::create(&path))
        .and_then(|file| file.lock().map(|()| file))
        .map_err(Error::io("lock", &path))
}

/// The chains of dependencies that lead from the crate to `package`, as Cargo draws them.
pub(crate) fn dependents(source: &Crate, package: &str) -> String {
    let mut command = cargo(source.directory());
    command.args(["tree", "--edges=normal", "--charset=ascii", "--color=never"]);
    command.args([
        "--format={lib}",
        "--target",
        flags::TARGET,
        "--invert",
        package,
    ]);
    let tree = command.output().map(|output| output.stdout);
    String::from_utf8_lossy(&tree.unwrap_or_default()).into_owned()
}
