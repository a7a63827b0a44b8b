//! Defaults, variadics, constants, side files and prepared arguments.

use wasm_udf_host::{Limits, Runtime};

use crate::support::*;

#[test]
fn the_manifest_holds_what_the_author_wrote() {
    let add = &CONFORMANCE
        .function("com.example.conformance.Add")
        .unwrap()
        .overloads()
        .to_vec()[0];
    assert_eq!(
        (CONFORMANCE.name(), CONFORMANCE.version()),
        ("conformance", env!("CARGO_PKG_VERSION"))
    );
    assert_eq!(add.summary, "_FUNC_(a, b) adds two integers.");
    assert_eq!(add.details, "The sum wraps around, so _FUNC_ never fails.");
    assert!(!add.volatile && CONFORMANCE.function("cf_random").unwrap().is_volatile());

    let pad = CONFORMANCE.function("cf_pad").unwrap();
    let defaults = pad.overloads()[0]
        .parameters
        .iter()
        .map(|it| (it.name.as_str(), it.default.as_deref()));
    assert_eq!(
        Vec::from_iter(defaults),
        [("text", None), ("width", Some("5")), ("fill", Some("'*'"))]
    );
}

#[test]
fn only_an_option_parameter_sees_null() {
    let or_else = |a, b| call(&CONFORMANCE, "cf_or_else", [a, b]).shown();
    assert_eq!(
        or_else(
            ints([Some(1), None, Some(3)]),
            ints([Some(7), Some(8), None])
        ),
        ["1", "8", "NULL"]
    );
    assert_eq!(
        or_else(ints([None]), ints(0..10)),
        Vec::from_iter((0..10).map(|n| n.to_string()))
    );
    assert_eq!(or_else(ints([5]), ints(0..10)), ["5"; 10]);
}

#[test]
fn defaults_fill_in_what_a_call_leaves_out() {
    let pad = |arguments: &[_]| call(&CONFORMANCE, "cf_pad", arguments).shown();
    assert_eq!(pad(&[texts(["a", "bb"])]), ["a****", "bb***"]);
    assert_eq!(pad(&[texts(["a"]), ints([2, 3])]), ["a*", "a**"]);
    assert_eq!(
        pad(&[texts(["a"]), ints([2]), texts(["-", "NULL"])]),
        ["a-", "NULL"]
    );

    let prefix = |arguments: &[_]| call(&CONFORMANCE, "cf_prefix", arguments).shown();
    assert_eq!(prefix(&[texts(["a"])]), [">a"]);
    assert_eq!(prefix(&[texts(["a"]), texts(["NULL"])]), ["?a"]);
    assert_eq!(prefix(&[texts(["a"]), texts(["#"])]), ["#a"]);
}

#[test]
fn a_default_file_is_needed_only_when_none_is_named() {
    let size = |arguments: &[_]| call(&CORNERS, "file_size", arguments);
    let default = [("default.txt", &b"abc"[..])];
    assert_eq!(size(&[]).files(default).shown(), ["301"]);
    assert_eq!(size(&[ints([10])]).files(default).shown(), ["31"]);
    assert_mentions(&size(&[]).error(), "default.txt");

    let named = [("named.txt", &b"ab"[..])];
    assert_eq!(
        size(&[ints([10]), texts(["named.txt"])])
            .files(named)
            .shown(),
        ["21"]
    );
    assert_eq!(
        size(&[ints([10]), texts(["named.txt"]), ints([5])])
            .files(named)
            .shown(),
        ["25"]
    );
}

#[test]
fn constants_follow_any_number_of_variadic_arguments() {
    assert_eq!(
        call(
            &CONFORMANCE,
            "cf_sum_of",
            [ints([1, 2]), ints([10]), ints([100, 200])]
        )
        .shown(),
        ["111", "212"]
    );
    let wrap = |parts: &[_]| {
        let arguments = [parts, &[texts(["<"]), ints([2])]].concat();
        call(&CORNERS, "wrap", arguments)
            .files([("close.txt", b">")])
            .shown()
    };
    assert_eq!(wrap(&[texts(["a", "b"])]), ["<<a>", "<<b>"]);
    assert_eq!(
        wrap(&[texts(["a", "b"]), texts(["-"]), texts(["c", "d"])]),
        ["<<a-c>", "<<b-d>"]
    );
}

#[test]
fn a_function_without_arguments_runs_for_each_row() {
    assert_eq!(
        call(&CONFORMANCE, "cf_answer", []).rows(3).shown(),
        ["42"; 3]
    );
    let mut random = call(&CORNERS, "getrandom", []).rows(50).shown();
    random.extend(call(&CORNERS, "getrandom", []).rows(50).shown());
    assert_eq!(std::collections::HashSet::<_>::from_iter(random).len(), 100);
}

#[test]
fn each_distinct_argument_is_prepared_once() {
    assert_eq!(
        call(&CORNERS, "times_prepared", [texts(["a"])])
            .rows(3000)
            .shown(),
        ["1"; 3000]
    );
    let keys = texts(["a", "b", "", "a"].iter().cycle().take(3000));
    assert_eq!(
        call(&CORNERS, "times_prepared", [keys]).shown(),
        ["1", "2", "3", "1"].repeat(750)
    );
}

#[test]
fn a_prepared_argument_may_be_binary_null_or_left_out() {
    let starts = |arguments: &[_]| call(&CORNERS, "starts_with", arguments).shown();
    assert_eq!(
        starts(&[texts(["ab"]), texts(["a", "b", "NULL"])]),
        ["true", "false", "true"]
    );
    assert_eq!(starts(&[texts(["ab"])]), ["true"]);
}

#[test]
fn prepared_arguments_take_bounded_memory() {
    let mut limits = Limits::default();
    limits.set("memory", "128MiB").unwrap();
    let corners = load_into(Runtime::new().with_limits(limits), "corners");
    let keys = texts((0..300).map(|key| key.to_string()));
    assert_eq!(call(&corners, "heavy", [keys]).shown(), ["8388608"; 300]);
}
