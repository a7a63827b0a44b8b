//! Results written straight into the output column, with no allocation a row.

use std::ops::{Deref, DerefMut};
use std::{fmt, io};

use crate::builder::{Builder, BytesBuilder, Capacity};
use crate::{Type, buffer};

/// What a function can take as its last parameter, `out: &mut _`, in place of returning a value.
#[diagnostic::on_unimplemented(
    message = "a SQL function cannot write its result to `{Self}`",
    note = "take `&mut TextWriter` or `&mut BinaryWriter`; with `#[udf(columns)]`, `&mut ColumnWriter<TextWriter>`"
)]
pub trait Writer {
    const TYPE: Type;

    fn wrap(builder: &mut BytesBuilder) -> &mut Self;
}

macro_rules! writer {
    ($(#[$docs:meta])* $name:ident of $sql:ident, is_text: $is_text:literal) => {
        $(#[$docs])*
        #[repr(transparent)]
        pub struct $name(BytesBuilder);

        impl $name {
            /// An empty writer, for tests.
            pub fn new() -> Self {
                Self(BytesBuilder::with_capacity(Capacity::default()))
            }

            /// How many bytes have been written for this row.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.0.open_row().len()
            }

            /// Whether nothing has been written for this row.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Forgets what has been written for this row.
            #[inline(always)]
            pub fn clear(&mut self) {
                self.0.truncate_open_row(0);
            }

            /// Makes room for `bytes` more.
            #[inline(always)]
            pub fn reserve(&mut self, bytes: usize) {
                buffer::reserve(&mut self.0.data, bytes);
            }

            /// The bytes of the whole column so far, to append to.
            ///
            /// # Safety
            /// Earlier rows must stay as they are, and text must be UTF-8 when the borrow ends.
            #[inline(always)]
            pub unsafe fn as_mut_vec(&mut self) -> &mut Vec<u8> {
                &mut self.0.data
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Writer for $name {
            const TYPE: Type = Type::$sql;

            #[inline(always)]
            fn wrap(builder: &mut BytesBuilder) -> &mut Self {
                // SAFETY: `Self` is a transparent wrapper of the builder.
                unsafe { &mut *std::ptr::from_mut(builder).cast() }
            }
        }

        impl ColumnWriter<$name> {
            /// Ends a row, whose value is what has been written since the last one.
            #[inline(always)]
            pub fn end_row(&mut self) {
                self.0.0.end_row();
            }

            /// Divides what has been written since the last row into rows, which end that many
            /// bytes into it. The rest begins the next row.
            ///
            /// # Panics
            /// If the last end lies beyond what has been written, or inside a character. Other
            /// such ends, and ends that fall, fail the query.
            #[inline(always)]
            pub fn end_rows(&mut self, ends: impl IntoIterator<Item = u32>) {
                self.0.0.end_rows(ends.into_iter(), |rest| {
                    !$is_text || rest.first().is_none_or(|byte| byte >> 6 != 0b10)
                });
            }

            /// Ends a row as NULL, and forgets what has been written since the last one.
            #[inline(always)]
            pub fn end_null_row(&mut self) {
                self.0.0.push_null();
            }
        }
    };
}

writer! {
    /// Takes one row's text result. It also implements [`fmt::Write`].
    ///
    /// The function returns `()`, an `Option<()>` whose `None` gives NULL, or a `Result` of either.
    ///
    /// ```
    /// use wasm_udf::{TextWriter, udf};
    ///
    /// #[udf]
    /// fn initials(name: &str, out: &mut TextWriter) {
    ///     out.extend(name.split_whitespace().filter_map(|word| word.chars().next()));
    /// }
    ///
    /// let mut out = TextWriter::new();
    /// initials("Ada Émilie King", &mut out);
    /// assert_eq!(out.as_str(), "AÉK");
    /// ```
    TextWriter of Text, is_text: true
}

impl TextWriter {
    /// Appends a character.
    #[inline(always)]
    pub fn push(&mut self, character: char) {
        if character.is_ascii() {
            buffer::push(&mut self.0.data, character as u8);
        } else {
            let mut bytes = [0; 4];
            let len = character.encode_utf8(&mut bytes).len();
            // Writing all four is one store.
            buffer::extend(&mut self.0.data, &bytes);
            self.0.data.truncate(self.0.data.len() - 4 + len);
        }
    }

    /// Appends text.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        buffer::extend(&mut self.0.data, text.as_bytes());
    }

    /// What has been written for this row.
    #[inline(always)]
    pub fn as_str(&self) -> &str {
        // SAFETY: only whole characters are written or removed.
        unsafe { str::from_utf8_unchecked(self.0.open_row()) }
    }

    /// What has been written for this row, to change in place.
    #[inline(always)]
    pub fn as_mut_str(&mut self) -> &mut str {
        // SAFETY: only whole characters are written or removed.
        unsafe { str::from_utf8_unchecked_mut(self.0.open_row_mut()) }
    }

    /// Keeps only the first `len` bytes of this row.
    ///
    /// # Panics
    /// If that would cut a character.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        assert!(
            len >= self.len() || self.as_str().is_char_boundary(len),
            "cut inside a character"
        );
        self.0.truncate_open_row(len);
    }
}

