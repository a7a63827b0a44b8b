//! What the warehouse promises: whole tables, no harm to others' files, and a lasting format.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::TryStreamExt;
use wasm_udf_shell::Output;

use crate::shell::{Shell, TOKIO, lines};

#[test]
fn it_is_made_on_the_first_write() {
    let shell = Shell::after(
        "SELECT upper('a'); SHOW TABLES; SHOW FUNCTIONS; DROP TABLE IF EXISTS t; DROP FUNCTION IF EXISTS f",
    );
    shell.run("INSERT OVERWRITE DIRECTORY '~/out' SELECT 1");
    assert_eq!(shell.list(""), "out");
    shell.run("CREATE TABLE t (a INT)");
    assert_eq!(shell.list("warehouse"), "catalog.sqlite t");
}

#[test]
fn names_never_become_paths_outside_it() {
    let shell =
        Shell::after("INSERT OVERWRITE DIRECTORY '~/victim' SELECT 1; CREATE TABLE t (a INT)");
    for name in [
        "`../victim`",
        "'../victim'",
        "`~/victim`",
        "`..`",
        "`.`",
        "``",
        "`catalog.sqlite`",
        "`t/x`",
        &"n".repeat(129),
    ] {
        shell.check_errors(&[
            (&format!("CREATE TABLE {name} (a INT)"), "not a valid name"),
            (
                &format!("INSERT OVERWRITE TABLE {name} SELECT 2"),
                "not a valid name",
            ),
            (&format!("DROP TABLE IF EXISTS {name}"), "not a valid name"),
            (
                &format!("CREATE FUNCTION {name} AS 'f'"),
                "not a valid name",
            ),
        ]);
    }
    shell.write(
        "warehouse/t/.wasm-udf/files.json",
        r#"{"format":1,"files":[],"removed":[{"name":"../../victim/000000_0","size":2}]}"#,
    );
    shell.check_errors(&[("INSERT INTO t VALUES (1)", "no data file's name")]);
    assert_eq!(shell.list(""), "victim warehouse");
    assert_eq!(shell.read("victim/000000_0"), "1\n");
}

#[test]
fn files_that_we_did_not_write_are_never_removed() {
    let shell =
        Shell::after("CREATE TABLE t AS SELECT 1; INSERT OVERWRITE DIRECTORY '~/edited' SELECT 1");
    for name in [
        "plain/notes",
        "hidden/.secret",
        "nested/sub/notes",
        "edited/000000_0",
        "warehouse/t/mine",
        "warehouse/u/mine",
    ] {
        shell.write(name, "77\n");
    }
    shell.check_errors(&[
        (
            "INSERT OVERWRITE DIRECTORY '~/plain' SELECT 2",
            "it holds notes, which wasm-udf did not write",
        ),
        (
            "INSERT OVERWRITE DIRECTORY '~/hidden' SELECT 2",
            "it holds .secret",
        ),
        (
            "INSERT OVERWRITE DIRECTORY '~/nested' SELECT 2",
            "it holds sub",
        ),
        (
            "INSERT OVERWRITE DIRECTORY '~/edited' SELECT 2",
            "it holds 000000_0",
        ),
        (
            "INSERT OVERWRITE DIRECTORY '~/warehouse' SELECT 2",
            "it holds catalog.sqlite",
        ),
        (
            "INSERT OVERWRITE DIRECTORY '~/plain/notes' SELECT 2",
            "cannot write in ~/plain/notes",
        ),
        ("INSERT OVERWRITE TABLE t SELECT 2", "it holds mine"),
        (
            "LOAD DATA INPATH '~/plain' OVERWRITE INTO TABLE t",
            "it holds mine",
        ),
        ("CREATE TABLE u AS SELECT 2", "it already holds mine"),
    ]);
    shell.check(&[("SELECT * FROM t; DROP TABLE t", "77\n1")]);
    assert_eq!(
        (shell.list("plain"), shell.list("warehouse/t")),
        ("notes".into(), "mine".into())
    );
    assert_eq!(shell.read("edited/000000_0"), "77\n");
}

#[test]
fn a_table_is_overwritten_from_a_query_on_itself() {
    for format in ["TEXTFILE", "PARQUET"] {
        Shell::after(&format!("CREATE TABLE t STORED AS {format} AS SELECT value n FROM range(30000)")).check(&[
            ("INSERT INTO t SELECT n + 30000 FROM t; SELECT count(*), max(n) FROM t", "60000|59999"),
            ("INSERT OVERWRITE TABLE t SELECT a.n FROM t a JOIN t b ON a.n = 2 * b.n; SELECT count(*), max(n) FROM t", "30000|59998"),
        ]);
    }
}

#[test]
fn a_reader_keeps_its_rows_through_an_overwrite_and_a_drop() {
    for format in ["TEXTFILE", "PARQUET"] {
        let reader = Shell::after(&format!(
            "CREATE TABLE t STORED AS {format} AS SELECT 1; INSERT INTO t VALUES (2)"
        ));
        let Output::Rows(rows) = TOKIO
            .block_on(reader.session.execute("SELECT * FROM t"))
            .unwrap()
        else {
            panic!()
        };
        reader.another().check(&[(
            "INSERT OVERWRITE TABLE t SELECT 9; SELECT * FROM t; DROP TABLE t",
            "9",
        )]);
        let batches: Vec<_> = TOKIO.block_on(rows.try_collect()).unwrap();
        assert_eq!(batches.iter().map(lines).collect::<String>(), "1\n2\n");
    }
}

