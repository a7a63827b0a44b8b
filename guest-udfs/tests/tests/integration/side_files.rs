//! A side file gives the same answers however it was saved.

use wasm_udf_plugin_tests::WithFile;

fn ways_to_save(clean: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    vec![
        clean.into(),
        clean.trim_end().into(),
        clean.replace('\n', "\r").into(),
        format!("\n  {}", clean.replace('\n', " \u{a0}\n\n \n ")).into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

fn check(plugin: &str, function: &str, clean: &str, rows: [(&str, &str); 2]) {
    for file in ways_to_save(clean) {
        let bound = WithFile::bind(plugin, function, file.clone()).unwrap();
        let results = bound.call(rows.map(|(row, _)| row)).unwrap();
        assert_eq!(
            results.iter().collect::<Vec<_>>(),
            rows.map(|(_, result)| Some(result)),
            "{file:?}"
        );
    }
    let error = WithFile::bind(plugin, function, b"one,1\nz\xe9ro,0\n")
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("side.txt") && error.contains("line 2"),
        "{error}"
    );
}

#[test]
fn terms() {
    check(
        "keywords",
        "cleaner",
        "darn\nzut alors\nflûte\n",
        [("darn it", "**** it"), ("Flûte!", "*****!")],
    );
}

#[test]
fn keywords() {
    let rows = [
        ("foo,x", "foo,x$[1]$[, x]$1"),
        ("a thé b", "a thé b$[1]$[a  b]$1"),
    ];
    check("keywords", "rep_key", "foo,bar\nthé\n", rows);
}

#[test]
fn lookups() {
    for separator in ["\t", ",", ";", "\u{1}"] {
        let file = "FR|France\nCI|Côte d'Ivoire\n".replace('|', separator);
        check(
            "lookup",
            "distributed_map",
            &file,
            [("FR", "France"), ("CI", "Côte d'Ivoire")],
        );
    }
}
