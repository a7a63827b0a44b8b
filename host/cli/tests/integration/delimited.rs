//! CSV as people save it.

use crate::support::{Folder, Outcome, utf16};

const CLEAN: &str = "id,name\n007,thé\n008,\"b, \"\"c\"\"\"\n";

fn read(content: impl AsRef<[u8]>, options: &[&str]) -> Outcome {
    Folder::with("in.CSV", content).run("*", &[&["--input", "in.CSV"], options].concat())
}

#[test]
fn other_ways_to_save_it_give_the_same_rows() {
    let separated = |by: &str| format!("id{by}name\n007{by}thé\n008{by}\"b, \"\"c\"\"\"\n");
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace("id,name", "\n\"id\",\"name \""),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=:\n{}", separated(":")),
        separated(";"),
        separated("\t"),
        separated("|"),
        separated(", "),
    ];
    for variant in variants {
        assert_eq!(read(&variant, &[]).ok(), CLEAN, "{variant:?}");
    }
    assert_eq!(read(utf16(&format!("\u{feff}{CLEAN}")), &[]).ok(), CLEAN);
}

#[test]
fn what_cannot_be_told_gets_a_message_whose_advice_works() {
    let latin = b"id,name\n007,th\xe9\n008,\"b, \"\"c\"\"\"\n".to_vec();
    let cases: [(Vec<u8>, &str, &[&str]); 4] = [
        (latin, "line 2", &["--encoding", "windows-1252"]),
        (utf16(CLEAN), "UTF-16", &["--encoding", "utf-16le"]),
        (
            format!("Report\n\n{CLEAN}").into(),
            "line 3",
            &["--skip", "2"],
        ),
        (
            format!("Report,\n{CLEAN}").into(),
            "line 2",
            &["--skip", "1"],
        ),
    ];
    for (content, cause, options) in cases {
        read(&content, &[]).fails(&["in.CSV", cause, options[0]]);
        assert_eq!(read(&content, options).ok(), CLEAN);
    }
    let titled = Folder::with("in.csv", format!("Report\n{CLEAN}"));
    titled
        .run("name", &["-i", "in.csv"])
        .fails(&["Report", "--skip"]);
    let ambiguous = "a;b,c\n1;2,5\n";
    read(ambiguous, &[]).fails(&["--delimiter"]);
    assert_eq!(
        read(ambiguous, &["--delimiter", ";"]).ok(),
        "a,\"b,c\"\n1,\"2,5\"\n"
    );
    assert_eq!(read("1,2\n", &["--columns", "a,b"]).ok(), "a,b\n1,2\n");
}

#[test]
fn ragged_rows_and_bad_quotes_name_their_line() {
    read("a,b\n\"1\n\",2\n3\n", &[]).fails(&["line 4", "1 field where the header has 2"]);
    read("a,b\r\n1,2\r\n3,4,\r\n", &[]).fails(&["line 3", "3 fields"]);
    read("a,b\n1,\"2\n3,4\n", &[]).fails(&["line 2", "never closed"]);
    let speech = "a,b\n\"Hi\" she said,2\n";
    read(speech, &[]).fails(&["line 2", "--no-quotes"]);
    assert_eq!(
        read(speech, &["--no-quotes"]).ok(),
        "a,b\n\"\"\"Hi\"\" she said\",2\n"
    );
    assert_eq!(
        read("a,b\n5\" pipe,2\n", &[]).ok(),
        "a,b\n\"5\"\" pipe\",2\n"
    );
}

#[test]
fn a_line_number_counts_the_pieces_before_it() {
    let rows = format!("1,{}\n", "x".repeat(500)).repeat(10_000);
    Folder::with("in.csv", format!("a,b\n{rows}3\n"))
        .run("a", &["-i", "in.csv"])
        .fails(&["line 10002:"]);
}

#[test]
fn files_that_are_no_table_say_what_they_are() {
    read("", &[]).fails(&["is empty"]);
    read(b"\x1f\x8b\x08\0\0\0\0\0", &[]).fails(&["gzip"]);
    read(b"PK\x03\x04\x14\0\0\0", &[]).fails(&["save the table as CSV"]);
    assert_eq!(read("a,b\n", &[]).ok(), "a,b\n");
}

#[test]
fn nameless_and_repeated_columns_get_names() {
    assert_eq!(
        read(",a,a,A\n1,2,3,4\n", &[]).ok(),
        "_c0,a,a_2,A\n1,2,3,4\n"
    );
}

#[test]
fn the_lines_below_settle_a_doubtful_header_or_it_is_refused() {
    for separator in [";", "\t", "|"] {
        let titled = format!("Marks 2024\nid{separator}marks\n1{separator}31\n");
        read(&titled, &[]).fails(&["line 1", "--skip"]);
        assert_eq!(read(&titled, &["--skip", "1"]).ok(), "id,marks\n1,31\n");
    }
    assert_eq!(
        read("tags\na;b\n", &["--delimiter", ","]).ok(),
        "tags\n\"a;b\"\n"
    );
    read("name;price, EUR, net\nA;1,5,3\n", &[]).fails(&["--delimiter"]);
    assert_eq!(
        read("name;price, EUR, net\nA;15\n", &[]).ok(),
        "name,\"price, EUR, net\"\nA,15\n"
    );
    assert_eq!(read("id,name\t\n1,Ann\t\n", &[]).ok(), "id,name\n1,Ann\t\n");
}

#[test]
fn byte_order_marks_decide_the_encoding_and_show_joined_files() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_eq!(read(&marked, &["--encoding", "windows-1252"]).ok(), CLEAN);
    read(marked.repeat(2), &[]).fails(&["line 4", "joined"]);
    read(utf16("Имя\nАнна\n"), &[]).fails(&["--encoding utf-16le"]);
}

#[test]
fn a_number_in_another_spelling_is_refused_with_the_form_and_a_way_out() {
    let folder = Folder::with("in.csv", "id;n\n1;31.000\n");
    let refused = folder.run("twice(n)", &["-i", "in.csv"]);
    refused.fails(&["'31.000'", "like 1234", "--null-on-error"]);
}
