use wasm_udf_plugin_tests::WithFile;

#[test]
fn cleaner_finds_each_of_many_terms_in_long_rows() {
    let mut random = fastrand::Rng::with_seed(4);
    // Only terms end in `x`.
    let mut word = || {
        (0..random.usize(2..12))
            .map(|_| random.char('a'..'x'))
            .collect::<String>()
    };
    let terms: Vec<String> = (0..2000).map(|_| word() + "x").collect();
    let (mut text, mut expected) = (String::new(), String::new());
    for term in &terms {
        let innocent = format!("{} {term}{} ", word(), word());
        text += &format!("{innocent}{}, ", term.to_uppercase());
        expected += &format!("{innocent}{}, ", "*".repeat(term.len()));
    }
    let cleaner = WithFile::bind("keywords", "cleaner", terms.join("\n")).unwrap();
    assert!(cleaner.call([text]).unwrap().value(0) == expected);
}

/// Work that grew with the square of these rows' length would pass the time limit many times over.
#[test]
fn repetitive_rows_do_not_stall_cleaner() {
    let cleaner = WithFile::bind("keywords", "cleaner", "aab\na a a a a bb\n11b\néb").unwrap();
    for piece in [
        "a", "a ", "a.", "1", "!", "@ ", "a'", "é", "\u{301}", "a\u{ad}", " ", ".",
    ] {
        let row = format!("a{}a", piece.repeat(1 << 19));
        assert!(cleaner.call([&row]).unwrap().value(0) == row, "{piece:?}");
    }
}

#[test]
fn rep_key_takes_a_long_list_and_a_long_line() {
    let keywords: Vec<String> = (0..5000).map(|number| format!("k{number}")).collect();
    let rep_key = WithFile::bind("keywords", "rep_key", keywords.join("\n")).unwrap();
    let line = keywords.join("-,");
    let indexes: Vec<usize> = (1..=5000).collect();
    let expected = format!("{line}${indexes:?}$[{}]$5000", "-, ".repeat(4999));
    assert!(rep_key.call([line]).unwrap().value(0) == expected);
}

#[test]
fn cleaner_keeps_rows_apart() {
    let cleaner = WithFile::bind("keywords", "cleaner", "darn\nчёрт\nson of a gun").unwrap();
    let pairs = [
        ("da", "da"),
        ("rn", "rn"),
        ("darn", "****"),
        ("ing", "ing"),
        ("", ""),
        ("чёрт, ЧЁРТ", "****, ****"),
        ("d a r n", "*******"),
        ("son of", "son of"),
        (" a gun é", " a gun é"),
        ("4", "4"),
    ];
    let mut random = fastrand::Rng::with_seed(8);
    let rows: Vec<_> = (0..5000).filter_map(|_| random.choice(pairs)).collect();
    let results = cleaner.call(rows.iter().map(|(row, _)| row)).unwrap();
    assert!(
        results
            .iter()
            .eq(rows.iter().map(|&(_, result)| Some(result)))
    );
}
