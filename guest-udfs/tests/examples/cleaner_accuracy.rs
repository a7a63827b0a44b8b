//! Measures `cleaner`'s recall and false positives on a word list, such as Debian's `wamerican`.
//!
//! ```sh
//! cargo run -p wasm-udf-plugin-tests --example cleaner_accuracy /usr/share/dict/american-english [TERMS]
//! ```
//!
//! Without a term file, 2,000 of the list's own words are the terms. That is a hard test, because
//! so many other words contain them.

use std::collections::BTreeSet;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_udf_plugin_tests::WithFile;

const SAMPLED_TERMS: usize = 2000;

/// A way to write a word, and the text before and after it.
type Form = (&'static str, fn(&str) -> String, &'static str, &'static str);

const FORMS: [Form; 8] = [
    ("As listed", str::to_owned, "", ""),
    ("In a sentence, before `!`", str::to_owned, "that was ", "!"),
    ("Upper case", str::to_uppercase, "that was ", " indeed"),
    ("Spaced", |word| spelled(word, " "), "", ""),
    (
        "Spaced, in a sentence",
        |word| spelled(word, " "),
        "that was ",
        " indeed",
    ),
    (
        "Dotted, in a sentence",
        |word| spelled(word, "."),
        "that was ",
        ". indeed",
    ),
    (
        "Vowels as digits",
        |word| swapped(word, "aeio", "4310"),
        "that was ",
        " indeed",
    ),
    (
        "Letters as signs",
        |word| swapped(word, "as", "@$"),
        "that was ",
        " indeed",
    ),
];

fn main() -> Result<()> {
    let read = |path: String| fs::read_to_string(&path).context(path);
    let list = read(
        env::args()
            .nth(1)
            .context("usage: cleaner_accuracy WORD_LIST [TERMS]")?,
    )?;
    let terms: BTreeSet<String> = match env::args().nth(2) {
        Some(path) => read(path)?.lines().map(str::to_lowercase).collect(),
        None => sample(&list),
    };
    let file: String = terms.iter().flat_map(|term| [term, "\n"]).collect();
    let cleaner = WithFile::bind("keywords", "cleaner", file)?;
    // A term with 's after it is still the term.
    let is_term = |word: &str| terms.contains(word.to_lowercase().trim_end_matches("'s"));
    let others: Vec<&str> = list.lines().filter(|word| !is_term(word)).collect();

    println!("| Form | Terms masked whole | Other words touched | Such as |\n|---|---|---|---|");
    for (name, write, before, after) in FORMS {
        let row = |word: &str| format!("{before}{}{after}", write(word));
        let masked = cleaner.call(terms.iter().map(|term| row(term)))?;
        let hidden =
            |term: &str| format!("{before}{}{after}", "*".repeat(write(term).chars().count()));
        let caught = terms
            .iter()
            .zip(&masked)
            .filter(|(term, result)| *result == Some(&hidden(term)));
        let recall = format!("{} of {}", caught.count(), terms.len());
        report(
            &cleaner,
            name,
            &recall,
            others.iter().map(|word| row(word)).collect(),
        )?;
    }
    let mut random = fastrand::Rng::with_seed(1);
    let pairs = others
        .iter()
        .map(|word| format!("{word} {}", others[random.usize(..others.len())]));
    report(&cleaner, "Two words", "", pairs.collect())?;
    report(
        &cleaner,
        "Two words that join into a term",
        "",
        split_terms(&terms, &others),
    )?;
    report(
        &cleaner,
        "Numbers",
        "",
        (0..100_000).map(|number| number.to_string()).collect(),
    )
}

fn sample(list: &str) -> BTreeSet<String> {
    let is_plain = |word: &&str| word.len() >= 3 && word.chars().all(char::is_lowercase);
    let words =
        fastrand::Rng::with_seed(1).choose_multiple(list.lines().filter(is_plain), SAMPLED_TERMS);
    words.into_iter().map(str::to_owned).collect()
}

/// Each term cut in two, wherever both halves are innocent words.
fn split_terms(terms: &BTreeSet<String>, others: &[&str]) -> Vec<String> {
    let is_word: BTreeSet<&str> = others.iter().copied().collect();
    let halves = terms
        .iter()
        .flat_map(|term| term.char_indices().map(|(at, _)| term.split_at(at)));
    let words = halves.filter(|(left, right)| is_word.contains(left) && is_word.contains(right));
    words
        .map(|(left, right)| format!("{left} {right}"))
        .collect()
}

/// Prints one row of the table. Nothing in `innocent` should change.
fn report(cleaner: &WithFile, form: &str, recall: &str, innocent: Vec<String>) -> Result<()> {
    let results = cleaner.call(&innocent)?;
    let changed = innocent
        .iter()
        .zip(&results)
        .filter(|(row, result)| *result != Some(row));
    let touched: Vec<&String> = changed.map(|(row, _)| row).collect();
    let examples: Vec<_> = touched
        .iter()
        .take(2)
        .map(|row| format!("`{}`", row.escape_debug()))
        .collect();
    println!(
        "| {form} | {recall} | {} of {} | {} |",
        touched.len(),
        innocent.len(),
        examples.join(", ")
    );
    Ok(())
}

fn spelled(word: &str, gap: &str) -> String {
    word.chars().map(String::from).collect::<Vec<_>>().join(gap)
}

fn swapped(word: &str, letters: &str, look_alikes: &str) -> String {
    let swap = |c| {
        letters
            .find(c)
            .map_or(c, |at| look_alikes.as_bytes()[at].into())
    };
    word.chars().map(swap).collect()
}
