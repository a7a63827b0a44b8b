use serde_json::{Value, json};

use crate::support::{Folder, assert_holds, fixtures};

fn description() -> Value {
    serde_json::from_str(
        &Folder::new()
            .wasm_udf(&["inspect", &fixtures(), "--json"])
            .ok(),
    )
    .unwrap()
}

#[test]
fn shows_signatures_documentation_and_imports() {
    let text = Folder::new().wasm_udf(&["inspect", &fixtures()]).ok();
    let twice = "twice (scalar)\n  alias com.example.Twice\n  twice(number bigint) -> bigint\n      \
                 twice(number) doubles it.\n      It fails on 13.\n";
    assert_holds(
        &text,
        &[
            twice,
            "total (aggregate)",
            "words (table)",
            "wasm-udf:plugin/host",
        ],
    );
}

#[test]
fn json_has_the_same_facts() {
    let plugin = description();
    assert_eq!(plugin["size"], std::fs::metadata(fixtures()).unwrap().len());
    let functions = plugin["functions"].as_array().unwrap();
    let function = functions
        .iter()
        .find(|function| function["name"] == "plus_file_length");
    let file = json!({"name": "file", "type": "text", "source": "file", "takes_null": false, "default": null});
    assert_eq!(function.unwrap()["overloads"][0]["parameters"][1], file);
}

#[test]
fn a_pin_refuses_any_other_plugin() {
    let plugin = description();
    let (right, wrong) = (plugin["sha256"].as_str().unwrap(), &*"0".repeat(64));
    let folder = Folder::with("twice.jsonl", r#"{"args": [1], "expect": 2}"#);
    let path = &*fixtures();
    let commands: [&[&str]; 4] = [
        &["inspect", path],
        &["test", path, "twice.jsonl"],
        &["run", path, "twice(1)"],
        &["sql", "--plugin", path, "-e", "SELECT twice(1)"],
    ];
    for command in commands {
        folder
            .wasm_udf(&[command, &["--sha256", right]].concat())
            .ok();
        folder
            .wasm_udf(&[command, &["--sha256", wrong]].concat())
            .fails(&[right]);
    }
    folder
        .wasm_udf(&["sql", "--sha256", right, "-e", "SELECT 1"])
        .fails(&["for each --plugin"]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().wasm_udf(&["completions", shell]).ok();
        assert_holds(&script, &["inspect", "null-on-error", "side-file-size"]);
    }
}

#[test]
fn jar_says_what_it_lacks() {
    let folder = Folder::new();
    folder
        .wasm_udf(&["jar", &fixtures(), "--native", "plan9-mips=x"])
        .fails(&["not a platform"]);
    assert!(folder.names().is_empty());
}
