//! `wasm-udf test`.

use crate::support::{Folder, Outcome, assert_holds, fixtures, plugin, utf16};

fn test(plugin: &str, function: &str, cases: impl AsRef<[u8]>) -> Outcome {
    let file = format!("cases/{function}.jsonl");
    let folder = Folder::with(&file, cases);
    folder.write("cases/five.txt", "12345");
    folder.wasm_udf(&["test", plugin, &file])
}

/// Every case in `right` passes, and every one in `wrong` fails.
#[track_caller]
fn tells_apart(plugin: &str, function: &str, right: &[&str], wrong: &[&str]) -> String {
    let outcome = test(plugin, function, [right, wrong].concat().join("\n")).fails(&["failed"]);
    let lines = right.len() + 1..=right.len() + wrong.len();
    for line in lines {
        assert_holds(
            &outcome.stdout,
            &[&format!("FAILED cases/{function}.jsonl, line {line}:")],
        );
    }
    let summary = format!("{} passed, {} failed\n", right.len(), wrong.len());
    assert!(outcome.stdout.ends_with(&summary), "{}", outcome.stdout);
    outcome.stdout
}

#[test]
fn every_plugin_passes_its_own_cases() {
    let mut tested = Vec::new();
    for source in wasm_udf_testing::plugin_crates() {
        let cases = source.directory().join("cases");
        if cases.is_dir() {
            Folder::new()
                .wasm_udf(&["test", &plugin(source.name()), cases.to_str().unwrap()])
                .ok();
            tested.push(source.name());
        }
    }
    assert!(tested.contains(&"text"), "{tested:?}");
}

#[test]
fn scalars() {
    let right = [
        r#"{"args": [4503599627370497], "expect": 9007199254740994}"#,
        r#"{"args": [null], "expect": null, "note": "no call"}"#,
        r#"{"args": ["4"], "expect": 8}"#,
        r#"{"args": [13], "error": "unlucky"}"#,
        r#"{"args": [50], "expect": 101, "tolerance": 0.02}"#,
    ];
    let wrong = [
        r#"{"args": [1], "expect": 3}"#,
        r#"{"args": [4503599627370496], "expect": 9007199254740993}"#,
        r#"{"args": [1], "expect": "2"}"#,
        r#"{"args": [1], "expect": null}"#,
        r#"{"args": [null], "expect": 0}"#,
        r#"{"args": [1], "error": "unlucky"}"#,
        r#"{"args": [13], "error": "lucky you"}"#,
        r#"{"args": [13], "expect": 26}"#,
        r#"{"args": [1, 2], "expect": 2}"#,
        r#"{"args": [50], "expect": 110, "tolerance": 0.02}"#,
    ];
    let report = tells_apart(&fixtures(), "twice", &right, &wrong);
    assert_holds(&report, &["twice(1)\n  expected 3\n  got      2\n"]);
    assert!(!report.contains('\x1b'));
}

#[test]
fn bytes_and_side_files() {
    let (right, wrong) = (
        r#"{"args": ["00FF"], "expect": "FF00"}"#,
        r#"{"args": [""], "expect": null}"#,
    );
    tells_apart(&fixtures(), "backwards", &[right], &[wrong]);
    let right = r#"{"args": [1, "five.txt"], "expect": 6}"#;
    tells_apart(
        &fixtures(),
        "plus_file_length",
        &[right],
        &[&right.replace("five", "absent")],
    );
}

