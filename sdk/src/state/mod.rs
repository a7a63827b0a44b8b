//! How an aggregate's state is saved for another instance of the same plugin file to merge.
//!
//! A state may be any serde type, so the format describes itself, as JSON does: that is what
//! untagged enums, `flatten` and `skip_serializing_if` need. The ready-made ones that do so lose
//! something (NaN, keys that are not text, or `Some(None)`), and an engine may save and merge a
//! state for every row, so this one is also made to inline into straight-line code.
//!
//! Each value begins with a [`tag`]. Numbers are little-endian. Structs are maps keyed by name.

mod load;
mod save;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use load::load;
pub(crate) use save::save;

mod tag {
    /// Tags up to this one are integers, with nothing after them.
    pub const LAST_SMALL: u8 = 0x7f;
    /// Plus the length, then the text.
    pub const SHORT_TEXT: u8 = 0x80;
    pub const LAST_SHORT_TEXT: u8 = 0xdf;
    /// These two have a 32-bit length, then the bytes.
    pub const TEXT: u8 = 0xe0;
    pub const BYTES: u8 = 0xe1;
    pub const U8: u8 = 0xe2;
    pub const U64: u8 = 0xe3;
    pub const I64: u8 = 0xe4;
    pub const U128: u8 = 0xe5;
    pub const I128: u8 = 0xe6;
    pub const F32: u8 = 0xe7;
    pub const F64: u8 = 0xe8;
    pub const FALSE: u8 = 0xe9;
    pub const TRUE: u8 = 0xea;
    pub const UNIT: u8 = 0xeb;
    pub const NONE: u8 = 0xec;
    pub const SOME: u8 = 0xed;
    /// A guess at the length as an integer, the items, then `END`.
    pub const SEQUENCE: u8 = 0xee;
    /// Keys and values in turn, then `END`.
    pub const MAP: u8 = 0xef;
    /// A variant's name, then its content. One without content is just its name.
    pub const VARIANT: u8 = 0xf0;
    pub const END: u8 = 0xff;
}

/// Boxed twice to be one word, which wasm can return in a register.
#[derive(Debug)]
struct Error(Box<Box<str>>);

type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    fn new(message: &dyn fmt::Display) -> Self {
        Self(Box::new(message.to_string().into()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(&message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(&message)
    }

    // These two leave out what was found, since showing it would link in float formatting.
    #[cold]
    fn invalid_type(_: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        Self::new(&format_args!("expected {expected}"))
    }

    #[cold]
    fn invalid_value(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }
}
