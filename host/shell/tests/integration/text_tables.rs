//! Delimited files: Hive's reading where that is safe, and an error where it is not.

use std::fmt::Write;

use crate::shell::Shell;

const COMMAS: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY ':'";

/// Tables `t` and, with Hive's silent NULLs, `hive`, over one file.
fn over(content: impl AsRef<[u8]>, columns: &str, format: &str) -> Shell {
    let table = format!("({columns}) {format} LOCATION '~/data'");
    let shell = Shell::after(&format!(
        "CREATE EXTERNAL TABLE t {table}; CREATE EXTERNAL TABLE hive {table} TBLPROPERTIES ('malformed.fields'='null')"
    ));
    shell.write("data/file", content);
    shell
}

#[test]
fn well_formed_files_read_as_in_hive() {
    let escaped = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'";
    for (content, columns, format, rows) in [
        (
            "a\nb,\n\\N,\\N\nNULL,+007",
            "s STRING, n INT",
            COMMAS,
            "a|NULL\nb|NULL\nNULL|NULL\nNULL|7",
        ),
        ("\u{feff}1\r\n2\r3\n4", "n INT", COMMAS, "1\n2\n3\n4"),
        ("\u{feff}", "n INT", COMMAS, ""),
        (
            "TRUE,\"x, y\\N",
            "b BOOLEAN, s STRING, t STRING",
            COMMAS,
            "true|\"x| y\\N",
        ),
        (
            "a  b",
            "a STRING, b STRING, c STRING",
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY ' '",
            "a||b",
        ),
        (
            "a\tb",
            "a STRING, b STRING",
            r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LINES TERMINATED BY '\n'",
            "a|b",
        ),
        (
            "a\tb",
            "a STRING, b STRING",
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY '9'",
            "a|b",
        ),
        (
            "a\x01b\x02c\x01k\x03v",
            "a STRING, b ARRAY<STRING>, c MAP<STRING,STRING>",
            "",
            "a|[b, c]|{k: v}",
        ),
        (
            r"x\,y\nz,\\N,\N,end\",
            "a STRING, b STRING, c STRING, d STRING",
            escaped,
            "x,y\nz|\\N|NULL|end\\",
        ),
        (
            "-,\\N",
            "a STRING, b STRING",
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' NULL DEFINED AS '-'",
            "NULL|\\N",
        ),
        (
            "\n\\N\na;;\\N;",
            "a ARRAY<STRING>",
            COMMAS,
            "[]\nNULL\n[a, , NULL, ]",
        ),
        (
            "\nk;j:;i:1",
            "m MAP<STRING,INT>",
            COMMAS,
            "{}\n{k: NULL, j: NULL, i: 1}",
        ),
        ("k:a:b", "m MAP<STRING,STRING>", COMMAS, "{k: a:b}"),
        (
            "1;a:b\n2\n\\N",
            "s STRUCT<n:INT,l:ARRAY<STRING>>",
            COMMAS,
            "{n: 1, l: [a, b]}\n{n: 2, l: NULL}\nNULL",
        ),
    ] {
        over(content, columns, format)
            .check(&[("SELECT * FROM t", rows), ("SELECT * FROM hive", rows)]);
    }
}

#[test]
fn a_blank_line_is_a_row_only_where_it_can_be_a_value() {
    let content = "a\n\n  \n,\n\n";
    over(content, "s STRING, n INT", COMMAS).check(&[
        ("SELECT * FROM t", "a|NULL\n|NULL"),
        ("SELECT * FROM hive", "a|NULL\n|NULL\n  |NULL\n|NULL\n|NULL"),
    ]);
    over(content, "s STRING", "").check(&[("SELECT count(*) FROM t", "5")]);
}

#[test]
fn an_error_names_a_header_or_quotes_as_its_cause() {
    over("Title\n\nS,N\na,1", "s STRING, n INT", COMMAS).check_errors(&[(
        "SELECT * FROM t",
        "line 3, column 2 (n int): \"N\" is not a valid int; skip a header with TBLPROPERTIES ('skip.header.line.count'='3')",
    )]);
    over("\"a,b\",1", "s STRING, n INT", COMMAS)
        .check_errors(&[("SELECT * FROM t", "knows no quotes")]);
}

