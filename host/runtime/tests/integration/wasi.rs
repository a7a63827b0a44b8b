//! A component that imports WASI loads, and finds nothing there.

use std::io::ErrorKind::WouldBlock;
use std::net::TcpListener;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use wasm_udf_host::arrow_array::ArrayRef;
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::{UInt32Type, UInt64Type};
use wasm_udf_host::{Plugin, Query};

use crate::support::*;

static PRYING: LazyLock<Plugin> = LazyLock::new(|| load(&runtime(), "prying"));

fn number(result: ArrayRef) -> u64 {
    result.as_primitive::<UInt64Type>().value(0)
}

#[test]
fn there_are_no_files_variables_or_input() {
    assert!(
        PRYING
            .imports()
            .iter()
            .any(|import| import.starts_with("wasi:filesystem/preopens"))
    );
    assert_eq!(
        call(&PRYING, "surroundings", &[])
            .unwrap()
            .as_primitive::<UInt32Type>()
            .value(0),
        0
    );
}

#[test]
fn there_is_no_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = integers([listener.local_addr().unwrap().port().into()]);
    assert_eq!(
        &call(&PRYING, "connect", &[port]).unwrap(),
        &texts(&["access-denied access-denied"])
    );
    assert_eq!(listener.accept().unwrap_err().kind(), WouldBlock);
}

#[test]
fn stdout_and_stderr_go_to_the_capped_log() {
    let (runtime, lines) = logging(runtime());
    let plugin = load(&runtime, "prying");
    let print = |text, times| {
        call(&plugin, "print", &[texts(&[text]), integers([times])]).unwrap();
        std::mem::take(&mut *lines.lock().unwrap())
    };
    assert_eq!(
        print("é\x1b\n", 1),
        [
            r"[prying.print info] é\u{1b}",
            "[prying.print warn] unfinished"
        ]
    );
    assert_eq!(print("\n", 1000).len(), 201);
    assert!(print("x", 5000).iter().all(|line| line.len() < 2100));
}

#[tokio::test]
async fn a_sleep_works_inside_tokio_and_cannot_outlast_the_time_limit() {
    assert!(number(call(&PRYING, "sleep", &[integers([30])]).unwrap()) >= 30);
    let plugin = load(&limited(|limits| limits.timeout = SHORT_TIME), "prying");
    assert_refused("time limit", || {
        call(&plugin, "sleep", &[integers([3_600_000])])
    });
}

#[test]
fn the_wall_clock_shows_the_start_of_the_query() {
    let query = Query::new().with_start(UNIX_EPOCH + Duration::from_secs(1234));
    assert_eq!(
        number(call_in(&query, &PRYING, "clock", &[]).unwrap()),
        1234
    );
}

#[test]
fn random_bytes_differ_and_are_bounded() {
    let random = |count| call(&PRYING, "random_bytes", &[integers([count])]);
    assert_ne!(&random(16).unwrap(), &random(16).unwrap());
    assert_refused("random bytes at once", || random(1 << 40));
}

#[test]
fn exit_ends_only_the_query() {
    assert_refused("it called wasi:cli/exit#exit", || {
        call(&PRYING, "quit", &[])
    });
}
