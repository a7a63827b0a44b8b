//! The SIMD code, as built for WebAssembly, against the plainest statement of each function.

use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use wasm_udf_host::{Argument, Query};
use wasm_udf_plugin_tests::{plugin, texts};

fn agrees(function: &str, alphabet: &str, expected: impl Fn(&str) -> String) {
    let alphabet: Vec<char> = alphabet.chars().collect();
    let mut random = fastrand::Rng::with_seed(3);
    let row = |length| {
        (0..length)
            .filter_map(|_| random.choice(&alphabet))
            .collect()
    };
    let rows: Vec<String> = (0..3000)
        .map(|row| row % 70)
        .chain([10_000; 3])
        .map(row)
        .collect();

    let function = plugin("text").function(function).unwrap();
    let bound = function
        .bind_scalar(&[Argument::Column(DataType::Utf8)], &Query::new())
        .unwrap();
    let results = bound.evaluate(&[texts(&rows)], rows.len()).unwrap();
    for (row, result) in rows.iter().zip(results.as_string::<i32>()) {
        assert_eq!(result, Some(expected(row).as_str()), "{row:?}");
    }
}

#[test]
fn strip_cuts_whitespace_and_nothing_else() {
    let whitespace = [' ', '\t', '\r', '\u{1c}', '\u{3000}'];
    for alphabet in [
        "  \t\r\u{1c}a\u{1b}!\0",
        "          x",
        "  \u{3000}\u{a0}éx",
    ] {
        agrees("strip", alphabet, |text| {
            text.trim_matches(whitespace).into()
        });
    }
}

#[test]
fn camel_case_joins_words() {
    let camel_case = |text: &str| {
        let text = text.to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        let mut joined = words.next().unwrap_or_default().to_owned();
        for mut word in words.map(str::chars) {
            joined.extend(
                word.next()
                    .into_iter()
                    .flat_map(char::to_uppercase)
                    .chain(word),
            );
        }
        joined
    };
    for alphabet in [
        "azAZ09  _@[`{/:\0\u{10}",
        "abcdefghijklmnopqrstuvwxyz    éЖ—😀",
    ] {
        agrees("camel_case", alphabet, camel_case);
    }
}
