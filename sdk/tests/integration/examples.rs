//! The plugins under `examples/`.

use std::collections::HashSet;
use std::fmt::Write;
use std::time::{Duration, SystemTime};

use wasm_udf_host::{TimeUnit, Type};

use crate::support::*;

#[test]
fn grace_lifts_near_misses() {
    assert_eq!(
        call(&load("grace"), "grace", [ints(30..35)]).shown(),
        ["30", "33", "33", "33", "34"]
    );
}

#[test]
fn mask_first_n_takes_one_to_five_arguments() {
    let all = [
        texts(["Ab12-Cd34"]),
        ints([7]),
        texts(["U"]),
        texts(["é"]),
        texts(["#"]),
    ];
    let masked = [1, 2, 3, 4, 5].map(|count| {
        call(&COOKBOOK, "mask_first_n", &all[..count])
            .shown()
            .remove(0)
    });
    assert_eq!(
        masked,
        [
            "Xxnn-Cd34",
            "Xxnn-Xx34",
            "Uxnn-Ux34",
            "Uénn-Ué34",
            "Ué##-Ué34"
        ]
    );
    let error = call(
        &COOKBOOK,
        "mask_first_n",
        [texts(["a"]), ints([1]), texts(["XY"])],
    )
    .error();
    assert_mentions(&error, "`upper` must be exactly one character");
}

#[test]
fn a_lookup_reads_a_70_megabyte_file() {
    let mut file = String::new();
    let (padding, mut lines) = ("x".repeat(50), 0);
    while file.len() < 70_000_000 {
        writeln!(file, "key{lines}\t{padding}{lines}").unwrap();
        lines += 1;
    }
    let keys = texts([0, lines - 1, lines].map(|line| format!("key{line}")));
    let lookup =
        call(&COOKBOOK, "lookup", [keys, texts(["big.tsv"])]).files([("big.tsv", file.as_bytes())]);
    assert_eq!(
        lookup.shown(),
        [
            format!("{padding}0"),
            format!("{padding}{}", lines - 1),
            "NULL".into()
        ]
    );
}

#[test]
fn average_percentile_and_words_answer() {
    assert_eq!(
        shown(
            &call(&COOKBOOK, "average", [ints([1, 2, 3, 10])])
                .merged()
                .unwrap()
        ),
        ["4.0"]
    );
    let percentile = |fraction| {
        call(
            &COOKBOOK,
            "percentile",
            [ints((0..=5).rev()), floats([fraction])],
        )
        .merged()
    };
    assert_eq!(shown(&percentile(0.9).unwrap()), ["4.5"]);
    assert_mentions(&percentile(90.0).unwrap_err(), "from 0 to 1");
    assert_eq!(
        call(&COOKBOOK, "words", [texts([" to  be "])])
            .table_rows(9)
            .unwrap(),
        ["0: to", "0: be"]
    );
}

#[test]
fn a_regex_gives_the_same_answers_as_a_constant_and_as_a_column() {
    for pattern in [texts([r"(\d)\d"]), texts([r"(\d)\d"; 3])] {
        let group = call(
            &LIBRARIES,
            "regex_group",
            [texts(["a12", "3", "45"]), pattern.clone()],
        );
        assert_eq!(group.shown(), ["1", "NULL", "4"]);
        let all = call(
            &LIBRARIES,
            "regex_find_all",
            [pattern, texts(["1234", "", "56"])],
        );
        assert_eq!(all.table_rows(1).unwrap(), ["0: 12", "0: 34", "2: 56"]);
    }
    let each = call(
        &LIBRARIES,
        "regex_group",
        [texts(["ab"]), texts(["a", "b", "(", "a"]), ints([0])],
    );
    assert_eq!(each.null_on_error().shown(), ["a", "b", "NULL", "a"]);
}

#[test]
fn a_bad_regex_fails_in_the_same_way_as_a_constant_and_as_a_column() {
    let [constant, column] = [texts(["("]), texts(["("; 2])].map(|pattern| {
        let group = |text| call(&LIBRARIES, "regex_group", [texts(text), pattern.clone()]);
        assert_eq!(group(["NULL", "NULL"]).shown(), ["NULL", "NULL"]);
        group(["NULL", "a"]).error()
    });
    assert_mentions(&constant, "unclosed group");
    assert_eq!(constant.to_string(), column.to_string());
}

#[test]
fn uuid_and_rand_are_seeded_anew_for_each_query() {
    let ids = [(); 2]
        .map(|()| call(&LIBRARIES, "random_id", []).rows(100).shown())
        .concat();
    assert!(
        ids.iter()
            .all(|id| id.len() == 36 && id.as_bytes()[14] == b'4'),
        "{ids:?}"
    );
    assert_eq!(HashSet::<_>::from_iter(ids).len(), 200);

    let [first, second] = [(); 2].map(|()| call(&LIBRARIES, "roll", []).rows(600).shown());
    assert_ne!(first, second);
    assert_eq!(
        HashSet::<_>::from_iter(first),
        HashSet::from_iter((1..=6).map(|n| n.to_string()))
    );
}

#[test]
fn chrono_works_with_the_querys_time() {
    let new_year_2030 = SystemTime::UNIX_EPOCH + Duration::from_secs(1_893_456_000);
    let ages = call(
        &LIBRARIES,
        "age_in_years",
        [texts(["2000-01-01", "2000-01-02", "2031-01-01"])],
    );
    assert_eq!(
        ages.with(|query| query.with_start(new_year_2030)).shown(),
        ["30", "29", "NULL"]
    );

    let time = parsed(
        &Type::Timestamp {
            unit: TimeUnit::Nano,
            zoned: false,
        },
        &["2024-01-31T01:02:03.000000004"],
    );
    assert_eq!(
        call(&LIBRARIES, "months_later", [time, ints([1])]).shown(),
        ["2024-02-29T01:02:03.000000004"]
    );

    let far = std::sync::Arc::new(arrow_array::Date32Array::from(vec![i32::MAX]));
    assert_mentions(
        &call(&LIBRARIES, "age_in_years", [far as _]).error(),
        "`born` is outside the range",
    );
}
