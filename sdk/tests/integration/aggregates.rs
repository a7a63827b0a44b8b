//! Aggregate functions.

use crate::support::*;

#[test]
fn no_rows_or_only_nulls_give_a_fresh_states_result() {
    for (name, fresh) in [
        ("cf_mean", "NULL"),
        ("cf_collect", "[]"),
        ("cf_checked_sum", "0"),
    ] {
        let only_nulls = call(&CONFORMANCE, name, [ints([None, None])]);
        assert_eq!(shown(&only_nulls.merged().unwrap()), [fresh]);
        assert_eq!(
            shown(&only_nulls.aggregate().unwrap().state().finish().unwrap()),
            [fresh]
        );
    }
}

#[test]
fn a_two_field_state_merged_from_parts_gives_the_mean_of_all() {
    let mean = call(&CONFORMANCE, "cf_mean", [floats([0.0; 0])])
        .aggregate()
        .unwrap();
    let mut whole = mean.state();
    for part in [floats([1.0, 2.0, 3.0]), floats([10.0])] {
        let mut state = mean.state();
        state
            .update(std::slice::from_ref(&part), part.len())
            .unwrap();
        whole.merge(&state.save().unwrap()).unwrap();
    }
    assert_eq!(shown(&whole.finish().unwrap()), ["4.0"]);
}

#[test]
fn reading_a_running_aggregate_does_not_consume_it() {
    let mut state = call(&CONFORMANCE, "cf_collect", [ints([0; 0])])
        .aggregate()
        .unwrap()
        .state();
    for (value, so_far) in [(1, "[1]"), (2, "[1, 2]"), (3, "[1, 2, 3]")] {
        state.update(&[ints([value])], 1).unwrap();
        state.save().unwrap();
        assert_eq!(shown(&state.finish().unwrap()), [so_far]);
    }
}

#[test]
fn groups_are_kept_apart_and_can_be_cleared() {
    let mut groups = call(&CONFORMANCE, "cf_count", [ints([0; 0])])
        .aggregate()
        .unwrap()
        .groups();
    groups
        .update(&[ints([Some(1), None, Some(1)])], &[3, 0, 3], None)
        .unwrap();
    assert_eq!(
        shown(&groups.finish(&[3, 1, 0, 9]).unwrap()),
        ["2", "0", "1", "0"]
    );
    groups.clear(&[3]).unwrap();
    assert_eq!(shown(&groups.finish(&[3, 0]).unwrap()), ["0", "1"]);
}

#[test]
fn constants_reach_update_and_finish() {
    let merged = |call: Call| shown(&call.merged().unwrap());
    assert_eq!(
        merged(call(
            &CONFORMANCE,
            "cf_count_above",
            [ints(1..=10), floats([7.5])]
        )),
        ["3"]
    );
    assert_eq!(
        merged(call(&CONFORMANCE, "cf_join", [texts(["a", "NULL", "b"])])),
        ["a,b"]
    );
    assert_eq!(
        merged(call(
            &CONFORMANCE,
            "cf_join",
            [texts(["a", "b"]), texts(["+"])]
        )),
        ["a+b"]
    );
    let listed = call(
        &CONFORMANCE,
        "cf_count_listed",
        [texts(["a", "b", "a"]), texts(["f"])],
    );
    assert_eq!(merged(listed.files([("f", b"a\n")])), ["2"]);
}

#[test]
fn a_state_may_be_an_untagged_enum() {
    let shortest = |values: &[&str]| {
        shown(
            &call(&CORNERS, "shortest", [texts(values)])
                .merged()
                .unwrap(),
        )
    };
    assert_eq!(shortest(&["abc", "NULL", "de", "fg"]), ["de"]);
    assert_eq!(shortest(&["NULL", "NULL"]), ["NULL"]);
}

#[test]
fn each_step_may_fail() {
    let sum = |values: [i64; 2]| call(&CONFORMANCE, "cf_checked_sum", [ints(values)]);
    assert_eq!(sum([1, -2]).merged().unwrap_err().row(), Some(1));
    assert_eq!(
        shown(&sum([1, -2]).null_on_error().merged().unwrap()),
        ["1"]
    );
    assert_mentions(&sum([6, 7]).merged().unwrap_err(), "unlucky");
    assert_eq!(
        shown(&sum([6, 7]).null_on_error().merged().unwrap()),
        ["NULL"]
    );
    // Passing over a whole state would lose rows that did not fail.
    assert_mentions(
        &sum([i64::MAX, 1]).null_on_error().merged().unwrap_err(),
        "overflows",
    );
}
