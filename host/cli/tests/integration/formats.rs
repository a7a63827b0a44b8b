//! Values survive each format.

use crate::support::{Folder, fixtures};

/// Converts `input` to the format of `through`, and back.
fn round_trip(folder: &Folder, input: &str, through: &str) -> String {
    let back = format!("back-{input}");
    folder.run("*", &["-i", input, "-o", through]).ok();
    folder.run("*", &["-i", through, "-o", &back]).ok();
    folder.read(&back)
}

#[test]
fn awkward_text_and_nulls_survive_every_format() {
    let pieces = [
        "", "a", " ", ",", "\t", "\"", "\n", "\r", "\\N", "é", "NULL", ";", "\u{feff}",
    ];
    let pairs = pieces
        .iter()
        .flat_map(|first| pieces.map(|second| Some(format!("{first}{second}"))));
    let values: Vec<_> = [None].into_iter().chain(pairs).chain([None]).collect();
    for columns in [&["a"][..], &["a", "b;c"]] {
        let row = |value: &Option<String>| {
            let members = columns.iter().map(|&name| (name, value.clone()));
            format!("{}\n", serde_json::Value::from_iter(members))
        };
        let original: String = values.iter().map(row).collect();
        let folder = Folder::with("in.jsonl", &original);
        for through in ["x.csv", "x.tsv", "x.parquet"] {
            assert_eq!(
                round_trip(&folder, "in.jsonl", through),
                original,
                "{through}"
            );
        }
    }
}

#[test]
fn json_numbers_keep_their_digits() {
    let original = concat!(
        r#"{"id":9007199254740993,"big":18446744073709551616,"price":0.1234567890123456789012,"#,
        r#""x":0.30000000000000004,"deep":{"n":[12345678901234567890123,null]}}"#,
        "\n",
    );
    let folder = Folder::with("in.jsonl", original);
    assert_eq!(round_trip(&folder, "in.jsonl", "x.parquet"), original);

    folder.write(
        "mixed.jsonl",
        "{\"n\":9007199254740993,\"v\":1}\n{\"n\":0.5,\"v\":\"x\",\"far\":1e999}\n",
    );
    let mixed = folder.run("*", &["-i", "mixed.jsonl", "--format", "csv"]);
    assert_eq!(mixed.ok(), "n,v,far\n9007199254740993.0,1,\n0.5,x,1e999\n");
}

#[test]
fn a_key_that_comes_late_is_kept() {
    let text = format!("{{\"a\":\"{}\"}}\n", "x".repeat(500)).repeat(9000) + "{\"late\":7}\n";
    let arguments = [
        "run",
        &fixtures(),
        "count(*), max(late)",
        "--input-format=jsonl",
        "--format=text",
    ];
    assert_eq!(Folder::new().piped(text, &arguments).ok(), "9001\t7\n");
}

#[test]
fn json_that_is_not_lines_of_objects_says_so() {
    let read = |content: &str| Folder::with("in.json", content).run("*", &["-i", "in.json"]);
    read("[{\"a\":1}]").fails(&["line 1", "jq -c '.[]'"]);
    read("{\"a\":1}\r\n\r\n{\"a\":\r\n").fails(&["line 3", "not valid JSON"]);
    read("{\"a\":1}\n{\"a\":[1]}\n").fails(&["line 2", "`a`", "--input-format text"]);
    read(&format!("{{\"a\":{}{}}}", "[".repeat(100), "]".repeat(100))).fails(&["nest"]);
    read("{\"a\": NaN}").fails(&["line 1", "NaN and Infinity need quotes"]);
    read("").fails(&["no objects"]);
}

#[test]
fn values_that_json_lacks_become_text() {
    let expressions = "CAST('NaN' AS DOUBLE) AS f, backwards(X'00ff') AS b, map(1, 'one') AS m, \
                       DATE '2024-02-29' AS d";
    let folder = Folder::new();
    let json = folder.run(expressions, &["--format", "jsonl"]).ok();
    assert_eq!(
        json,
        "{\"f\":\"NaN\",\"b\":\"ff00\",\"m\":{\"1\":\"one\"},\"d\":\"2024-02-29\"}\n"
    );
    let csv = folder.run(expressions, &["--format", "csv"]).ok();
    assert_eq!(
        csv,
        "f,b,m,d\nNaN,ff00,\"{\"\"1\"\":\"\"one\"\"}\",2024-02-29\n"
    );
}

#[test]
fn rows_are_counted_without_any_column() {
    let folder = Folder::with("in.csv", "a,b\n1,2\n3,4\n");
    for name in ["in.csv", "in.jsonl", "in.parquet"] {
        folder.run("*", &["-i", "in.csv", "-o", name]).ok();
        assert_eq!(
            folder
                .run("count(*)", &["-i", name, "--format", "text"])
                .ok(),
            "2\n"
        );
        assert_eq!(
            folder.run("7", &["-i", name, "--format", "text"]).ok(),
            "7\n7\n"
        );
    }
}

#[test]
fn a_table_is_aligned() {
    let folder = Folder::with("in.jsonl", "{\"name\":\"日本\\n\",\"n\":5}\n{\"n\":100}\n");
    let expected = "\
+--------+-----+
| name   |   n |
+--------+-----+
| 日本\\n |   5 |
| NULL   | 100 |
+--------+-----+
";
    assert_eq!(
        folder
            .run("*", &["-i", "in.jsonl", "--format", "table"])
            .ok(),
        expected
    );
}

#[test]
fn one_large_row_group_is_read_in_order_by_several_threads() {
    let folder = Folder::new();
    let numbers = "unnest(range(140000)) AS n";
    folder
        .run(numbers, &["-o", "n", "--format", "parquet"])
        .ok();
    let expected: String = (0..140_000).map(|n| format!("{n}\n")).collect();
    assert!(folder.run("n", &["-i", "n", "--format", "text"]).ok() == expected);
}

#[test]
fn a_json_key_keeps_one_spelling_unless_an_object_has_both() {
    let read =
        |lines| Folder::with("in.jsonl", lines).run("*", &["-i", "in.jsonl", "--format", "csv"]);
    read("{\"marks\":31}\n{\"Marks\":32}\n").fails(&["`marks`", "`Marks`"]);
    assert_eq!(
        read("{\"e\":1}\n\u{feff}{\"e\":2,\"E\":3}\n").ok(),
        "e,E\n1,\n2,3\n"
    );
}
