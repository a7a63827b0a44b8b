//! A side file, read once and borrowed from.

use std::collections::HashMap;

use wasm_udf::{Result, SideFile, udf};

pub struct Lookup(HashMap<&'static str, &'static str>);

/// _FUNC_(key, file) looks the key up in a file with a key, a tab and a value on each line.
#[udf]
impl Lookup {
    fn initialize(file: SideFile) -> Result<Self> {
        let name = file.name().to_owned();
        // A plugin's memory goes with its query, so leaking is a sound way to keep the text.
        let text: &'static str = file.into_text()?.leak();
        let mut values = HashMap::with_capacity(text.lines().count());
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty()) {
            let (key, value) = line
                .split_once('\t')
                .ok_or_else(|| format!("{name}, line {number}: put a tab after the key"))?;
            values.insert(key, value);
        }
        Ok(Self(values))
    }

    fn evaluate(&self, key: &str) -> Option<&str> {
        self.0.get(key).copied()
    }
}

#[test]
fn finds_listed_keys() -> Result<()> {
    let lookup = Lookup::initialize(SideFile::new("codes.tsv", "fr\tFrance\r\n\r\n"))?;
    assert_eq!(
        ["fr", "de"].map(|key| lookup.evaluate(key)),
        [Some("France"), None]
    );
    Ok(())
}
