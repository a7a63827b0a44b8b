//! The manual's examples, taken from its pages.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::*;

const SHIPPED: [&str; 6] = [
    "collections",
    "json",
    "keywords",
    "lookup",
    "sketches",
    "text",
];

fn page(name: &str) -> String {
    fs::read_to_string(wasm_udf_testing::repository().join(name)).unwrap()
}

/// The first block of code on a page that holds `part`.
fn block(name: &str, part: &str) -> String {
    let page = page(name);
    let mut blocks = page.split("```").skip(1).step_by(2);
    let block = blocks.find(|block| block.contains(part)).expect(part);
    block.split_once('\n').unwrap().1.to_owned()
}

/// A folder with the paths that the manual uses.
fn checkout() -> Folder {
    let folder = Folder::new();
    for name in SHIPPED.into_iter().chain(["grace"]) {
        folder.write(
            &format!("target/plugins/{name}.wasm"),
            fs::read(plugin(name)).unwrap(),
        );
    }
    symlink(
        wasm_udf_testing::repository().join("examples"),
        folder.path("examples"),
    )
    .unwrap();
    folder
}

fn shell(folder: &Folder, script: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_wasm-udf")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command
        .args(["-euo", "pipefail", "-c", script])
        .stdin(Stdio::null());
    command.current_dir(folder.path("")).env("PATH", path);
    command.env(
        "XDG_CACHE_HOME",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
    );
    // The checkout's target folder spares the test from compiling dependencies again.
    command.env(
        "CARGO_TARGET_DIR",
        wasm_udf_testing::plugin_crates()[0].target_directory(),
    );
    Outcome::from(command.output().unwrap()).ok()
}

#[test]
fn a_new_plugin_is_built_and_run() {
    let readme = block("README.md", "wasm-udf new");
    let (_install, rest) = readme.split_once('\n').unwrap();
    let folder = Folder::new();
    assert_holds(&shell(&folder, rest), &["HELLO"]);
    let written = folder.wasm_udf(&["sql", "-e", "SELECT * FROM 'greetings/people.parquet'"]);
    assert_holds(&written.ok(), &["ada\tADA"]);
    assert_holds(
        &shell(&Folder::new(), &block("docs/cli.md", "wasm-udf new")),
        &["HELLO"],
    );
}

#[test]
fn the_shipped_plugins_are_run() {
    let folder = checkout();
    assert_holds(
        &shell(&folder, &block("docs/cli.md", "--input")),
        &["timeLimit\n", "a\n"],
    );
    let written = folder.wasm_udf(&["sql", "-e", "SELECT clean FROM 'products.parquet'"]);
    assert_eq!(written.ok(), "kettle\ntoaster\nthé vert\nteapot\n");
    assert_eq!(
        shell(&folder, &block("docs/functions.md", "wasm-udf sql")),
        "timeLimit\n"
    );
}

#[test]
fn the_shells_statements_run() {
    let folder = checkout();
    let marks = folder.wasm_udf(&["sql", "-e", &block("docs/shell.md", "ADD JAR")]);
    assert_holds(&marks.ok(), &["\t33\n"]);
    let posts = "CREATE TABLE posts AS SELECT 7 AS id, array('a') AS tags;";
    let script = posts.to_owned() + &block("docs/shell.md", "LATERAL VIEW");
    let rows = folder.wasm_udf(&[
        "sql",
        "--plugin=target/plugins/collections.wasm",
        "-e",
        &script,
    ]);
    assert_eq!(rows.ok(), "a\t0\n7\ta\n0\n1\n2\n3\n4\n");
}

#[test]
fn a_ported_scripts_first_lines_run() {
    let folder = Folder::new();
    folder.write("grace.wasm", fs::read(plugin("grace")).unwrap());
    let script = block("docs/from-hive.md", "ADD JAR") + "SELECT grace(31)";
    assert_eq!(folder.wasm_udf(&["sql", "-e", &script]).ok(), "33\n");
}

#[test]
fn datafusions_table_functions_run() {
    let lines = "CREATE TABLE t AS SELECT 7 AS id, 'a' AS line UNION ALL SELECT 8, '';";
    let script = lines.to_owned() + &block("docs/datafusion.md", "LATERAL");
    let plugins = [plugin("collections"), fixtures()].map(|path| format!("--plugin={path}"));
    let printed = Folder::new().wasm_udf(&["sql", &plugins[0], &plugins[1], "-e", &script]);
    let printed = printed.ok();
    let mut rows: Vec<_> = printed.lines().collect();
    rows.sort_unstable();
    assert_eq!(rows, ["0", "1", "2", "3", "4", "7\ta", "7\ta", "8\tNULL"]);
}

#[test]
fn each_functions_examples_are_true() {
    let reference = page("docs/functions.md");
    let examples = reference
        .lines()
        .filter_map(|line| line.strip_prefix("      "));
    let claims: Vec<_> = examples.filter(|line| line.contains(") = ")).collect();
    assert!(claims.len() >= 10, "{claims:?}");

    let mut arguments = vec!["sql".to_owned()];
    arguments.extend(SHIPPED.map(|name| format!("--plugin=target/plugins/{name}.wasm")));
    let files = ["terms.txt", "keywords.txt", "countries.tsv"];
    arguments.extend(files.map(|name| format!("--add-file=examples/data/{name}")));
    let script: String = claims
        .iter()
        .map(|claim| format!("SELECT {claim};"))
        .collect();
    arguments.extend(["-e".into(), script]);
    let answers = checkout().wasm_udf(&Vec::from_iter(arguments.iter().map(String::as_str)));
    assert_eq!(answers.ok(), "true\n".repeat(claims.len()), "{claims:?}");
}
