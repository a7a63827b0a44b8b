//! Hive's delimited text.

mod decode;
mod encode;
mod lines;
mod read;
mod suspicions;

use serde::{Deserialize, Serialize};
use wasm_udf_host::Type;

use crate::types::Column;
use crate::{Error, Result};
pub use encode::{encode, preamble};
pub use read::read;
pub use suspicions::check_layout;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The control characters with which Hive separates what nests below its three named delimiters.
const DEEPER: &[u8] = &[
    4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31,
];

/// Every delimiter is ASCII, so text cut at one stays UTF-8.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextFormat {
    pub field: u8,
    pub item: u8,
    pub key: u8,
    pub escape: Option<u8>,
    pub null: String,
    pub header_lines: u16,
}

impl Default for TextFormat {
    fn default() -> Self {
        Self {
            field: 1,
            item: 2,
            key: 3,
            escape: None,
            null: r"\N".into(),
            header_lines: 0,
        }
    }
}

impl TextFormat {
    /// What separates the parts of a value `level` deep. A row is at level 0.
    fn delimiter(&self, level: usize) -> u8 {
        [self.field, self.item, self.key]
            .get(level)
            .copied()
            .unwrap_or_else(|| DEEPER[level - 3])
    }

    /// Fails unless rows of these columns can be written and read back.
    pub fn check(&self, columns: &[Column]) -> Result<()> {
        let levels = 1 + columns
            .iter()
            .map(|column| levels(&column.data_type))
            .max()
            .unwrap_or(0);
        if levels > 3 + DEEPER.len() {
            return Err(Error::statement(
                "a column nests too deeply for text; use STORED AS PARQUET",
            ));
        }
        let delimiters: Vec<u8> = (0..levels).map(|level| self.delimiter(level)).collect();
        let mut seen = Vec::from_iter(self.escape);
        for byte in delimiters {
            // After the escape character, n and r mean line ends.
            let escapes_line_end = self.escape.is_some() && matches!(byte, b'n' | b'r');
            if seen.contains(&byte) || self.null.as_bytes().contains(&byte) || escapes_line_end {
                return Err(Error::statement(format_args!(
                    "{} would have two meanings; the delimiters, the escape and NULL's text must differ",
                    shown(byte)
                )));
            }
            seen.push(byte);
        }
        let escapes_what_follows = self
            .escape
            .is_some_and(|escape| self.null.ends_with(char::from(escape)));
        if self.null.contains(['\n', '\r']) || escapes_what_follows {
            return Err(Error::statement(
                "NULL's text cannot hold a line end, or end with the escape",
            ));
        }
        if self
            .escape
            .is_some_and(|escape| escape.is_ascii_alphanumeric())
        {
            return Err(Error::statement(r"ESCAPED BY takes a sign, such as '\\'"));
        }
        Ok(())
    }
}

/// How many delimiters a value of this type needs.
fn levels(data_type: &Type) -> usize {
    match data_type {
        Type::List(item) => 1 + levels(item),
        Type::Map(key, value) => 2 + levels(key).max(levels(value)),
        Type::Struct(members) => {
            1 + members
                .iter()
                .map(|(_, member)| levels(member))
                .max()
                .unwrap_or(0)
        }
        _ => 0,
    }
}

/// A delimiter as a statement would write it.
fn shown(byte: u8) -> String {
    match byte {
        b'\t' | b'\n' | b'\r' | b' '..=b'~' => format!("'{}'", byte.escape_ascii()),
        _ => format!(r"'\{byte:03o}'"),
    }
}

/// A value for a message, cut short.
fn excerpt(value: &str) -> String {
    const LENGTH: usize = 60;
    let shown: String = value.chars().take(LENGTH).collect();
    format!(
        "{shown:?}{}",
        if shown.len() < value.len() { "..." } else { "" }
    )
}
