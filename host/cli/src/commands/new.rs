//! The new crate carries its own copy of the SDK, so it needs neither this project's checkout nor a
//! registry that has the SDK.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueHint};
use include_dir::{Dir, DirEntry, include_dir};
use toml::{Table, Value};

use crate::report;

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");
/// Links to the SDK's sources. In both folders a `Cargo.toml` is called `manifest.toml`, since
/// Cargo would take its folder for another package and leave it out of this one.
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded");

const MANIFEST: &str = "manifest.toml";
const WORKSPACE: &str = "workspace.toml";

/// A library with one of these names would hide the one that its own code needs.
const TAKEN_NAMES: &[&str] = &[
    "wasm_udf",
    "wasm_udf_macros",
    "std",
    "core",
    "alloc",
    "test",
];

#[derive(Args)]
pub struct Arguments {
    /// A new or empty folder, which gives the plugin its name
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    directory: PathBuf,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let directory = &arguments.directory;
    let mut present = fs::read_dir(directory).into_iter().flatten().flatten();
    if present.any(|entry| entry.file_name() != ".git") {
        bail!("{} is not empty; name a new folder", directory.display());
    }
    fs::create_dir_all(directory)
        .map_err(|error| anyhow!("cannot make {}: {error}", directory.display()))?;
    let name = crate_name(&fs::canonicalize(directory)?);

    for (path, text) in files(&TEMPLATE) {
        write(&directory.join(path), &text.replace("{{name}}", &name))?;
    }
    let workspace = SDK
        .get_file(WORKSPACE)
        .and_then(|file| file.contents_utf8());
    let workspace: Table = workspace.context("the SDK's copy is incomplete")?.parse()?;
    for (path, text) in files(&SDK) {
        let target = directory.join("vendor/wasm-udf").join(path);
        if path.ends_with(MANIFEST) {
            write(&target, &standalone(text, &workspace["workspace"])?)?;
        } else if !path.ends_with(WORKSPACE) {
            write(&target, text)?;
        }
    }
    report::note(format_args!(
        "Made the plugin {name} in {}. In that folder, try\n    \
         wasm-udf build\n    \
         wasm-udf test {name}.wasm cases\n    \
         wasm-udf run {name}.wasm \"shout('hello')\"",
        directory.display()
    ));
    Ok(())
}

fn crate_name(directory: &Path) -> String {
    let folder = directory.file_name().unwrap_or_default().to_string_lossy();
    let words = folder.split(|character: char| !character.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = words.join("_").to_lowercase();
    if name.is_empty() {
        "functions".to_owned()
    } else if name.starts_with(|first: char| first.is_ascii_digit())
        || TAKEN_NAMES.contains(&&*name)
    {
        format!("udf_{name}")
    } else {
        name
    }
}

fn files(folder: &'static Dir) -> Vec<(&'static Path, &'static str)> {
    let within = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => files(folder),
        DirEntry::File(file) => {
            Vec::from_iter(file.contents_utf8().map(|text| (file.path(), text)))
        }
    };
    folder.entries().iter().flat_map(within).collect()
}

fn write(path: &Path, text: &str) -> Result<()> {
    let path = match path.file_name().and_then(|name| name.to_str()) {
        Some(MANIFEST) => path.with_file_name("Cargo.toml"),
        Some("gitignore") => path.with_file_name(".gitignore"),
        _ => path.to_owned(),
    };
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(&path, text))
        .map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
}

/// A manifest with what it inherits from the workspace written out, and without its tests.
fn standalone(manifest: &str, workspace: &Value) -> Result<String> {
    let mut manifest: Table = manifest.parse()?;
    manifest.retain(|section, _| {
        !["dev-dependencies", "lints", "test", "bench", "example"].contains(&section)
    });
    inherit(&mut manifest, workspace);
    Ok(manifest.to_string())
}

fn inherit(table: &mut Table, workspace: &Value) {
    for (key, value) in table.iter_mut() {
        let Value::Table(own) = value else { continue };
        if own.remove("workspace").is_none() {
            inherit(own, workspace);
        } else if let Some(dependency) = workspace["dependencies"].get(key) {
            inherit_dependency(own, dependency);
        } else {
            *value = workspace["package"][key].clone();
        }
    }
}

fn inherit_dependency(own: &mut Table, shared: &Value) {
    let Value::Table(shared) = shared else {
        own.insert("version".to_owned(), shared.clone());
        return;
    };
    for (key, value) in shared {
        match (own.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend_from_slice(more),
            (None, Value::String(path)) if key == "path" => {
                own.insert(key.clone(), path.trim_start_matches("sdk/").into());
            }
            (None, _) => _ = own.insert(key.clone(), value.clone()),
            (Some(_), _) => {}
        }
    }
}
