//! Text and binary.

use std::borrow::Cow;

use super::{FromSql, read_some, read_through, sql_type, write_with};
use crate::Type;
use crate::array::{Array, Offsets};
use crate::builder::{BytesBuilder, SliceBuilder};

sql_type!(for [u8] => Type::Binary);
sql_type!(for Vec<u8> => Type::Binary);
sql_type!([const N: usize] for [u8; N] => Type::Binary);
write_with!(for [u8]: SliceBuilder => |bytes, out| out.push(bytes));
write_with!(for Vec<u8>: BytesBuilder => |bytes, out| out.push(bytes));
write_with!([const N: usize] for [u8; N]: BytesBuilder => |bytes, out| out.push(bytes));
read_through!(['a] Vec<u8>: &'a [u8] => Vec::from);
read_through!(['a: 'b, 'b] Cow<'b, [u8]>: &'b [u8] => Cow::Borrowed);

#[diagnostic::do_not_recommend]
impl<'a: 'b, 'b> FromSql<'a> for &'b [u8] {
    type Reader = (Offsets<'a>, &'a [u8]);

    #[inline(always)]
    fn reader(array: Array<'a>) -> Self::Reader {
        array.bytes()
    }

    #[inline(always)]
    unsafe fn read((offsets, data): &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller vouches for the row, and the contract for the offsets.
        unsafe { data.get_unchecked(offsets.range_unchecked(row)) }
    }
}

sql_type!(for str => Type::Text);
sql_type!(for String => Type::Text);
write_with!(for str: SliceBuilder => |text, out| out.push(text.as_bytes()));
write_with!(for String: BytesBuilder => |text, out| out.push(text.as_bytes()));
read_through!(['a] String: &'a str => String::from);
read_through!(['a: 'b, 'b] Cow<'b, str>: &'b str => Cow::Borrowed);
read_through!(['a: 'b, 'b] &'b str: &'b [u8] => |bytes| {
    // SAFETY: the contract says that every text value is UTF-8.
    unsafe { str::from_utf8_unchecked(bytes) }
});

sql_type!(for char => Type::Text);
write_with!(for char: BytesBuilder => |character, out| {
    out.push(character.encode_utf8(&mut [0; 4]).as_bytes())
});
read_some!(['a] char: &'a str => |text: &str| text.parse().ok(), "must be exactly one character");
