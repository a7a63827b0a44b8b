//! Builds tiny crates that stand in for plugins: they export one of the contract's names.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};
use wasm_udf_build::Crate;

/// Writes a crate whose one export evaluates `body`, with the argument `n`.
fn plugin(folder: &Path, name: &str, manifest_tail: &str, body: &str) {
    let source = format!(
        "#[unsafe(export_name = \"wasm-udf:plugin/test\")]\n\
         pub extern \"C\" fn test(n: usize) -> usize {{ _ = n; {body} }}"
    );
    library(
        folder,
        name,
        &format!("[lib]\ncrate-type = ['cdylib']\n{manifest_tail}"),
        &source,
    );
}

fn library(folder: &Path, name: &str, manifest_tail: &str, source: &str) {
    let manifest = format!("[package]\nname = '{name}'\nversion = '0.2.100'\nedition = '2024'\n");
    write(
        &folder.join(name).join("Cargo.toml"),
        &(manifest + manifest_tail),
    );
    write(&folder.join(name).join("src/lib.rs"), source);
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn build(folder: &TempDir, name: &str) -> Result<Vec<u8>, String> {
    let built = Crate::at(folder.path().join(name)).and_then(|source| source.quiet().build());
    built
        .map(|plugin| plugin.bytes().to_vec())
        .map_err(|error| error.to_string())
}

fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

fn importing(module: &str, name: &str) -> String {
    format!(
        "#[link(wasm_import_module = \"{module}\")] unsafe extern \"C\" {{ safe fn {name}() -> usize; }}\n\
         pub fn call() -> usize {{ {name}() }}"
    )
}

#[test]
fn our_flags_and_the_users_both_apply() {
    for table in ["build", "target.wasm32-unknown-unknown"] {
        let folder = tempdir().unwrap();
        let body = "const { assert!(cfg!(all(mine, target_feature = \"simd128\", panic = \"abort\", \
                    getrandom_backend = \"custom\", not(debug_assertions)))) }; 1";
        plugin(folder.path(), "a", "", body);
        let config = format!("[{table}]\nrustflags = ['--cfg', 'mine']");
        write(&folder.path().join(".cargo/config.toml"), &config);
        let component = build(&folder, "a").unwrap();
        assert!(wasmparser::Parser::is_component(&component));
    }
}

#[test]
fn panic_messages_hold_no_absolute_path() {
    let folder = tempdir().unwrap();
    library(
        folder.path(),
        "helper",
        "",
        "pub fn call(n: usize) -> usize { [4, 5][n] }",
    );
    plugin(
        folder.path(),
        "a",
        "[dependencies]\nhelper.path = '../helper'",
        "helper::call(n)",
    );
    let component = build(&folder, "a").unwrap();
    assert!(holds(&component, "helper/src/lib.rs"));
    assert!(!holds(&component, folder.path().to_str().unwrap()));
}

#[test]
fn a_member_is_the_same_whatever_else_is_built() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    write(
        &root.join("Cargo.toml"),
        "[workspace]\nresolver = '3'\nmembers = ['a', 'b']",
    );
    let source = "pub const N: usize = if cfg!(feature = \"more\") { 2 } else { 1 };";
    library(root, "common", "[features]\nmore = []", source);
    let dependency = "[dependencies]\ncommon.path = '../common'\n";
    plugin(
        root,
        "a",
        dependency,
        "const { assert!(common::N == 1) }; common::N",
    );
    plugin(
        root,
        "b",
        &format!("{dependency}common.features = ['more']"),
        "common::N",
    );

    let alone = build(&folder, "a").unwrap();
    fs::remove_dir_all(root.join("target")).unwrap();
    std::thread::scope(|scope| {
        let builds = ["b", "a", "a/src"].map(|name| scope.spawn(|| build(&folder, name).unwrap()));
        let same = builds.map(|build| build.join().unwrap() == alone);
        assert_eq!(same, [false, true, true]);
    });
    assert_eq!(Crate::all_in(root).unwrap().len(), 2);
    assert!(
        build(&folder, ".")
            .unwrap_err()
            .contains("is a workspace; name the folder")
    );
}

#[test]
fn javascript_imports_name_the_dependency_and_the_way_out() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    library(
        root,
        "wasm-bindgen",
        "",
        &importing("__wbindgen_placeholder__", "__wbg_now"),
    );
    let manifest = "[dependencies]\nwasm-bindgen.path = '../wasm-bindgen'";
    library(root, "chrono", manifest, "pub use wasm_bindgen::call;");
    plugin(
        root,
        "a",
        "[dependencies]\nchrono.path = '../chrono'",
        "chrono::call()",
    );
    let message = build(&folder, "a").unwrap_err();
    assert!(message.contains("`-- chrono"), "{message}");
    assert!(
        message.contains("For chrono, give it `default-features = false"),
        "{message}"
    );
}

#[test]
fn other_imports_name_the_dependency() {
    let folder = tempdir().unwrap();
    library(
        folder.path(),
        "squeeze",
        "",
        &importing("env", "deflate_init"),
    );
    plugin(
        folder.path(),
        "a",
        "[dependencies]\nsqueeze.path = '../squeeze'",
        "squeeze::call()",
    );
    let message = build(&folder, "a").unwrap_err();
    let expected = "`deflate_init` from `env`, asked for by the dependency squeeze.";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn crates_that_are_no_plugin_say_why() {
    let folder = tempdir().unwrap();
    assert!(build(&folder, ".").unwrap_err().contains("wasm-udf new"));
    library(folder.path(), "plain", "", "");
    assert!(
        build(&folder, "plain")
            .unwrap_err()
            .contains("wasm_udf::export!")
    );
    plugin(folder.path(), "broken", "", "\"text\"");
    assert!(
        build(&folder, "broken")
            .unwrap_err()
            .contains("mismatched types")
    );
}

#[cfg(unix)]
#[test]
fn a_missing_target_gives_the_command_that_installs_it() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    plugin(folder.path(), "a", "", "1");
    let rustc = folder.path().join("bare-rustc");
    let wrapper =
        "#!/bin/sh\n[ \"$2 $3\" = '--print sysroot' ] && exec dirname \"$0\"\nexec \"$@\"\n";
    write(&rustc, wrapper);
    fs::set_permissions(&rustc, fs::Permissions::from_mode(0o755)).unwrap();
    write(
        &folder.path().join(".cargo/config.toml"),
        "build.rustc-wrapper = './bare-rustc'",
    );
    let message = build(&folder, "a").unwrap_err();
    assert!(
        message.contains("rustup target add wasm32-unknown-unknown"),
        "{message}"
    );
}
