//! SQL that means the same to Hive and to Spark.

use std::path::Path;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// Hive 2.3's reserved words. Spark takes any word as a function's name.
const RESERVED: &str = "all alter and array as authorization between bigint binary boolean both by cache \
    case cast char column commit conf constraint create cross cube current current_date current_timestamp \
    cursor database date dayofweek decimal delete describe distinct double drop else end exchange exists \
    extended external extract false fetch float floor following for foreign from full function grant group \
    grouping having if import in inner insert int integer intersect interval into is join lateral left less \
    like local macro map merge more none not null of on only or order out outer over partialscan partition \
    percent preceding precision preserve primary procedure range reads reduce references regexp revoke right \
    rlike rollback rollup row rows select set smallint start table tablesample then timestamp to transform \
    trigger true truncate unbounded union uniquejoin update user using utc_tmestamp values varchar views \
    when where window with";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A path with spaces or punctuation is written as a URI, which cannot end the statement or start a
/// comment. Spark reads that; Hive has no way to name such a file.
pub fn add_jar(jar: &Path) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "/.-_+=@".contains(c);
    let plain = jar
        .to_str()
        .filter(|path| path.chars().all(is_plain) && !path.contains("--"));
    if let Some(path) = plain {
        return Ok(format!("ADD JAR {path};\n"));
    }
    let absolute = std::path::absolute(jar)?;
    let uri = percent_encode(absolute.as_os_str().as_encoded_bytes(), ESCAPED).to_string();
    Ok(format!("ADD JAR file://{};\n", uri.replace("--", "%2D%2D")))
}

/// The runtime has made sure that names and aliases hold no quotes.
pub fn create_function(name: &str, class: &str) -> String {
    let needs_quotes = name.starts_with('_') || RESERVED.split(' ').any(|word| word == name);
    let quote = if needs_quotes { "`" } else { "" };
    format!("CREATE TEMPORARY FUNCTION {quote}{name}{quote} AS '{class}';\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word() {
        let statement = |path| add_jar(Path::new(path)).unwrap();
        assert_eq!(statement("out/my-thé_1.jar"), "ADD JAR out/my-thé_1.jar;\n");
        assert_eq!(
            statement("/a b/x;${y}--é.jar"),
            "ADD JAR file:///a%20b/x%3B%24%7By%7D%2D%2D%C3%A9.jar;\n"
        );
    }

    #[test]
    fn only_names_that_hive_cannot_read_are_quoted() {
        assert_eq!(
            create_function("strip", "a.B"),
            "CREATE TEMPORARY FUNCTION strip AS 'a.B';\n"
        );
        assert!(create_function("select", "a.B").contains(" `select` "));
        assert!(create_function("_x", "a.B").contains(" `_x` "));
    }
}
