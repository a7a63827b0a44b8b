use serde::{Serialize, ser};

use super::{Error, Result, tag};
use crate::buffer;

/// Appends `state` to `out`.
#[inline(always)]
pub(crate) fn save<T: Serialize>(state: &T, out: &mut Vec<u8>) -> crate::Result<()> {
    Ok(state.serialize(Saver(out))?)
}

struct Saver<'a>(&'a mut Vec<u8>);

impl Saver<'_> {
    #[inline(always)]
    fn put(&mut self, tag: u8, bytes: &[u8]) -> Result<()> {
        buffer::extend_tagged(self.0, tag, bytes);
        Ok(())
    }

    #[inline(never)]
    fn long(&mut self, tag: u8, bytes: &[u8]) -> Result<()> {
        self.put(tag, &(bytes.len() as u32).to_le_bytes())?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(Saver(self.0))
    }

    #[inline(always)]
    fn text(&mut self, text: &str) -> Result<()> {
        if text.len() <= usize::from(tag::LAST_SHORT_TEXT - tag::SHORT_TEXT) {
            self.put(tag::SHORT_TEXT + text.len() as u8, text.as_bytes())
        } else {
            self.long(tag::TEXT, text.as_bytes())
        }
    }

    #[inline(always)]
    fn variant(mut self, name: &str) -> Result<Self> {
        self.put(tag::VARIANT, &[])?;
        self.text(name).map(|()| self)
    }
}

macro_rules! numbers {
    ($($method:ident($number:ty) as $wider:ident,)* ; $($whole:ident($exact:ty) is $tag:ident,)*) => {
        $(
            #[inline(always)]
            fn $method(self, number: $number) -> Result<()> {
                self.$wider(number.into())
            }
        )*
        $(
            #[inline(always)]
            fn $whole(mut self, number: $exact) -> Result<()> {
                self.put(tag::$tag, &number.to_le_bytes())
            }
        )*
    };
}

impl ser::Serializer for Saver<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers! {
        serialize_i8(i8) as serialize_i64,
        serialize_i16(i16) as serialize_i64,
        serialize_i32(i32) as serialize_i64,
        serialize_u8(u8) as serialize_u64,
        serialize_u16(u16) as serialize_u64,
        serialize_u32(u32) as serialize_u64,
        ;
        serialize_i64(i64) is I64,
        serialize_i128(i128) is I128,
        serialize_u128(u128) is U128,
        serialize_f32(f32) is F32,
        serialize_f64(f64) is F64,
    }

    #[inline(always)]
    fn serialize_u64(mut self, number: u64) -> Result<()> {
        match u8::try_from(number) {
            Ok(small @ ..=tag::LAST_SMALL) => self.put(small, &[]),
            Ok(byte) => self.put(tag::U8, &[byte]),
            Err(_) => self.put(tag::U64, &number.to_le_bytes()),
        }
    }

    #[inline(always)]
    fn serialize_bool(mut self, value: bool) -> Result<()> {
        self.put(if value { tag::TRUE } else { tag::FALSE }, &[])
    }

    fn serialize_char(self, character: char) -> Result<()> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(mut self, text: &str) -> Result<()> {
        self.text(text)
    }

    fn serialize_bytes(mut self, bytes: &[u8]) -> Result<()> {
        self.long(tag::BYTES, bytes)
    }

    #[inline(always)]
    fn serialize_none(mut self) -> Result<()> {
        self.put(tag::NONE, &[])
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result<()> {
        self.put(tag::SOME, &[])?;
        self.part(value)
    }

    #[inline(always)]
    fn serialize_unit(mut self) -> Result<()> {
        self.put(tag::UNIT, &[])
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(mut self, _: &str, _: u32, name: &str) -> Result<()> {
        self.text(name)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<()> {
        self.variant(name)?.part(value)
    }

    #[inline(always)]
    fn serialize_seq(mut self, len: Option<usize>) -> Result<Self> {
        self.put(tag::SEQUENCE, &[])?;
        self.part(&len.unwrap_or(0)).map(|()| self)
    }

    #[inline(always)]
    fn serialize_tuple(self, len: usize) -> Result<Self> {
        self.serialize_seq(Some(len))
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Self> {
        self.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, len: usize) -> Result<Self> {
        self.variant(name)?.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_map(mut self, _: Option<usize>) -> Result<Self> {
        self.put(tag::MAP, &[]).map(|()| self)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        self.serialize_map(None)
    }

    #[inline(always)]
    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self> {
        self.variant(name)?.serialize_map(None)
    }
}

macro_rules! compounds {
    ($($kind:ident { $($method:ident($($name:ident)?)),* })*) => {$(
        impl ser::$kind for Saver<'_> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                    $(self.text($name)?;)?
                    self.part(value)
                }
            )*

            #[inline(always)]
            fn end(mut self) -> Result<()> {
                self.put(tag::END, &[])
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
