//! From `new` to a query, outside the checkout.

use std::fs;
use std::process::Command;

use crate::support::{Folder, Outcome, assert_holds};

#[test]
fn a_new_plugin_builds_passes_and_runs_wherever_it_is_moved() {
    let folder = Folder::new();
    // A workspace above must not claim the new crate.
    folder.write("Cargo.toml", "[workspace]");
    folder.wasm_udf(&["new", "My Functions"]).ok();
    fs::rename(folder.path("My Functions"), folder.path("moved")).unwrap();

    // The checkout's versions and target folder spare the test from compiling dependencies again.
    let checkout = wasm_udf_testing::repository();
    fs::copy(checkout.join("Cargo.lock"), folder.path("moved/Cargo.lock")).unwrap();
    let target = wasm_udf_testing::plugin_crates()[0].target_directory();
    let in_crate = |mut command: Command| {
        command
            .current_dir(folder.path("moved"))
            .env("CARGO_TARGET_DIR", target);
        Outcome::from(command.output().unwrap())
    };
    let built = in_crate(folder.command(&["build"])).ok();
    assert!(built.ends_with("/moved/my_functions.wasm\n"), "{built}");
    let tested = in_crate(folder.command(&["test", "my_functions.wasm", "cases"])).ok();
    assert_holds(&tested, &["3 passed, 0 failed"]);

    let mut native = Command::new("cargo");
    native.args([
        "test",
        "--profile=scaffold",
        "--config=profile.scaffold.inherits='dev'",
    ]);
    assert_holds(&in_crate(native).ok(), &["1 passed"]);

    let plugin = "moved/my_functions.wasm";
    folder.write("in.csv", "word\nhi\n");
    folder
        .wasm_udf(&[
            "run",
            plugin,
            "shout(word) AS w",
            "-i",
            "in.csv",
            "-o",
            "out.parquet",
        ])
        .ok();
    assert_eq!(
        folder
            .wasm_udf(&["run", plugin, "shout(w) AS w", "-i", "out.parquet"])
            .ok(),
        "w\nHI!!\n"
    );

    let mut metadata = Command::new("cargo");
    metadata.args(["tree", "--prefix=none"]);
    assert!(!in_crate(metadata).ok().contains(checkout.to_str().unwrap()));

    folder.write("moved/src/lib.rs", "fn broken(");
    let good = fs::read(folder.path(plugin)).unwrap();
    let failed = in_crate(folder.command(&["build"]));
    assert_eq!(failed.code, Some(1));
    assert_holds(&failed.stderr, &["unclosed delimiter", "did not compile"]);
    assert!(fs::read(folder.path(plugin)).unwrap() == good);
}

#[test]
fn new_overwrites_nothing() {
    let folder = Folder::with("mine/src/lib.rs", "precious");
    folder.wasm_udf(&["new", "mine"]).fails(&["not empty"]);
    assert_eq!(folder.read("mine/src/lib.rs"), "precious");
}

#[test]
fn any_folder_name_gives_a_name_that_cargo_takes() {
    let folder = Folder::new();
    for (directory, name) in [
        ("2024-udfs", "udf_2024_udfs"),
        ("wasm-udf", "udf_wasm_udf"),
        ("函数", "functions"),
    ] {
        folder.wasm_udf(&["new", directory]).ok();
        assert_eq!(
            wasm_udf_build::Crate::at(folder.path(directory))
                .unwrap()
                .name(),
            name
        );
    }
}

#[test]
fn build_without_rust_says_so() {
    let folder = Folder::new();
    let outcome = Outcome::from(folder.command(&["build"]).env("PATH", "").output().unwrap());
    outcome.fails(&["cannot run cargo", "rustup"]);
}
