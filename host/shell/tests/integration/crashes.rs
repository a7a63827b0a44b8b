//! Real processes on one warehouse: killed, out of disk, and racing.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::shell::Shell;

const ROUND_DONE: &str = "round done";

#[test]
#[ignore = "the other tests start it as a process of its own"]
fn child() {
    let variable = |name| env::var(name).expect("only another test starts this");
    let shell = Shell::in_folder(Path::new(&variable("FOLDER")));
    for _ in 0..variable("ROUNDS").parse::<u32>().unwrap() {
        shell.run(&variable("SCRIPT"));
        println!("\n{ROUND_DONE}");
    }
}

/// Starts a process that runs `script` this many times. Past `file_blocks`, its writes fail as on
/// a full disk.
fn start(shell: &Shell, script: &str, rounds: u32, file_blocks: &str) -> Child {
    Command::new("sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f "$1"; exec "$0" --exact crashes::child --ignored --nocapture"#])
        .args([env::current_exe().unwrap().as_os_str(), file_blocks.as_ref()])
        .env("FOLDER", shell.path(""))
        .envs([("SCRIPT", script), ("ROUNDS", &rounds.to_string())])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Kills a process that repeats `script` at many moments, and calls `check` after each.
fn kill_repeatedly(shell: &Shell, script: &str, mut check: impl FnMut()) {
    let mut random = StdRng::seed_from_u64(9);
    for _ in 0..25 {
        let mut child = start(shell, script, u32::MAX, "unlimited");
        let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut next_round = || printed.any(|line| line.unwrap() == ROUND_DONE);
        let (is_running, since) = (next_round(), std::time::Instant::now());
        assert!(is_running && next_round(), "{:?}", child.wait_with_output());
        thread::sleep(
            since
                .elapsed()
                .min(Duration::from_secs(1))
                .mul_f64(random.random()),
        );
        child.kill().unwrap();
        child.wait().unwrap();
        check();
    }
}

#[test]
fn kill_leaves_the_old_rows_or_the_new() {
    let shell = Shell::after("CREATE TABLE t (n INT)");
    for (name, content) in [
        ("one/a", "1\n"),
        ("one/b", "2\n"),
        ("one/c", "3\n"),
        ("two/a", "10\n"),
        ("two/d", "20\n"),
    ] {
        shell.write(name, content);
    }
    let script = "LOAD DATA INPATH '~/one' OVERWRITE INTO TABLE t; LOAD DATA INPATH '~/two' OVERWRITE INTO TABLE t;
        LOAD DATA INPATH '~/one' INTO TABLE t; INSERT OVERWRITE TABLE t SELECT sum(n) FROM t";
    let states = ["1\n2\n3", "10\n20", "10\n20\n1\n2\n3", "36"];
    let mut seen = std::collections::BTreeSet::new();
    kill_repeatedly(&shell, script, || {
        let rows = shell.run("SELECT * FROM t");
        assert!(states.contains(&&*rows), "{rows:?}");
        seen.insert(rows);
    });
    assert!(seen.len() > 1, "every kill came at the same point");
    shell.run("INSERT OVERWRITE TABLE t SELECT 1");
    assert_eq!(shell.list("warehouse/t"), ".wasm-udf 000000_0");
    assert_eq!(shell.list("warehouse/t/.wasm-udf"), "files.json lock");
}

#[test]
fn kill_leaves_a_whole_table_or_none() {
    let shell = Shell::new();
    kill_repeatedly(
        &shell,
        "DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT * FROM range(3)",
        || {
            if shell.run("SHOW TABLES") == "t" {
                assert_eq!(shell.run("SELECT * FROM t"), "0\n1\n2");
            } else {
                assert_eq!(
                    shell.run("CREATE TABLE t (n INT); SELECT count(*) FROM t"),
                    "0"
                );
            }
        },
    );
}

#[test]
fn a_full_disk_leaves_the_old_rows() {
    let shell = Shell::after(
        "CREATE TABLE t AS SELECT 'old' s; CREATE TABLE p STORED AS PARQUET AS SELECT 'old' s",
    );
    shell.write("large", "new\n".repeat(100_000));
    let many = "SELECT md5(value::text) FROM range(10000)";
    for (statement, file_blocks) in [
        (&*format!("INSERT OVERWRITE TABLE t {many}"), "100"),
        (&format!("INSERT OVERWRITE TABLE p {many}"), "100"),
        (&format!("INSERT INTO t {many}"), "100"),
        (&format!("CREATE TABLE u AS {many}"), "100"),
        (
            &format!("INSERT OVERWRITE DIRECTORY '~/warehouse/t' {many}"),
            "100",
        ),
        ("LOAD DATA INPATH '~/large' OVERWRITE INTO TABLE t", "100"),
        // These fail in the commit itself: first the ledger's, then the catalog's.
        ("INSERT OVERWRITE TABLE t SELECT 'new' WHERE false", "0"),
        ("CREATE TABLE u AS SELECT 'new'", "1"),
        ("DROP TABLE t", "1"),
    ] {
        let outcome = start(&shell, statement, 1, file_blocks)
            .wait_with_output()
            .unwrap();
        let message = String::from_utf8_lossy(&outcome.stderr);
        assert!(
            message.contains("failed: cannot "),
            "{statement}: {message}"
        );
        shell.check(&[(
            "SHOW TABLES; SELECT * FROM t; SELECT * FROM p",
            "p\nt\nold\nold",
        )]);
        assert_eq!(
            shell.list("warehouse/t/.wasm-udf"),
            "files.json lock",
            "{statement}"
        );
        assert!(!shell.path("warehouse/u").exists(), "{statement}");
    }
}

#[test]
fn two_processes_lose_no_update_and_a_reader_sees_only_whole_tables() {
    let shell =
        Shell::after("CREATE TABLE t AS SELECT 0 n FROM range(100); CREATE TABLE log (n INT)");
    let script = "INSERT OVERWRITE TABLE t SELECT n + 1 FROM t; INSERT INTO log VALUES (1)";
    let mut children = [(); 2].map(|()| start(&shell, script, 20, "unlimited"));
    while children
        .iter_mut()
        .any(|child| child.try_wait().unwrap().is_none())
    {
        assert_eq!(
            shell.run(
                "SELECT count(*), min(n) = max(n) FROM (SELECT n FROM t UNION ALL SELECT n FROM t)"
            ),
            "200|true"
        );
    }
    for child in children {
        let outcome = child.wait_with_output().unwrap();
        assert!(outcome.status.success(), "{outcome:?}");
    }
    shell.check(&[(
        "SELECT DISTINCT n FROM t; SELECT count(*) FROM log",
        "40\n40",
    )]);
}