#[test]
fn a_malformed_field_is_an_error_unless_the_table_asks_for_nulls() {
    for (content, column, problem, lenient) in [
        (
            &b"12abc"[..],
            "INT",
            "2 (v int): \"12abc\" is not a valid int",
            "NULL",
        ),
        (b"12.7", "INT", "2 (v int)", "NULL"),
        (b"300", "TINYINT", "2 (v tinyint)", "NULL"),
        (b"1e99", "FLOAT", "2 (v float)", "NULL"),
        (b"1.234", "DECIMAL(5,2)", "2 (v decimal(5,2))", "NULL"),
        (b"1", "BOOLEAN", "2 (v boolean)", "NULL"),
        (b"01/02/2024", "DATE", "2 (v date)", "NULL"),
        (b"not base64", "BINARY", "2 (v binary)", "NULL"),
        (
            b"1,extra",
            "INT",
            "3: \"extra\" is extra, after the 2 fields separated by ','",
            "1",
        ),
        (
            b"th\xe9",
            "STRING",
            "2 (v string): the text is not UTF-8",
            "th\u{fffd}",
        ),
        (
            b"1;x",
            "ARRAY<INT>",
            "2 (v array<int>): \"x\" is not a valid int",
            "[1, NULL]",
        ),
        (
            b"k:1;k:2",
            "MAP<STRING,INT>",
            "2 (v map<string,int>): the map has the key \"k\" twice",
            "{k: 1}",
        ),
        (
            b"\\N:1;k:2",
            "MAP<STRING,INT>",
            "2 (v map<string,int>): the map has a NULL key",
            "{k: 2}",
        ),
        (
            b"1;2",
            "STRUCT<a:INT>",
            "2 (v struct<a:int>): \"2\" is extra",
            "{a: 1}",
        ),
    ] {
        let shell = over(
            [b"first\r\nsecond\rthird,", content].concat(),
            &format!("s STRING, v {column}"),
            COMMAS,
        );
        shell.check_errors(&[(
            "SELECT * FROM t",
            &format!("~/data/file, line 3, column {problem}"),
        )]);
        shell.check(&[("SELECT v FROM hive WHERE s = 'third'", lenient)]);
    }
}

#[test]
fn a_file_of_another_kind_is_converted_or_named() {
    let shell = Shell::after(&format!("CREATE TABLE t (a STRING, b STRING) {COMMAS}"));
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    shell.write("marked", utf16("\u{feff}thé,1\r\n"));
    shell.write("unmarked", utf16("tea,1\r\n"));
    shell.write("packed", b"\x1f\x8b\x08");
    shell.write("semicolons", "a;1\nb;2\n");
    shell.write("decimal_commas", "a;1,5;x\nb;2;y\n");
    shell.run(&format!(
        "CREATE TABLE three (a STRING, b STRING, c STRING) {COMMAS}"
    ));
    shell.check_errors(&[(
        "LOAD DATA INPATH '~/decimal_commas' INTO TABLE three",
        "separated by ';'",
    )]);
    shell.check(&[(
        "LOAD DATA INPATH '~/marked' INTO TABLE t; SELECT * FROM t",
        "thé|1",
    )]);
    shell.check_errors(&[
        (
            "LOAD DATA INPATH '~/unmarked' INTO TABLE t",
            "~/unmarked is UTF-16",
        ),
        (
            "LOAD DATA INPATH '~/packed' INTO TABLE t",
            "~/packed is compressed",
        ),
        (
            "LOAD DATA INPATH '~/semicolons' INTO TABLE t",
            "separated by ';', not by the table's ','",
        ),
        (
            "CREATE EXTERNAL TABLE e (a STRING) LOCATION '~/marked'; SELECT * FROM e",
            "~/marked is UTF-16",
        ),
    ]);
}

#[test]
fn header_lines_are_skipped_in_every_file_and_written_to_ours() {
    let shell = Shell::after(&format!(
        "CREATE TABLE t (a INT, b INT) {COMMAS} TBLPROPERTIES (\"skip.header.line.count\"=\"2\")"
    ));
    shell.write("in", "\u{feff}Title\r\na,b\r\n1,2\r\n");
    shell.check(&[(
        "LOAD DATA INPATH '~/in' INTO TABLE t; INSERT INTO t VALUES (3, 4); SELECT * FROM t",
        "1|2\n3|4",
    )]);
    assert_eq!(shell.read("warehouse/t/000000_0"), "a,b\n\n3,4\n");
}