impl fmt::Write for TextWriter {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }

    #[inline(always)]
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.push(character);
        Ok(())
    }
}

impl Extend<char> for TextWriter {
    #[inline]
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters
            .into_iter()
            .for_each(|character| self.push(character));
    }
}

impl<'a> Extend<&'a str> for TextWriter {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, parts: I) {
        parts.into_iter().for_each(|part| self.push_str(part));
    }
}

impl fmt::Debug for TextWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

writer! {
    /// Takes one row's binary result, as [`TextWriter`] takes text. It also implements
    /// [`io::Write`].
    ///
    /// ```
    /// use wasm_udf::{BinaryWriter, udf};
    ///
    /// #[udf]
    /// fn reversed(bytes: &[u8], out: &mut BinaryWriter) {
    ///     out.extend(bytes.iter().rev().copied());
    /// }
    ///
    /// let mut out = BinaryWriter::new();
    /// reversed(b"ab", &mut out);
    /// assert_eq!(out.as_bytes(), b"ba");
    /// ```
    BinaryWriter of Binary, is_text: false
}

impl BinaryWriter {
    /// Appends a byte.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        buffer::push(&mut self.0.data, byte);
    }

    /// Appends bytes.
    #[inline(always)]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        buffer::extend(&mut self.0.data, bytes);
    }

    /// What has been written for this row.
    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.open_row()
    }

    /// What has been written for this row, to change in place.
    #[inline(always)]
    pub fn as_mut_bytes(&mut self) -> &mut [u8] {
        self.0.open_row_mut()
    }

    /// Keeps only the first `len` bytes of this row.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate_open_row(len);
    }
}

impl io::Write for BinaryWriter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Extend<u8> for BinaryWriter {
    #[inline]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0.data.extend(bytes);
    }
}

impl fmt::Debug for BinaryWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().fmt(f)
    }
}

/// Takes all results of a `#[udf(columns)]` function: write a row as with the [`TextWriter`] or
/// [`BinaryWriter`] inside, then end it.
///
/// ```
/// use wasm_udf::{ColumnWriter, List, TextWriter, udf};
///
/// #[udf(columns)]
/// fn doubled(texts: List<&str>, out: &mut ColumnWriter<TextWriter>) {
///     for text in texts.iter() {
///         out.extend([text, text]);
///         out.end_row();
///     }
/// }
///
/// let mut out = ColumnWriter::default();
/// doubled(wasm_udf::testing::argument(["a", "bc"]), &mut out);
/// out.end_null_row();
/// assert!(out.rows().eq([Some("aa"), Some("bcbc"), None]));
/// ```
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct ColumnWriter<W>(W);

impl ColumnWriter<TextWriter> {
    /// The rows that have been ended, for tests.
    pub fn rows(&self) -> impl Iterator<Item = Option<&str>> {
        let text = |bytes| str::from_utf8(bytes).expect("only whole characters are written");
        self.0.0.ended_rows().map(move |row| row.map(text))
    }
}

impl ColumnWriter<BinaryWriter> {
    /// The rows that have been ended, for tests.
    pub fn rows(&self) -> impl Iterator<Item = Option<&[u8]>> {
        self.0.0.ended_rows()
    }
}

impl<W> Deref for ColumnWriter<W> {
    type Target = W;

    #[inline(always)]
    fn deref(&self) -> &W {
        &self.0
    }
}

impl<W> DerefMut for ColumnWriter<W> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut W {
        &mut self.0
    }
}

/// As [`Writer`], for `#[udf(columns)]`.
#[diagnostic::on_unimplemented(
    message = "a `#[udf(columns)]` function cannot write its results to `{Self}`",
    note = "take `&mut ColumnWriter<TextWriter>` or `&mut ColumnWriter<BinaryWriter>`"
)]
pub trait RowsWriter {
    const TYPE: Type;

    fn wrap(builder: &mut BytesBuilder) -> &mut Self;
}

#[diagnostic::do_not_recommend]
impl<W: Writer> RowsWriter for ColumnWriter<W> {
    const TYPE: Type = W::TYPE;

    #[inline(always)]
    fn wrap(builder: &mut BytesBuilder) -> &mut Self {
        // SAFETY: `Self` is a transparent wrapper of `W`.
        unsafe { &mut *std::ptr::from_mut(W::wrap(builder)).cast() }
    }
}