#[test]
fn shells_that_create_fill_and_drop_one_table_at_once_never_see_half_of_it() {
    let (first, done) = (Shell::new(), AtomicBool::new(false));
    let tolerate = |shell: &Shell, script: &str| match shell.try_run(script) {
        Ok(printed) => printed,
        Err(error)
            if ["there is no table t", "has been dropped"]
                .iter()
                .any(|race| error.to_string().contains(race)) =>
        {
            "1".into()
        }
        Err(error) => panic!("{script}: {error}"),
    };
    std::thread::scope(|threads| {
        let writers = [(); 2].map(|()| {
            threads.spawn(|| {
                let shell = first.another();
                for _ in 0..15 {
                    shell.run("CREATE TABLE IF NOT EXISTS t AS SELECT 1 n");
                    tolerate(&shell, "INSERT OVERWRITE TABLE t SELECT 1");
                    shell.run("DROP TABLE IF EXISTS t");
                }
            })
        });
        threads.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert_eq!(tolerate(&first, "SELECT * FROM t"), "1");
            }
        });
        let outcomes = writers.map(|writer| writer.join());
        done.store(true, Ordering::Relaxed);
        assert!(outcomes.iter().all(Result::is_ok));
    });
}

#[test]
fn it_can_be_moved() {
    let old = Shell::after(
        "CREATE TABLE t AS SELECT 1; CREATE EXTERNAL TABLE inside LOCATION '~/warehouse/raw/2020' AS SELECT 2;
         CREATE EXTERNAL TABLE outside LOCATION '~/elsewhere' AS SELECT 3",
    );
    let new = Shell::new();
    fs::rename(old.path("warehouse"), new.path("warehouse")).unwrap();
    new.check(&[
        (
            "SELECT * FROM t; SELECT * FROM inside; SELECT * FROM outside",
            "1\n2\n3",
        ),
        ("INSERT OVERWRITE TABLE t SELECT 4; SELECT * FROM t", "4"),
    ]);
}

#[test]
fn a_later_format_or_a_strangers_catalog_is_refused_untouched() {
    let shell = Shell::after("CREATE TABLE t AS SELECT 1; CREATE TABLE u AS SELECT 1");
    shell.write("warehouse/u/.wasm-udf/files.json", r#"{"format":2}"#);
    shell.check_errors(&[
        ("SELECT * FROM u", "it is in format 2"),
        ("DROP TABLE u", "upgrade wasm-udf"),
    ]);

    let catalog = rusqlite::Connection::open(shell.path("warehouse/catalog.sqlite")).unwrap();
    for (change, message) in [
        ("user_version = 2", "upgrade wasm-udf"),
        ("application_id = 0", "another program's database"),
    ] {
        catalog.execute_batch(&format!("PRAGMA {change}")).unwrap();
        let statements = [
            "SHOW TABLES",
            "CREATE TABLE v (a INT)",
            "INSERT OVERWRITE DIRECTORY '~/warehouse/t' SELECT 2",
        ];
        shell.check_errors(&statements.map(|statement| (statement, message)));
    }
    assert_eq!(shell.read("warehouse/t/000000_0"), "1\n");
    assert_eq!(shell.list("warehouse"), "catalog.sqlite t u");
}

#[test]
fn files_left_by_a_crashed_drop_do_not_pass_to_a_new_table() {
    for reuse in [
        "CREATE TABLE t (n INT); INSERT INTO t VALUES (2)",
        "CREATE TABLE t AS SELECT 2",
        "INSERT OVERWRITE DIRECTORY '~/warehouse/t' SELECT 2; CREATE TABLE t (n INT)",
    ] {
        let shell = Shell::after("CREATE TABLE t AS SELECT 1");
        let catalog = rusqlite::Connection::open(shell.path("warehouse/catalog.sqlite")).unwrap();
        catalog
            .execute_batch("DELETE FROM tables; INSERT INTO abandoned VALUES ('t')")
            .unwrap();
        shell.check(&[(reuse, ""), ("SELECT * FROM t", "2")]);
    }
}

/// `tests/format-1` was written by the first release, from `made-by.sql`. It must never be made anew.
#[test]
fn a_warehouse_in_format_1_opens() {
    let shell = Shell::new();
    let saved = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/warehouse");
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(saved)
            .arg(shell.path(""))
            .status()
            .unwrap()
            .success()
    );
    shell.check(&[
        ("SHOW TABLES; DESCRIBE marks", "marks\nprices\nraw\nstudent|string|first name\nmarks|int|\nnotes|map<string,array<date>>|"),
        ("SELECT student, grace(marks), notes FROM marks", "Asha, B|33|{absent: [2026-01-02, 2026-01-03]}\nChen|NULL|NULL"),
        ("SELECT * FROM prices", "1.25|2026-01-02T03:04:05.678|{code: 61, sold: true}"),
        ("SELECT * FROM raw", "1\nNULL"),
        ("INSERT OVERWRITE TABLE marks SELECT * FROM marks WHERE marks IS NULL; SELECT student FROM marks", "Chen"),
        ("DROP TABLE marks; DROP TABLE prices; DROP TABLE raw; DROP FUNCTION grace", ""),
    ]);
    assert_eq!(shell.list("warehouse"), "catalog.sqlite files");
}