#[test]
fn a_value_that_would_not_read_back_is_refused() {
    let shell = Shell::after(&format!(
        "CREATE TABLE t (s STRING, l ARRAY<STRING>, m MAP<STRING,STRING>) {COMMAS}"
    ));
    shell.check_errors(&[
        (
            "INSERT INTO t (s) VALUES ('a,b')",
            "column s: the value \"a,b\" holds the delimiter ','",
        ),
        (
            r"INSERT INTO t (s) VALUES ('a\nb')",
            r"holds the line end '\n'",
        ),
        (
            r"INSERT INTO t (s) VALUES ('a\r')",
            r"holds the line end '\r'",
        ),
        (
            r"INSERT INTO t (s) VALUES ('\\N')",
            "would read back as NULL",
        ),
        (
            "INSERT INTO t (l) SELECT array('a;b')",
            "holds the delimiter ';'",
        ),
        (
            "INSERT INTO t (l) SELECT array('')",
            "would read back as an empty array",
        ),
        (
            "INSERT INTO t (l) SELECT array(NULL)",
            "would read back as NULL",
        ),
        (
            "INSERT INTO t (m) SELECT map('a:b', 'c')",
            "holds the delimiter ':'",
        ),
        (
            r"INSERT OVERWRITE DIRECTORY '~/out' SELECT 'a\001'",
            r"holds the delimiter '\001'",
        ),
        (
            "CREATE TABLE u ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' AS SELECT now()",
            "holds the delimiter ' '",
        ),
        (
            "CREATE TABLE u (a ARRAY<INT>) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\002'",
            "two meanings",
        ),
    ]);
    shell.check(&[(
        r"INSERT INTO t SELECT '\uFEFFa;b:c', array('d:e'), map('f', 'g:h'); SELECT * FROM t",
        "\u{feff}a;b:c|[d:e]|{f: g:h}",
    )]);
    assert_eq!(shell.list(""), "warehouse");
}

#[test]
fn a_large_table_is_split_without_losing_or_repeating_a_line() {
    // Lines of every length up to several probes put each kind of line end at each kind of edge.
    let (mut content, mut total) = (String::new(), 0);
    for n in 0..3000 {
        let length = if n % 10 == 0 { n * 7 } else { n % 5 };
        write!(
            content,
            "{n},{}{}",
            "é".repeat(length),
            ["\n", "\r\n", "\r"][n % 3]
        )
        .unwrap();
        total += length;
    }
    let shell = over(&content, "n INT, s STRING", COMMAS);
    shell.write("data/second", "3000,x");
    for partitions in [1, 2, 3, 5] {
        shell.run(&format!(
            "SET datafusion.execution.target_partitions = {partitions}"
        ));
        assert!(
            shell
                .run("EXPLAIN SELECT n FROM t")
                .contains(&format!("partitions={partitions}, columns=[n]"))
        );
        let sums = shell.run("SELECT count(*), sum(n), sum(length(s)) FROM t");
        assert_eq!(sums, format!("3001|{}|{}", 3000 * 3001 / 2, total + 1));
    }
    shell.run("INSERT OVERWRITE DIRECTORY '~/copy' SELECT n FROM t");
    assert!(
        shell
            .read("copy/000000_0")
            .lines()
            .eq((0..=3000).map(|n| n.to_string()))
    );

    shell.write("data/file", content + "x,y");
    shell.check_errors(&[("SELECT sum(n) FROM t", "~/data/file, line 3001, column 1")]);
}

#[test]
fn a_file_that_would_be_misread_is_refused() {
    let skip = "TBLPROPERTIES ('skip.header.line.count'='1')";
    let cyrillic: Vec<u8> = "Имя\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, columns, properties, cause) in [
        (
            &b"a;b\nAnn;1,5\nBo;2,5\n"[..],
            "b INT",
            skip,
            "separated by ';'",
        ),
        (
            b"Marks 2024\nAnn;31\nBo;32\n",
            "b INT",
            "",
            "separated by ';'",
        ),
        (b"Ann\t31\nBo\n", "b INT", "", "separated by '\\t'"),
        (b"b,a\n1,2\n", "b INT", skip, "another order"),
        (
            b"\nA,B\nAnn,Rome\n",
            "b STRING",
            skip,
            "'skip.header.line.count'='2'",
        ),
        (
            b"x,y,z\n\"Lee, Ann\",Rome\n",
            "b STRING, c STRING",
            "",
            "line 2: a delimiter stands between quotes",
        ),
        (
            b"x,y\n\xef\xbb\xbfAnn,Rome\n",
            "b STRING",
            "",
            "line 2: it starts with a byte-order mark",
        ),
        (&cyrillic, "b STRING", "", "UTF-16"),
        (b"x,1.000\n", "b INT", "", "must be like 1234"),
        (b"x,NULL\n", "b INT", "", "NULL DEFINED AS 'NULL'"),
        (
            b"x,2024-01-02T13:04:05Z\n",
            "b TIMESTAMP",
            "",
            "WITH TIME ZONE",
        ),
    ] {
        let shell = Shell::after(&format!(
            "CREATE TABLE t (a STRING, {columns}) {COMMAS} {properties}"
        ));
        shell.write("file", content);
        shell.check_errors(&[("LOAD DATA INPATH '~/file' INTO TABLE t", cause)]);
        shell.check(&[("SELECT count(*) FROM t", "0")]);
    }
}