#[test]
fn a_plugin_gets_a_file_of_its_own_choosing_only_if_the_case_adds_it() {
    let case = r#"{"args": ["darn it"], "expect": "**** it""#;
    let folder = Folder::with("terms.txt", "darn\n");
    folder.write("cleaner.bare.jsonl", format!("{case}}}"));
    folder.write(
        "cleaner.jsonl",
        format!(r#"{case}, "files": ["terms.txt"]}}"#),
    );
    let test =
        |arguments: &[&str]| folder.wasm_udf(&[&["test", &plugin("keywords")], arguments].concat());
    assert_holds(
        &test(&["cleaner.bare.jsonl"]).fails(&[]).stdout,
        &["\"files\""],
    );
    test(&["cleaner.bare.jsonl", "--add-file", "terms.txt"]).ok();
    test(&["cleaner.jsonl"]).ok();
}

#[test]
fn table_functions() {
    let right = [
        r#"{"args": ["a b"], "expect": ["a", "b"]}"#,
        r#"{"args": [""], "expect": []}"#,
        r#"{"args": [null], "expect": []}"#,
        r#"{"args": ["a b"], "expect": ["b", "a"], "unordered": true}"#,
    ];
    let wrong = [
        r#"{"args": ["a b"], "expect": ["b", "a"]}"#,
        r#"{"args": ["a b"], "expect": ["a"]}"#,
        r#"{"args": ["a b"], "expect": ["a", "a"], "unordered": true}"#,
    ];
    tells_apart(&fixtures(), "words", &right, &wrong);
}

#[test]
fn aggregates_are_also_split_and_merged() {
    let six = r#"{"rows": [[1], [null], [2], [3]], "expect": 6}"#;
    let none = r#"{"rows": [], "args": [1], "expect": 0}"#;
    tells_apart(
        &fixtures(),
        "total",
        &[six, none],
        &[&six.replace('6', "7")],
    );
    let report = tells_apart(&fixtures(), "forgetful_total", &[], &[six]);
    assert_holds(
        &report,
        &["got      3 when the rows are split in two and merged"],
    );
}

#[test]
fn nested_values() {
    let right = [
        r#"{"rows": [[2, {"a": [1.5, null]}], [1, null]], "expect": {"1": null, "2": {"a": [1.50, null]}}}"#,
        r#"{"rows": [["k", {"7": "2024-02-29"}]], "types": [null, "map<int, date>"], "expect": {"k": {"7": "2024-02-29"}}}"#,
    ];
    let wrong = [
        r#"{"rows": [[1, {"a": [1, 2]}]], "expect": {"1": {"a": [2, 1]}}}"#,
        r#"{"rows": [[1, {"a": 1}]], "expect": {"1": {"a": 1, "b": null}}}"#,
        r#"{"rows": [[1, 1]], "expect": {"2": 1}}"#,
    ];
    tells_apart(&plugin("collections"), "collect", &right, &wrong);
}

#[test]
fn files_as_people_save_them() {
    let cases = "\u{feff}{\"args\": [\"é\"], \"expect\": \"É\"}\r\n\r\n  \r\n{\"args\": [\"a\"], \"expect\": \"A\"}";
    for content in [cases.into(), utf16(cases)] {
        assert!(
            test(&fixtures(), "SHOUT", content)
                .ok()
                .ends_with("2 passed, 0 failed\n")
        );
    }
}

#[test]
fn a_file_that_checks_nothing_fails() {
    let test = |function, cases| test(&fixtures(), function, cases);
    test("twice", "\n").fails(&["no case ran"]);
    test("thrice", "{}").fails(&["named after its function", "twice"]);
    test("twice", r#"{"args": [1]}"#).fails(&["line 1", "`expect` or `error`"]);
    test("twice", r#"{"args": [1], "expected": 2}"#).fails(&["no key `expected`"]);
    test("twice", r#"{"args": 1, "expect": 2}"#).fails(&["[1]"]);
    test("twice", "\n{\"args\": [1],").fails(&["line 2", "not valid JSON"]);
    Folder::new()
        .wasm_udf(&["test", &fixtures(), "."])
        .fails(&["no case ran"]);
}

#[test]
fn a_folders_hidden_files_are_passed_over_and_misnamed_ones_are_named() {
    let folder = Folder::with("cases/grace.jsonl", r#"{"args": [31], "expect": 33}"#);
    folder.write("cases/._grace.jsonl", b"\0\x05\x16\x07");
    folder.write("cases/grace.more.jsonl.txt", "");
    let outcome = folder.wasm_udf(&["test", &plugin("grace"), "cases"]);
    assert_holds(&outcome.stderr, &["grace.more.jsonl.txt is not run"]);
    assert_holds(&outcome.ok(), &["1 passed"]);
}
