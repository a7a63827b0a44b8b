//! `#[udf(columns)]`.

use arrow_array::cast::AsArray;

use crate::support::*;

#[test]
fn whole_columns_give_a_result_for_each_row() {
    let doubled = call(
        &CONFORMANCE,
        "cf_double_all",
        [floats([Some(1.5), None, Some(-2.0)])],
    );
    assert_eq!(doubled.shown(), ["3.0", "NULL", "-4.0"]);
    let upper = call(&CORNERS, "column_upper", [texts(["ab", "", "NULL", "é!c"])]);
    assert_eq!(upper.shown(), ["AB", "", "NULL", "é!C"]);
}

#[test]
fn a_constant_is_repeated_for_each_row() {
    let concat = |a, b| call(&CORNERS, "column_concat", [a, b]).shown();
    assert_eq!(
        concat(texts(["<"]), texts(["a", "NULL", "b"])),
        ["<a", "NULL", "<b"]
    );
    assert_eq!(concat(texts(["a", "b"]), texts(["NULL"])), ["NULL", "NULL"]);
    let sums = call(
        &CORNERS,
        "column_sums",
        [lists(&[Some(&[Some(1), Some(2)])]), ints([10, 20])],
    );
    assert_eq!(sums.shown(), ["13", "23"]);
}

#[test]
fn a_large_constant_is_repeated_a_few_rows_at_a_time() {
    let (large, numbers) = (
        "x".repeat(1 << 20),
        Vec::from_iter((0..20).map(|n| n.to_string())),
    );
    let joined = call(
        &CORNERS,
        "column_concat",
        [texts(&numbers), texts([&large])],
    )
    .evaluate()
    .unwrap();
    let expected = numbers.iter().map(|number| number.clone() + &large);
    assert!(joined.as_string::<i32>().iter().flatten().eq(expected));
}

#[test]
fn a_row_that_fails_does_so_alone() {
    let (good, holed, large) = (
        Some(&[Some(1)][..]),
        Some(&[None][..]),
        Some(&[Some(i64::MAX)][..]),
    );
    let sums = call(
        &CORNERS,
        "column_sums",
        [
            lists(&[good, holed, holed, good, large, good, holed]),
            ints([1]),
        ],
    );
    assert_eq!(sums.error().row(), Some(1));
    assert_eq!(
        sums.null_on_error().shown(),
        ["2", "NULL", "NULL", "2", "NULL", "2", "NULL"]
    );
}

#[test]
fn a_result_from_another_row_is_copied() {
    let next = call(
        &CORNERS,
        "column_next",
        [texts((0..200).map(|row| row.to_string()))],
    )
    .shown();
    // The last row of each batch has no next one.
    let found = Vec::from_iter((1..).zip(&next).filter(|(_, text)| *text != "NULL"));
    assert!(found.len() > 100);
    assert!(
        found.iter().all(|(row, text)| **text == row.to_string()),
        "{next:?}"
    );
}

#[test]
fn too_few_results_are_an_error() {
    assert_mentions(
        &call(&CORNERS, "column_short", [ints([1, 2])])
            .null_on_error()
            .error(),
        "fewer results",
    );
}
