//! How every plugin is compiled.

use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::Config;

use crate::{Crate, Error, Result, cargo};

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";
pub(crate) const PROFILE: &str = "wasm-udf";

const PROFILE_SETTINGS: &[&str] = &[
    "inherits='release'",
    "opt-level=3",
    "lto=true",
    "codegen-units=1",
    "panic='abort'",
    "debug=false",
    "strip=true",
    // Macros run once, at build time: optimising them costs more than it saves.
    "build-override.opt-level=0",
    "build-override.codegen-units=16",
];

const RUSTFLAGS: &[&str] = &[
    "-Ctarget-feature=+simd128",
    // The host checks its time limit at the head of every loop; unrolling makes that rarer.
    "-Cllvm-args=-unroll-runtime",
    "-Cllvm-args=-unroll-runtime-multi-exit",
    "-Cllvm-args=-unroll-count=4",
    // With a count given, LLVM would unroll loops of known length whole, however large they grow.
    "-Cllvm-args=-pragma-unroll-threshold=300",
    // LLVM unrolls no vectorised loop, but interleaving one does the same.
    "-Cllvm-args=-force-vector-interleave=4",
    // The SDK feeds `getrandom`, and so `rand` and `uuid`, from the host's seed.
    "--cfg=getrandom_backend=\"custom\"",
];

/// Gives a Cargo command the target, the profile and the compiler's flags.
pub(crate) fn apply(command: &mut Command, source: &Crate) -> Result<()> {
    command.args(["--target", TARGET, "--profile", PROFILE]);
    for setting in PROFILE_SETTINGS {
        command.arg(format!("--config=profile.{PROFILE}.{setting}"));
    }

    // Cargo takes flags from one source only, so the user's are read here and passed on after
    // ours, where they win.
    let unreadable = |error: cargo_config2::Error| Error::Configuration(error.to_string());
    let config = Config::load_with_cwd(source.directory()).map_err(unreadable)?;
    let users = config.rustflags(TARGET).map_err(unreadable)?;

    let mut flags: Vec<String> = RUSTFLAGS.iter().map(|&flag| flag.to_owned()).collect();
    let sysroot = sysroot(&config, source.directory())?;
    flags.extend(
        remapped_paths(source, &config, &sysroot)
            .iter()
            .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())),
    );
    flags.extend(users.into_iter().flat_map(|users| users.flags));
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(())
}

/// The toolchain's folder, once it is known to have the target.
fn sysroot(config: &Config, directory: &Path) -> Result<PathBuf> {
    let mut rustc = Command::from(config.rustc());
    rustc.current_dir(directory).args(["--print", "sysroot"]);
    let output = cargo::output(&mut rustc)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Configuration(complaint.trim().to_owned()));
    }
    let sysroot = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
    if sysroot.join("lib/rustlib").join(TARGET).is_dir() {
        Ok(sysroot)
    } else {
        Err(Error::MissingTarget { sysroot })
    }
}

/// Panic messages hold source paths, and a plugin should not give away its author's folders.
/// Cargo already makes the workspace's own paths relative. The last match wins.
fn remapped_paths(source: &Crate, config: &Config, sysroot: &Path) -> Vec<(PathBuf, String)> {
    let mut paths = Vec::new();
    paths.extend(std::env::home_dir().map(|home| (home, "~".to_owned())));
    paths.retain(|(home, _)| home.parent().is_some());

    let workspace = &source.workspace;
    let mut outside: Vec<_> = workspace
        .packages
        .iter()
        .flat_map(|package| &package.dependencies)
        .filter_map(|dependency| dependency.path.as_ref())
        .filter(|path| !path.starts_with(&workspace.workspace_root))
        .filter_map(|path| path.parent())
        .collect();
    outside.sort();
    outside.dedup();
    paths.extend(outside.into_iter().map(|path| (path.into(), String::new())));

    paths.push((source.target_directory().to_owned(), "target".to_owned()));
    paths.push((sysroot.join("lib/rustlib/src/rust"), "rust".to_owned()));
    if let Some(home) = config.cargo_home() {
        paths.push((home.to_owned(), "cargo".to_owned()));
        let registries = std::fs::read_dir(home.join("registry/src"));
        let mut registries: Vec<_> = registries.into_iter().flatten().flatten().collect();
        registries.sort_by_key(|registry| registry.path());
        paths.extend(registries.iter().map(|entry| (entry.path(), String::new())));
    }
    paths
}
