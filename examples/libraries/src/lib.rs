//! Functions on well-known crates: regex, uuid, rand and chrono.

use chrono::{DateTime, Months, NaiveDate, NaiveDateTime, Utc};
use rand::Rng;
use regex::Regex;
use uuid::Uuid;
use wasm_udf::{Result, udf};

/// _FUNC_(text, pattern, group) gives a group of the first match; group 0 is all of it.
#[udf]
fn regex_group<'a>(
    text: &'a str,
    #[udf(prepare = Regex::new)] pattern: &Regex,
    #[udf(default = 1)] group: u32,
) -> Option<&'a str> {
    Some(pattern.captures(text)?.get(group as usize)?.as_str())
}

/// _FUNC_(pattern, text) gives a row for each match.
#[udf(table, column = "found")]
fn regex_find_all<'a>(
    #[udf(prepare = Regex::new)] pattern: &Regex,
    text: &'a str,
) -> impl Iterator<Item = &'a str> {
    pattern.find_iter(text).map(|found| found.as_str())
}

/// _FUNC_() gives a random UUID.
#[udf(volatile)]
fn random_id() -> String {
    Uuid::new_v4().to_string()
}

/// _FUNC_(sides) rolls a die.
#[udf(volatile)]
fn roll(#[udf(default = 6)] sides: u32) -> Option<u32> {
    (sides > 0).then(|| rand::rng().random_range(1..=sides))
}

/// _FUNC_(born) gives the whole years from that date to the query's, in UTC.
#[udf(volatile)]
fn age_in_years(born: NaiveDate) -> Result<Option<u32>> {
    let today = DateTime::<Utc>::try_from(wasm_udf::now())?.date_naive();
    Ok(today.years_since(born))
}

/// _FUNC_(time, months) moves a timestamp on by calendar months.
#[udf]
fn months_later(time: NaiveDateTime, months: u32) -> Result<NaiveDateTime, &'static str> {
    time.checked_add_months(Months::new(months))
        .ok_or("the result is too far in the future")
}

wasm_udf::export!(
    regex_group,
    regex_find_all,
    random_id,
    roll,
    age_in_years,
    months_later
);

#[test]
fn a_prepared_argument_is_a_plain_reference_in_tests() -> Result<()> {
    assert_eq!(
        regex_group("order 66", &Regex::new(r"(\d)\d")?, 1),
        Some("6")
    );
    Ok(())
}
