//! Text and binary results: borrowed, copied and written.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BinaryArray};
use wasm_udf_host::TextLayout;

use crate::support::*;

const LONG: &str = "text too long to lie inside a view";

fn lies_in(view: &ArrayRef, row: usize, input: &ArrayRef) -> bool {
    let place = view.as_string_view().value(row).as_ptr();
    input
        .as_string::<i32>()
        .value_data()
        .as_ptr_range()
        .contains(&place)
}

#[test]
fn a_borrowed_result_shares_the_input() {
    let input = texts(["  ", "a", &format!(" {LONG} "), LONG]);
    let views = |query: wasm_udf_host::Query| query.with_text_layout(TextLayout::Views);
    let trimmed = call(&CONFORMANCE, "cf_trim", [input.clone()])
        .with(views)
        .evaluate()
        .unwrap();
    assert_eq!(shown(&trimmed), ["", "a", LONG, LONG]);
    assert!(lies_in(&trimmed, 2, &input));

    let input = texts([" ", &format!("a {}", LONG.replace(' ', "_"))]);
    let mut table = call(&CONFORMANCE, "cf_words", [input.clone()])
        .with(views)
        .table();
    let words = std::iter::from_fn(|| table.next(10).unwrap())
        .last()
        .unwrap()
        .columns
        .remove(0);
    assert!(lies_in(&words, words.len() - 1, &input));
}

#[test]
fn results_may_come_from_several_places() {
    let longer = |a, b| call(&CONFORMANCE, "cf_longer", [a, b]).shown();
    assert_eq!(
        longer(texts(["", "aa", "a", "aaa"]), texts(["", "b", "bb", "b"])),
        ["", "aa", "bb", "aaa"]
    );
    assert_eq!(
        longer(texts(["a", "", "aaa"]), texts(["bb"])),
        ["bb", "bb", "aaa"]
    );
    assert_eq!(longer(texts(["a", ""]), texts(["bb"])), ["bb", "bb"]);

    let lower = call(
        &CORNERS,
        "lower",
        [texts(["a", "null", "", "B", "null", "c"])],
    );
    assert_eq!(lower.shown(), ["a", "NULL", "", "b", "NULL", "c"]);
    assert_eq!(
        call(&CORNERS, "lower", [texts(["null", ""])]).shown(),
        ["NULL", ""]
    );
    assert_eq!(
        call(&CORNERS, "or_default", [texts(["a", "", "b"])]).shown(),
        ["a", "none", "b"]
    );
    assert_eq!(
        call(&CORNERS, "previous", [texts(["a", "b", "c"])]).shown(),
        ["", "a", "b"]
    );
}

#[test]
fn text_may_borrow_from_binary() {
    let bytes = Arc::new(BinaryArray::from_iter_values([&b"ab"[..], b"\xff", b"c"]));
    assert_eq!(
        call(&CORNERS, "decode", [bytes as _])
            .null_on_error()
            .shown(),
        ["ab", "NULL", "c"]
    );
}

#[test]
fn a_writer_copies_text_of_every_length() {
    let parts: Vec<String> = (0..140)
        .map(|len| ('0'..='z').cycle().take(len).collect())
        .collect();
    let joined = call(&CONFORMANCE, "cf_concat", [texts(&parts), texts(["é"])]).shown();
    assert_eq!(
        joined,
        parts
            .iter()
            .map(|part| format!("{part}é"))
            .collect::<Vec<_>>()
    );
    assert_eq!(
        call(&CORNERS, "reversed", [texts(["ab", "", "c"])]).shown(),
        ["6261", "", "63"]
    );
}

#[test]
fn what_a_failed_or_null_row_wrote_is_dropped() {
    let written = call(&CORNERS, "write_first", [ints([1, 0, -1, 2])]).null_on_error();
    assert_eq!(written.shown(), ["<1>", "NULL", "NULL", "<2>"]);
}

#[test]
fn output_far_larger_than_a_call_returns_is_whole() {
    let letters: Vec<_> = ('a'..='z').map(String::from).collect();
    let result = call(
        &CONFORMANCE,
        "cf_repeat",
        [texts(&letters), ints([1 << 20])],
    )
    .evaluate()
    .unwrap();
    let expected = letters.iter().map(|letter| letter.repeat(1 << 20));
    assert!(result.as_string::<i32>().iter().flatten().eq(expected));
}
