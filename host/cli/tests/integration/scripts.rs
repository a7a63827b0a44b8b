//! `wasm-udf sql` with `-e`, `-f` and a pipe.

use crate::support::{Folder, Outcome, fixtures, plugin, utf16};

#[test]
fn a_script_stops_at_its_first_error_and_names_the_line() {
    let script = "-- first\nSELECT 1;\n\nSELECT\n  absent;\nSELECT 3;\n";
    let folder = Folder::with("a.sql", script);
    let outcome = folder
        .wasm_udf(&["sql", "-f", "a.sql"])
        .fails(&["a.sql, line 4:", "absent"]);
    assert_eq!(outcome.stdout, "1\n");
    folder.piped(script, &["sql"]).fails(&["line 4:"]);
    folder.wasm_udf(&["sql", "-e", script]).fails(&["line 4:"]);
    assert_eq!(folder.names(), ["a.sql"]);
}

#[test]
fn scripts_as_people_save_them() {
    let script = "\u{feff}SELECT 'é';\r\n-- a; b\r\nSELECT 2;\r\nquit;\r\nSELECT 3";
    for content in [
        script.into(),
        utf16(script),
        script.replace("\r\n", "\r").into(),
    ] {
        assert_eq!(
            Folder::with("a.sql", &content)
                .wasm_udf(&["sql", "-f", "a.sql"])
                .ok(),
            "é\n2\n"
        );
        assert_eq!(Folder::new().piped(&content, &["sql"]).ok(), "é\n2\n");
    }
    let folder = Folder::with("a.sql", b"SELECT '\xe9'");
    folder
        .wasm_udf(&["sql", "-f", "a.sql"])
        .fails(&["line 1", "--encoding"]);
    assert_eq!(
        folder
            .wasm_udf(&["sql", "-f", "a.sql", "--encoding", "latin1"])
            .ok(),
        "é\n"
    );
}

#[test]
fn results_print_as_in_hive_unless_a_format_is_named() {
    let folder = Folder::new();
    let query = "SELECT 1 AS a, NULL, ''";
    assert_eq!(folder.wasm_udf(&["sql", "-e", query]).ok(), "1\tNULL\t\n");
    let with_header = format!("SET hive.cli.print.header=true; {query}");
    assert_eq!(
        folder.wasm_udf(&["sql", "-e", &with_header]).ok(),
        "a\t_c1\t_c2\n1\tNULL\t\n"
    );
    assert_eq!(
        folder
            .wasm_udf(&["sql", "-e", query, "--format", "csv"])
            .ok(),
        "a,_c1,_c2\n1,,\"\"\n"
    );
}

#[test]
fn the_warehouse_outlives_the_process() {
    let folder = Folder::new();
    let sql = |script: &str| {
        folder
            .wasm_udf(&["sql", "--warehouse", "store", "-e", script])
            .ok()
    };
    let function = format!(
        "CREATE FUNCTION f AS 'com.example.Twice' USING JAR '{}'",
        fixtures()
    );
    assert_eq!(
        sql(&format!(
            "{function}; CREATE TABLE t (n INT); INSERT INTO t VALUES (4)"
        )),
        ""
    );
    assert_eq!(sql("SELECT f(n) FROM t"), "8\n");
    assert_eq!(folder.names(), ["store"]);
}

#[test]
fn the_hive_examples_print_what_they_should() {
    let repository = wasm_udf_testing::repository();
    for name in ["grace", "text", "keywords"] {
        plugin(name);
    }
    for name in ["grace", "strip", "camel_case", "rep_key", "cleaner"] {
        let folder = Folder::new();
        let script = format!("examples/hive/{name}.sql");
        let mut command = folder.command(&["sql", "-f", &script, "--warehouse"]);
        command
            .arg(folder.path("warehouse"))
            .current_dir(repository);
        let printed = Outcome::from(command.output().unwrap()).ok();
        let expected = std::fs::read_to_string(repository.join(script).with_extension("out"));
        assert_eq!(printed, expected.unwrap(), "{name}");
    }
}
