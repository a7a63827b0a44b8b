//! `--output` appears whole or not at all.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::support::{Folder, Outcome, fixtures, wait_until};

#[test]
fn the_output_may_be_the_input_and_keeps_its_permissions() {
    let folder = Folder::with("n.csv", "n\n1\n");
    fs::set_permissions(folder.path("n.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("n.csv", folder.path("link.csv")).unwrap();
    for name in ["n.csv", "link.csv"] {
        assert_eq!(
            folder.run("twice(n) AS n", &["-i", name, "-o", name]).ok(),
            ""
        );
    }
    assert_eq!(folder.read("n.csv"), "n\n4\n");
    assert_eq!(
        fs::metadata(folder.path("n.csv"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(folder.names(), ["link.csv", "n.csv"]);
}

#[test]
fn a_new_file_gets_the_usual_permissions() {
    let folder = Folder::with("usual", "");
    folder.run("1", &["-o", "new.csv"]).ok();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(mode("new.csv"), mode("usual"));
}

#[test]
fn a_late_failure_leaves_the_old_file_or_none() {
    let rows = format!("n\n{}13\n", "1\n".repeat(20_000));
    let folder = Folder::with("n.csv", &rows);
    for output in ["n.csv", "new.parquet"] {
        folder
            .run("twice(n)", &["-i", "n.csv", "-o", output])
            .fails(&["unlucky"]);
    }
    assert!(folder.read("n.csv") == rows);
    assert_eq!(folder.names(), ["n.csv"]);
}

#[test]
fn a_signal_leaves_the_old_file() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let folder = Folder::with("out.csv", "old");
        let arguments = [
            "run",
            &fixtures(),
            "spin()",
            "-o",
            "out.csv",
            "--timeout",
            "600",
        ];
        let mut child = folder
            .command(&arguments)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| folder.names().len() == 2);
        // SAFETY: this only sends a signal, to a child that has not been reaped.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!(child.wait().unwrap().code(), Some(128 + signal));
        assert_eq!(folder.names(), ["out.csv"]);
        assert_eq!(folder.read("out.csv"), "old");
    }
}

#[test]
fn an_output_that_cannot_be_made_says_why() {
    let folder = Folder::new();
    folder
        .run("1", &["-o", "out.xlsx"])
        .fails(&["out.xlsx", "--format"]);
    folder
        .run("1", &["-o", "nowhere/out.csv"])
        .fails(&["nowhere/out.csv", "folder exists"]);
    assert!(folder.names().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    for format in ["csv", "parquet"] {
        Folder::new()
            .run("1", &["-o", "/dev/full", "--format", format])
            .fails(&["No space left"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with("lines.txt", "a line\n".repeat(100_000));
    let query = "SELECT * FROM 'lines.txt'";
    let commands: [(&[&str], i32); 3] = [
        (&["run", &fixtures(), "line", "-i", "lines.txt"], 0),
        (&["sql", "-e", query], 0),
        (&["sql", "-e", &format!("{query}; SELECT 1")], 141),
    ];
    for (arguments, code) in commands {
        let mut command = folder.command(arguments);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "a line");
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(code), ""));
    }
}
