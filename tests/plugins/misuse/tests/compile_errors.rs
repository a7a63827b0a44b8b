//! Each misuse of the macros gets one error, which says what to write.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

use std::fs;

/// Each misuse ends in this comment.
const MARK: &str = "// misuse";

#[test]
fn the_messages_are_as_expected() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
fn each_misuse_gets_one_error() {
    for entry in fs::read_dir("tests/ui").unwrap() {
        let path = entry.unwrap().path();
        let read = |extension| fs::read_to_string(path.with_extension(extension)).unwrap();
        let marked: Vec<usize> = (1..)
            .zip(read("rs").lines())
            .filter_map(|(number, line)| line.ends_with(MARK).then_some(number))
            .collect();

        let expected = read("stderr");
        let lines = Vec::from_iter(expected.lines());
        let places = lines.windows(2).filter(|pair| pair[0].starts_with("error"));
        let mut reported: Vec<usize> = places
            .map(|pair| pair[1].split(':').nth(1).unwrap().parse().unwrap())
            .collect();
        reported.sort_unstable();
        assert_eq!(reported, marked, "{}", path.display());
    }
}
