//! Functions whose types each call settles.

use crate::support::*;

#[test]
fn variables_take_the_arguments_types() {
    let pair = call(
        &CONFORMANCE,
        "cf_pair",
        [texts(["a", "b"]), lists(&[Some(&[Some(1), None])])],
    );
    assert_eq!(
        pair.shown(),
        [
            "{first: a, second: [1, NULL]}",
            "{first: b, second: [1, NULL]}"
        ]
    );
    let first = call(
        &CONFORMANCE,
        "cf_first",
        [lists(&[Some(&[Some(4)]), Some(&[None]), Some(&[])])],
    );
    assert_eq!(first.shown(), ["4", "NULL", "NULL"]);
    let greatest = call(
        &CONFORMANCE,
        "cf_greatest",
        [texts(["b", "NULL", "NULL"]), texts(["a", "c", "NULL"])],
    );
    assert_eq!(greatest.shown(), ["b", "c", "NULL"]);
}

#[test]
fn initialize_sees_the_arguments_types() {
    assert_eq!(
        call(&CONFORMANCE, "cf_type_of", [lists(&[None])]).shown(),
        ["array<bigint>"]
    );
}

#[test]
fn initialize_can_decide_the_results_type() {
    let parse = |text, data_type| {
        call(
            &CONFORMANCE,
            "cf_parse",
            [texts([text]), texts([data_type])],
        )
    };
    let list = parse("1,-2", "array<tinyint>").evaluate().unwrap();
    assert_eq!(
        *list.data_type(),
        arrow_schema::DataType::new_list(arrow_schema::DataType::Int8, true)
    );
    assert_eq!(shown(&list), ["[1, -2]"]);
    assert_eq!(parse("1.5", "decimal(5,3)").shown(), ["1.500"]);

    assert_mentions(
        &parse("1,128", "array<tinyint>").error(),
        "128, which does not fit the type tinyint",
    );
    assert_mentions(
        &parse("1.55", "decimal(5,1)").error(),
        "does not fit decimal(5,1)",
    );
    assert_mentions(&parse("1", "date").error(), "does not fit the type date");
    assert_mentions(
        &parse("1", "array<int").error(),
        "expected `>` at character 10",
    );
}

#[test]
fn a_result_that_nothing_types_says_what_to_add() {
    assert_mentions(
        &call(&CORNERS, "untyped", [ints([1])]).error(),
        "`result_type`",
    );
}
