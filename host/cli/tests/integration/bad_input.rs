//! Each gets one message with the cause and the way out.

use crate::support::{Folder, fixtures};

#[test]
fn files_that_are_no_plugin() {
    let newer =
        r#"(component (instance $i) (export "wasm-udf:plugin/plugin@2.0.0" (instance $i)))"#;
    let files: [(Vec<u8>, &[&str]); 4] = [
        (
            b"hello".into(),
            &["not a WebAssembly file", "wasm-udf build"],
        ),
        (
            wat::parse_str("(module)").unwrap(),
            &["core WebAssembly module", "wasm-udf build"],
        ),
        (wat::parse_str("(component)").unwrap(), &["wasm-udf:plugin"]),
        (wat::parse_str(newer).unwrap(), &["2.0.0", "pgrade"]),
    ];
    for (content, parts) in files {
        let folder = Folder::with("bad.wasm", content);
        folder
            .wasm_udf(&["inspect", "bad.wasm"])
            .fails(&["bad.wasm"])
            .fails(parts);
        folder.wasm_udf(&["run", "bad.wasm", "1"]).fails(parts);
        folder
            .wasm_udf(&["test", "bad.wasm", "f.jsonl"])
            .fails(parts);
        folder
            .wasm_udf(&["sql", "--plugin", "bad.wasm", "-e", "SELECT 1"])
            .fails(parts);
    }
    Folder::new()
        .wasm_udf(&["inspect", "absent.wasm"])
        .fails(&["absent.wasm"]);
}

#[test]
fn unknown_functions_and_columns() {
    let folder = Folder::with("m.csv", "roll,marks\n1,2\n");
    folder
        .run("twise(marks)", &["-i", "m.csv"])
        .fails(&["twise", "twice"]);
    folder.run("zzz(1)", &[]).fails(&["zzz", "shout, spin"]);
    folder
        .run("twice(score)", &["-i", "m.csv"])
        .fails(&["score", "roll", "marks"]);
    folder.run("twice(marks)", &[]).fails(&["marks", "--input"]);
    folder
        .run("twice(1, 2)", &[])
        .fails(&["twice(number bigint) -> bigint"]);
    folder.run("twice('two')", &[]).fails(&["two"]);
    folder.run("twice(", &[]).fails(&["syntax"]);
}

#[test]
fn missing_and_damaged_files() {
    let folder = Folder::with("cut.parquet", "PAR1 and no more");
    folder
        .run("plus_file_length(1, 'absent.txt')", &[])
        .fails(&["absent.txt", "check its path"]);
    folder
        .run("1", &["--add-file", "absent.txt"])
        .fails(&["absent.txt"]);
    folder
        .run("1", &["-i", "absent.csv"])
        .fails(&["absent.csv", "check the path"]);
    folder.run("1", &["-i", "."]).fails(&["is a folder"]);
    folder
        .run("1", &["-i", "cut.parquet"])
        .fails(&["cut.parquet", "not a whole Parquet file"]);
    folder
        .wasm_udf(&["sql", "-f", "absent.sql"])
        .fails(&["absent.sql"]);
}

#[test]
fn sql_loads_every_plugin_or_fails() {
    let folder = Folder::new();
    let plugins = [
        "--plugin",
        &fixtures(),
        "--plugin",
        &crate::support::plugin("text"),
    ];
    let both =
        folder.wasm_udf(&[&["sql", "-e", "SELECT shout(strip(' a '))"], &plugins[..]].concat());
    assert_eq!(both.ok(), "A\n");
    folder
        .wasm_udf(&["sql", "-e", "SELECT 1", "--plugin", "absent.wasm"])
        .fails(&["absent.wasm"]);
}
