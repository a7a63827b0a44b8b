//! Packs a plugin as one jar that Hive and Spark can `ADD JAR`. It needs no JDK: the Java classes
//! and native library are copied from `wasm-udf-jvm.jar`, and each function's class is generated.

#![warn(missing_docs)]

mod class_file;
mod help;
mod statements;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wasm_udf_host::{Function, Plugin, printable};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

#[doc(hidden)]
pub use help::Help;

const RUNTIME_JAR: &str = "wasm-udf-jvm.jar";

/// As `wasmudf.Native` names them.
const SYSTEMS: [&str; 3] = ["linux", "macos", "windows"];
/// Those that Wasmtime compiles for, and that are little-endian.
const PROCESSORS: [&str; 3] = ["x86_64", "aarch64", "riscv64"];

/// How to make a jar.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Goes before each function's SQL name, in the statements and on Spark's batch path.
    pub prefix: Option<String>,
    /// More builds of the `wasm-udf-jvm` library, each with its platform, such as `linux-aarch64`.
    pub natives: Vec<(String, PathBuf)>,
    /// Where `wasm-udf-jvm.jar` is, if not beside the running executable.
    pub runtime_jar: Option<PathBuf>,
}

/// Writes the jar, whole or not at all, and gives the SQL that makes its functions available.
pub fn write(plugin: &Plugin, output: &Path, options: &Options) -> Result<String> {
    let mut sql = statements::add_jar(output)?;
    let mut entries = native_entries(&options.natives)?;
    for (name, function) in plugin.names(options.prefix.as_deref(), |_| false)? {
        let classes = class_names(&function)?;
        sql += &statements::create_function(&name, &classes[0]);
        for class in classes {
            let path = class.replace('.', "/");
            entries.insert(
                format!("{path}.class"),
                class_file::generate(&path, &function),
            );
        }
    }
    let (sha256, prefix) = (
        plugin.sha256(),
        options.prefix.as_deref().unwrap_or_default(),
    );
    entries.insert(
        format!("wasmudf/plugins/{sha256}.wasm"),
        plugin.bytes().to_vec(),
    );
    entries.insert(
        "META-INF/wasm-udf/plugin.properties".into(),
        format!("sha256={sha256}\nprefix={prefix}\n").into(),
    );
    let runtime = open_runtime_jar(options)?;
    pack(output, runtime, &entries).with_context(|| format!("cannot write {}", shown(output)))?;
    Ok(sql)
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// A class for each alias, or else one named after the function.
fn class_names(function: &Function) -> Result<Vec<String>> {
    let (plugin, name) = (function.plugin_name(), function.name());
    if function.aliases().is_empty() {
        return Ok(vec![format!(
            "wasmudf.functions.{}.{name}",
            plugin.replace('-', "_")
        )]);
    }
    for alias in function.aliases() {
        // Such a class could take the place of the sandbox's own, or of another plugin's.
        if ["wasmudf.", "java."]
            .iter()
            .any(|package| alias.to_ascii_lowercase().starts_with(package))
        {
            bail!(
                "{plugin}.{name}: the alias `{alias}` is in a reserved Java package; give it another"
            );
        }
    }
    Ok(function.aliases().to_vec())
}

fn native_entries(natives: &[(String, PathBuf)]) -> Result<BTreeMap<String, Vec<u8>>> {
    let entry = |(platform, library): &(String, PathBuf)| {
        ensure!(
            platform.split_once('-').is_some_and(
                |(system, arch)| SYSTEMS.contains(&system) && PROCESSORS.contains(&arch)
            ),
            "`{}` is not a platform; write one such as linux-aarch64, macos-aarch64 or windows-x86_64",
            printable(platform)
        );
        let content = fs::read(library)
            .with_context(|| format!("cannot read the library {}", shown(library)))?;
        Ok((format!("wasmudf/native/{platform}.bin"), content))
    };
    natives.iter().map(entry).collect()
}

fn open_runtime_jar(options: &Options) -> Result<ZipArchive<BufReader<File>>> {
    let path = match &options.runtime_jar {
        Some(path) => path.clone(),
        None => std::env::current_exe()?
            .canonicalize()?
            .with_file_name(RUNTIME_JAR),
    };
    let open = || anyhow::Ok(ZipArchive::new(BufReader::new(File::open(&path)?))?);
    open().with_context(|| {
        format!(
            "cannot read {}, which holds the Java classes and the native library; copy it there from \
             a release archive, or from target/release after `make jvm-jar` in a checkout",
            shown(&path)
        )
    })
}

fn pack(
    output: &Path,
    mut runtime: ZipArchive<BufReader<File>>,
    entries: &BTreeMap<String, Vec<u8>>,
) -> Result<()> {
    let folder = std::path::absolute(output)?.with_file_name("");
    let mut draft = tempfile::Builder::new();
    // Engines read the jar as other users. The umask still applies.
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let draft = draft.tempfile_in(folder)?;
    let mut jar = ZipWriter::new(BufWriter::new(draft.as_file()));
    for index in 0..runtime.len() {
        let entry = runtime.by_index_raw(index)?;
        if !entries.contains_key(&*entry.name()?) {
            jar.raw_copy_file(entry)?;
        }
    }
    for (name, content) in entries {
        jar.start_file(name, SimpleFileOptions::default())?;
        jar.write_all(content)?;
    }
    jar.finish()?.flush()?;
    draft.persist(output).map_err(|failure| failure.error)?;
    Ok(())
}
