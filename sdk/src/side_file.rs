//! Files that a query hands to a function.

use std::fmt;

use crate::{Error, Result};

/// A file's name and content. Take it as a parameter of `initialize`; in SQL it is constant text
/// that names the file.
#[derive(Clone, PartialEq, Eq)]
pub struct SideFile {
    name: String,
    content: Vec<u8>,
}

const UTF8_BOM: &[u8] = "\u{feff}".as_bytes();

impl SideFile {
    /// A file with this content, for tests.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            content: content.into(),
        }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.content
    }

    /// The content, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.content
    }

    /// The content as text, without its byte order mark. The file may be UTF-8, which is not
    /// copied, or UTF-16 with a byte order mark. Otherwise the error names the file and the line.
    ///
    /// If lines end in carriage returns alone, those become line feeds, so that [`str::lines`]
    /// finds the lines of any file.
    ///
    /// ```
    /// use wasm_udf::SideFile;
    ///
    /// assert_eq!(SideFile::new("a.txt", b"\xff\xfeh\0i\0").into_text()?, "hi");
    /// let error = SideFile::new("a.txt", b"tea\ncaf\xe9").into_text().unwrap_err();
    /// assert_eq!(error.to_string(), "a.txt, line 2: this is not UTF-8 text; save the file as UTF-8");
    /// # Ok::<(), wasm_udf::Error>(())
    /// ```
    pub fn into_text(self) -> Result<String> {
        let Self { name, mut content } = self;
        let text = match content.as_slice() {
            [0xff, 0xfe, units @ ..] => utf16(&name, units, u16::from_le_bytes)?,
            [0xfe, 0xff, units @ ..] => utf16(&name, units, u16::from_be_bytes)?,
            _ => {
                if content.starts_with(UTF8_BOM) {
                    content.drain(..UTF8_BOM.len());
                }
                String::from_utf8(content).map_err(|error| {
                    let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                    unreadable(&name, valid, "this is not UTF-8 text")
                })?
            }
        };
        // UTF-16 without a mark often passes for UTF-8, and would match nothing.
        match text.find('\0') {
            None if !text.contains('\n') && text.contains('\r') => Ok(text.replace('\r', "\n")),
            None => Ok(text),
            Some(at) => Err(unreadable(
                &name,
                &text.as_bytes()[..at],
                "a NUL character shows this to be binary, UTF-32, or UTF-16 without a byte order mark",
            )),
        }
    }
}

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let decoded = char::decode_utf16(pairs.iter().copied().map(unit))
        .try_for_each(|character| character.map(|character| text.push(character)));
    if decoded.is_err() || !odd_byte.is_empty() {
        return Err(unreadable(
            name,
            text.as_bytes(),
            "this is damaged UTF-16 text",
        ));
    }
    Ok(text)
}

fn unreadable(name: &str, before: &[u8], cause: &str) -> Error {
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    format!("{name}, line {line}: {cause}; save the file as UTF-8").into()
}

impl fmt::Debug for SideFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SideFile({:?}, {} bytes)", self.name, self.content.len())
    }
}
