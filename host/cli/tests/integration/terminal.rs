//! On a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::ptr::null_mut;
use std::sync::mpsc::{Receiver, channel};

use crate::support::{Folder, PATIENCE, assert_holds, fixtures};

const PROMPT: &str = "wasm-udf> ";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<u8>,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let (mut ours, mut theirs) = (0, 0);
        let mut size = libc::winsize {
            ws_row: 24,
            ws_col: 200,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // SAFETY: the pointers are valid, and on success both descriptors are new and ours to own.
        let (keyboard, theirs) = unsafe {
            assert_eq!(
                libc::openpty(
                    &mut ours,
                    &mut theirs,
                    null_mut(),
                    null_mut(),
                    &raw mut size
                ),
                0
            );
            (OwnedFd::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
        };
        // Copies close on exec, so other tests' children do not keep the terminal open.
        let [keyboard, theirs] = [keyboard, theirs].map(|end| File::from(end.try_clone().unwrap()));
        let end = || theirs.try_clone().unwrap();
        let mut command = folder.command(arguments);
        command
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .env("TERM", "xterm");
        // SAFETY: both calls are safe after a fork. They make Ctrl-C reach the child.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            });
        }
        let (sender, screen) = channel();
        let shown = std::io::BufReader::new(keyboard.try_clone().unwrap()).bytes();
        std::thread::spawn(move || {
            shown
                .map_while(Result::ok)
                .try_for_each(|byte| sender.send(byte))
        });
        Self {
            child: command.spawn().unwrap(),
            keyboard,
            screen,
        }
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// What appears up to and including `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            match self.screen.recv_timeout(PATIENCE) {
                Ok(byte) => shown.push(byte),
                Err(_) => panic!("no {text:?} in {:?}", String::from_utf8_lossy(&shown)),
            }
        }
        String::from_utf8(shown).unwrap()
    }

    /// Types at the next prompt, and gives what appears up to `text`.
    #[track_caller]
    fn answer(&mut self, keys: &str, text: &str) -> String {
        self.until(PROMPT);
        self.press(keys);
        self.until(text)
    }

    fn leave(mut self, keys: &str) {
        self.until(PROMPT);
        self.press(keys);
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn the_prompt_takes_several_lines_times_them_and_remembers_them() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &["sql"]);
    terminal.answer("SELECT absent;\r", "error: ");
    let shown = terminal.answer("SELECT 1200 +\r34 AS n, ';'\r;\r", " s\r\n");
    assert_holds(&shown, &["| 1234 | ;", "1 row in "]);
    terminal.leave(CTRL_D);

    let mut terminal = Terminal::start(&folder, &["sql"]);
    assert_holds(
        &terminal.answer(&format!("{UP}\r"), "1 row in "),
        &["| 1234 |"],
    );
    terminal.leave("quit\r");
}

#[test]
fn ctrl_c_stops_the_query_and_keeps_the_shell() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(
        &folder,
        &["sql", "--plugin", &fixtures(), "--timeout", "600"],
    );
    for _ in 0..2 {
        terminal.answer("SELECT spin();\r", "spinning");
        terminal.press(CTRL_C);
        terminal.until("cancelled");
    }
    terminal.answer("SELECT * FROM range(1000000000000);\r", " 5000 |");
    terminal.press(CTRL_C);
    terminal.until("cancelled");

    terminal.answer(&format!("SELECT 'half{CTRL_C}"), "\n");
    assert_holds(
        &terminal.answer("SELECT twice(617);\r", "1 row in "),
        &["1234 |"],
    );
    terminal.leave("exit;\r");
}

#[test]
fn data_cannot_steer_the_terminal() {
    let folder = Folder::with("in.csv", "\x1b]title\x07\n\x1b[2J\u{9b}1m\nthe end\n");
    for format in ["table", "csv", "tsv", "jsonl", "text"] {
        let arguments = ["run", &fixtures(), "*", "-i", "in.csv", "--format", format];
        let shown = Terminal::start(&folder, &arguments).until("the end");
        assert!(
            shown.contains("[2J") && !shown.contains(['\x1b', '\x07', '\u{9b}']),
            "{shown:?}"
        );
    }
    assert_eq!(
        folder.run("*", &["-i", "in.csv"]).ok(),
        folder.read("in.csv")
    );
    Terminal::start(&folder, &["run", &fixtures(), "1", "--format", "parquet"]).until("--output");
}

#[test]
fn writing_a_file_shows_progress() {
    let folder = Folder::with("in.csv", "n\n1\n");
    let mut terminal = Terminal::start(
        &folder,
        &["run", &fixtures(), "n", "-i", "in.csv", "-o", "out.csv"],
    );
    terminal.until("% ");
    assert!(terminal.child.wait().unwrap().success());
    assert_eq!(folder.read("out.csv"), "n\n1\n");
}
