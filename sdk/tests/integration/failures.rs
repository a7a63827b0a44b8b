//! Errors, panics and logs on their way to the user.

use std::sync::{Arc, Mutex};

use wasm_udf_host::{ErrorKind, LogLevel, Runtime, TimeUnit, Type};

use crate::support::*;

#[test]
fn an_error_gives_its_message_and_row() {
    let failing = call(
        &CONFORMANCE,
        "cf_fail",
        [ints([Some(1), None, Some(-7), Some(2)])],
    );
    let error = failing.error();
    assert_eq!((error.kind(), error.row()), (ErrorKind::Function, Some(2)));
    assert_mentions(&error, "-7 is negative");
    assert_eq!(failing.null_on_error().shown(), ["1", "NULL", "NULL", "2"]);
}

#[test]
fn a_panic_gives_its_message_line_and_row() {
    let source = include_str!("../../../tests/plugins/conformance/src/faults.rs");
    let line = 1 + source
        .lines()
        .position(|line| line.contains("cannot bear"))
        .unwrap();
    let error = call(&CONFORMANCE, "cf_panic", [ints((0..100).chain([-5, 1]))]).error();
    assert_eq!((error.kind(), error.row()), (ErrorKind::Panic, Some(100)));
    assert_mentions(&error, "cannot bear -5");
    assert_mentions(&error, &format!("faults.rs:{line}"));
}

#[test]
fn initialize_fails_before_any_row() {
    for (how, kind) in [("fail", ErrorKind::Function), ("panic", ErrorKind::Panic)] {
        let error = call(&CONFORMANCE, "cf_refuse", [ints([0; 0]), texts([how])])
            .null_on_error()
            .error();
        assert_eq!((error.kind(), error.row()), (kind, None));
    }
}

#[test]
fn a_time_that_does_not_fit_its_unit_is_never_rounded() {
    let at = |unit, text| parsed(&Type::Timestamp { unit, zoned: false }, &[text]);
    let add = |time, nanos| call(&CONFORMANCE, "cf_add_nanos", [time, ints([nanos])]);
    let last_day = || at(TimeUnit::Micro, "9999-12-31T23:59:59");
    assert_eq!(
        add(last_day(), 1000).shown(),
        ["9999-12-31T23:59:59.000001"]
    );
    assert_mentions(
        &add(last_day(), 1).error(),
        "9999-12-31T23:59:59.000000001 does not fit",
    );

    let last_moment = || at(TimeUnit::Nano, "2262-04-11T23:47:16.854775806");
    assert_eq!(
        add(last_moment(), 1).shown(),
        ["2262-04-11T23:47:16.854775807"]
    );
    assert_mentions(&add(last_moment(), 2).error(), "outside the range");
    assert_eq!(
        call(&CORNERS, "from_seconds", [ints([-1])]).shown(),
        ["1969-12-31T23:59:59.000000001"]
    );
}

#[test]
fn a_decimal_that_overflows_is_an_error() {
    let twice = call(&CORNERS, "twice", [texts(["49.99", "50"])]);
    assert_mentions(&twice.error(), "100.00 does not fit decimal(4,2)");
    assert_eq!(twice.null_on_error().shown(), ["99.98", "NULL"]);
}

#[test]
fn a_log_line_reaches_the_host() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = lines.clone();
    let runtime = Runtime::new().with_log(move |line| {
        sink.lock()
            .unwrap()
            .push((line.level, line.message.to_owned()))
    });
    call(
        &load_into(runtime, "conformance"),
        "cf_log",
        [texts(["hello"])],
    )
    .shown();
    assert_eq!(
        *lines.lock().unwrap(),
        [(LogLevel::Warn, "hello".to_owned())]
    );
}
