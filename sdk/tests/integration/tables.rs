//! Table functions.

use crate::support::*;

#[test]
fn rows_are_the_same_however_many_are_fetched_at_once() {
    for limit in [1, 2, 3, 1000] {
        let words = call(
            &CONFORMANCE,
            "cf_words",
            [texts(["a b c", "", "NULL", " d  e"])],
        );
        assert_eq!(
            words.table_rows(limit).unwrap(),
            ["0: a", "0: b", "0: c", "3: d", "3: e"]
        );
        let chunks = call(
            &CONFORMANCE,
            "cf_chunks",
            [texts(["abcde", "é"]), ints([2])],
        );
        assert_eq!(
            chunks.table_rows(limit).unwrap(),
            ["0: ab", "0: cd", "0: e", "1: é"]
        );
        let sorted = call(&CORNERS, "sorted", [ints([9, -1, 1]), ints([5])]);
        assert_eq!(
            sorted.table_rows(limit).unwrap(),
            ["0: 5", "0: 9", "2: 1", "2: 5"]
        );
    }
}

#[test]
fn a_short_last_row_ends_in_null() {
    let pairs = call(&CONFORMANCE, "cf_pairs", [texts(["a b c", "d e"])]);
    assert_eq!(
        pairs.table_rows(100).unwrap(),
        ["0: a|b", "0: c|NULL", "1: d|e"]
    );
}

#[test]
fn an_endless_iterator_is_drained_only_as_far_as_asked() {
    let mut endless = call(&CONFORMANCE, "cf_endless", [ints([7])]).table();
    let values =
        std::iter::from_fn(|| endless.next(2).unwrap()).flat_map(|rows| shown(&rows.columns[0]));
    assert_eq!(Vec::from_iter(values.take(5)), ["7", "8", "9", "10", "11"]);
}

#[test]
fn rows_before_a_failure_are_delivered_first() {
    let countdown = call(&CONFORMANCE, "cf_countdown", [ints([5, 0, 9]), ints([2])]);
    let (mut table, mut delivered) = (countdown.table(), Vec::new());
    let error = loop {
        match table.next(100) {
            Ok(rows) => delivered.extend(shown(&rows.unwrap().columns[0])),
            Err(error) => break error,
        }
    };
    assert_eq!(
        (delivered, error.row()),
        (["5", "4", "0"].map(String::from).to_vec(), Some(1))
    );
    assert_eq!(
        countdown.null_on_error().table_rows(100).unwrap(),
        ["0: 5", "0: 4", "1: 0", "2: 9", "2: 8"]
    );
}
