use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, Outcome, fixtures};

const MARKS: &str = "Roll,Marks\n007,31\n010,\n";

#[test]
fn with_no_input_the_expressions_run_once() {
    assert_eq!(
        Folder::new().run("twice(21), shout('é'), NULL", &[]).ok(),
        "42\tÉ\tNULL\n"
    );
    assert_eq!(Folder::new().run("-twice(1) -- note", &[]).ok(), "-2\n");
}

#[test]
fn an_open_pipe_is_not_read_unless_rows_are_needed() {
    let folder = Folder::new();
    let mut command = folder.command(&["run", &fixtures(), "twice(2)"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let _open = child.stdin.take();
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).ok(), "4\n");
}

#[test]
fn csv_columns_stay_text_and_keep_their_names() {
    let folder = Folder::with("m.csv", MARKS);
    let result = folder.run("*, twice(MARKS), twice(`Roll`) AS r", &["--input", "m.csv"]);
    assert_eq!(
        result.ok(),
        "Roll,Marks,twice(MARKS),r\n007,31,62,14\n010,,,20\n"
    );
}

#[test]
fn sql_reads_a_file_as_run_does() {
    let folder = Folder::with("My Marks.csv", MARKS);
    let query =
        "SELECT a.roll, b.marks FROM 'My Marks.csv' a JOIN 'My Marks.csv' b ON a.marks = b.marks";
    assert_eq!(folder.wasm_udf(&["sql", "-e", query]).ok(), "007\t31\n");
    let using = "SELECT marks, b.roll FROM 'My Marks.csv' a JOIN 'My Marks.csv' b USING (marks)";
    assert_eq!(folder.wasm_udf(&["sql", "-e", using]).ok(), "31\t007\n");
}

#[test]
fn text_and_standard_input_are_lines() {
    let text = "a, \"b\"\r\n\nlast";
    let folder = Folder::with("notes", text);
    let expected = "A, \"B\"\n\nLAST\n";
    assert_eq!(
        folder.run("shout(line)", &["--input", "notes"]).ok(),
        expected
    );
    assert_eq!(
        folder
            .piped(text, &["run", &fixtures(), "shout(line)"])
            .ok(),
        expected
    );
    assert_eq!(
        folder.piped(text, &["run", &fixtures(), "count(*)"]).ok(),
        "3\n"
    );
    assert_eq!(folder.piped("a\n", &["run", &fixtures(), "*"]).ok(), "a\n");
    assert_eq!(folder.piped("", &["run", &fixtures(), "line"]).ok(), "");
    let csv = folder.piped(
        MARKS,
        &["run", &fixtures(), "roll", "--input-format", "csv"],
    );
    assert_eq!(csv.ok(), "Roll\n007\n010\n");
    let headless = folder.piped("1,2\n", &["run", &fixtures(), "b", "--columns", "a,b"]);
    assert_eq!(headless.ok(), "b\n2\n");
}

#[test]
fn lines_from_a_pipe_are_answered_as_they_come() {
    let folder = Folder::new();
    let mut command = folder.command(&["run", &fixtures(), "shout(line)"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for word in ["one", "two"] {
        writeln!(stdin, "{word}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), word.to_uppercase());
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn rows_keep_their_order_over_many_pieces() {
    const ROWS: i64 = 40_000;
    let filler = "x".repeat(300);
    let rows = (100..100 + ROWS).map(|n| format!("{n},\"a\n{n}\",{filler}\n"));
    let folder = Folder::with(
        "big.csv",
        format!("n,pair,filler\n{}", String::from_iter(rows)),
    );
    let lines = |line: fn(i64) -> String| String::from_iter((100..100 + ROWS).map(line));
    let run = |expressions, input| {
        folder
            .run(expressions, &["-i", input, "--format", "text"])
            .ok()
    };

    folder
        .run("n, pair", &["-i", "big.csv", "-o", "big.parquet"])
        .ok();
    for input in ["big.csv", "big.parquet"] {
        assert!(
            run("twice(n)", input) == lines(|n| format!("{}\n", n * 2)),
            "{input}"
        );
    }
    assert!(run("words(pair)", "big.csv") == lines(|n| format!("a\n{n}\n")));
    let numbered = run("n, row_number() OVER () + 99", "big.parquet");
    assert!(numbered == lines(|n| format!("{n}\t{n}\n")));
    let sum: i64 = (100..100 + ROWS).sum();
    assert_eq!(
        run("total(n), count(*)", "big.parquet"),
        format!("{sum}\t{ROWS}\n")
    );
}

#[test]
fn an_error_names_the_function_or_gives_null() {
    let folder = Folder::with("n.csv", "id,n\na,1\nb,13\n");
    let failed =
        folder
            .run("twice(n)", &["-i", "n.csv"])
            .fails(&["cli_fixtures", "twice", "unlucky"]);
    assert!(!failed.stderr.contains('\x1b'));
    let lenient = folder.run("id, twice(n) AS t", &["-i", "n.csv", "--null-on-error"]);
    assert_eq!(lenient.ok(), "id,t\na,2\nb,\n");
}

#[test]
fn prefixes_and_side_files() {
    let folder = Folder::with("deep/five.txt", "12345");
    assert_eq!(folder.run("t_twice(2)", &["--prefix", "t"]).ok(), "4\n");
    assert_eq!(
        folder.run("plus_file_length(1, 'deep/five.txt')", &[]).ok(),
        "6\n"
    );
    let added = folder.run(
        "plus_file_length(1, 'five.txt')",
        &["--add-file", "deep/five.txt"],
    );
    assert_eq!(added.ok(), "6\n");
}

#[test]
fn every_limit_can_be_set() {
    let folder = Folder::with("five.txt", "12345");
    folder
        .run("spin()", &["--timeout", "0.5"])
        .fails(&["timeout"]);
    assert_eq!(folder.run("hoard(40)", &[]).ok(), format!("{}\n", 40 << 20));
    folder
        .run("hoard(40)", &["--memory", "32MiB"])
        .fails(&["`memory`"]);
    folder
        .run("hoard(40)", &["--total-memory", "32MiB"])
        .fails(&["total_memory"]);
    folder
        .run("1", &["--plugin_size", "1KiB"])
        .fails(&["plugin_size"]);
    (folder.run(
        "plus_file_length(1, 'five.txt')",
        &["--side-file-size", "4"],
    ))
    .fails(&["side_file_size"]);
    folder.run("1", &["--memory", "lots"]).fails(&["512MiB"]);
}
