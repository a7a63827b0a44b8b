use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::{Error, Result, tag};

/// Reads a state.
///
/// # Safety
/// `bytes` came from `save`, so that the text in them is UTF-8.
#[inline(always)]
pub(crate) unsafe fn load<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> crate::Result<T> {
    let mut loader = Loader(bytes);
    let state = T::deserialize(&mut loader)?;
    if loader.0.is_empty() {
        Ok(state)
    } else {
        Err(damaged().into())
    }
}

struct Loader<'a>(&'a [u8]);

#[cold]
#[inline(never)]
fn damaged() -> Error {
    Error::new(&"it is not what this function saves")
}

impl<'a> Loader<'a> {
    #[inline(always)]
    fn peek(&self) -> Result<u8> {
        self.0.first().copied().ok_or_else(damaged)
    }

    /// Takes `tag` if it comes next.
    #[inline(always)]
    fn skip(&mut self, tag: u8) -> bool {
        let rest = self.0.strip_prefix(&[tag]);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    fn slice(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(damaged)
    }

    #[inline(always)]
    fn long(&mut self) -> Result<&'a [u8]> {
        let len = u32::from_le_bytes(self.array()?);
        self.slice(len as usize)
    }

    #[inline(always)]
    fn text(&mut self) -> Result<&'a str> {
        let bytes = match self.array()? {
            [tag @ tag::SHORT_TEXT..=tag::LAST_SHORT_TEXT] => {
                self.slice((tag - tag::SHORT_TEXT).into())?
            }
            [tag::TEXT] => self.long()?,
            _ => return Err(damaged()),
        };
        // SAFETY: `load`'s caller vouches that this was saved from a `str`.
        Ok(unsafe { str::from_utf8_unchecked(bytes) })
    }

    #[inline(always)]
    fn unsigned(&mut self) -> Result<u64> {
        match self.array()? {
            [small @ ..=tag::LAST_SMALL] => Ok(small.into()),
            [tag::U8] => self.array().map(|[byte]| byte.into()),
            [tag::U64] => self.array().map(u64::from_le_bytes),
            _ => Err(damaged()),
        }
    }

    #[inline(always)]
    fn sequence<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        let len = Some(self.unsigned()? as usize);
        let value = visitor.visit_seq(Parts { loader: self, len })?;
        self.end(value)
    }

    #[inline(always)]
    fn map<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_map(Parts {
            loader: self,
            len: None,
        })?;
        self.end(value)
    }

    #[inline(always)]
    fn end<T>(&mut self, value: T) -> Result<T> {
        if self.skip(tag::END) {
            Ok(value)
        } else {
            Err(damaged())
        }
    }

    /// Takes and gives the loader by value, so that callers can keep theirs in registers.
    #[inline(never)]
    fn any<V: Visitor<'a>>(mut self, visitor: V) -> Result<(V::Value, Self)> {
        let value = match self.peek()? {
            ..=tag::LAST_SMALL | tag::U8 | tag::U64 => visitor.visit_u64(self.unsigned()?),
            tag::SHORT_TEXT..=tag::TEXT => visitor.visit_borrowed_str(self.text()?),
            _ => match self.array::<1>()?[0] {
                tag::BYTES => visitor.visit_borrowed_bytes(self.long()?),
                tag::I64 => visitor.visit_i64(i64::from_le_bytes(self.array()?)),
                tag::U128 => visitor.visit_u128(u128::from_le_bytes(self.array()?)),
                tag::I128 => visitor.visit_i128(i128::from_le_bytes(self.array()?)),
                tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.array()?)),
                tag::F64 => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
                tag::FALSE => visitor.visit_bool(false),
                tag::TRUE => visitor.visit_bool(true),
                tag::UNIT => visitor.visit_unit(),
                tag::NONE => visitor.visit_none(),
                tag::SOME => visitor.visit_some(&mut self),
                tag::SEQUENCE => self.sequence(visitor),
                tag::MAP => self.map(visitor),
                tag::VARIANT => visitor.visit_map(Parts {
                    loader: &mut self,
                    len: Some(1),
                }),
                _ => Err(damaged()),
            },
        };
        Ok((value?, self))
    }
}

/// Methods that try what their type usually saves before they try everything.
macro_rules! usually {
    ($($($method:ident)|* => |$this:ident, $visitor:ident| if $test:expr => $read:expr;)*) => {$($(
        #[inline(always)]
        fn $method<V: Visitor<'a>>(self, $visitor: V) -> Result<V::Value> {
            let $this = self;
            if $test { $read } else { $this.deserialize_any($visitor) }
        }
    )*)*};
}

impl<'a> Deserializer<'a> for &mut Loader<'a> {
    type Error = Error;

    #[inline(always)]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let (value, rest) = Loader(self.0).any(visitor)?;
        *self = rest;
        Ok(value)
    }

    usually! {
        deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 => |this, visitor|
            if matches!(this.peek()?, 0..=tag::LAST_SMALL | tag::U8 | tag::U64) => visitor.visit_u64(this.unsigned()?);
        deserialize_i8 | deserialize_i16 | deserialize_i32 | deserialize_i64 => |this, visitor|
            if this.skip(tag::I64) => visitor.visit_i64(i64::from_le_bytes(this.array()?));
        deserialize_f32 => |this, visitor|
            if this.skip(tag::F32) => visitor.visit_f32(f32::from_le_bytes(this.array()?));
        deserialize_f64 => |this, visitor|
            if this.skip(tag::F64) => visitor.visit_f64(f64::from_le_bytes(this.array()?));
        deserialize_str | deserialize_string | deserialize_identifier => |this, visitor|
            if matches!(this.peek()?, tag::SHORT_TEXT..=tag::TEXT) => visitor.visit_borrowed_str(this.text()?);
        deserialize_seq => |this, visitor|
            if this.skip(tag::SEQUENCE) => this.sequence(visitor);
        deserialize_map => |this, visitor|
            if this.skip(tag::MAP) => this.map(visitor);
    }

    // These three do not fall back on `any`, since a visitor that is called twice is not inlined.
    #[inline(always)]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.skip(tag::MAP) {
            self.map(visitor)
        } else {
            self.deserialize_tuple(0, visitor)
        }
    }

    #[inline(always)]
    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        if self.skip(tag::SEQUENCE) {
            self.sequence(visitor)
        } else {
            Err(damaged())
        }
    }

    #[inline(always)]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline(always)]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.skip(tag::SOME) || !(self.skip(tag::NONE) || self.skip(tag::UNIT)) {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline(always)]
    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        // Serde saves a variant as a map of one entry when it passes it through a buffer.
        let is_map = self.skip(tag::MAP);
        let has_content = is_map || self.skip(tag::VARIANT);
        let value = visitor.visit_enum(Variant {
            loader: self,
            has_content,
        })?;
        if is_map { self.end(value) } else { Ok(value) }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i128 u128 char bytes byte_buf unit unit_struct ignored_any
    }
}

/// A sequence's items or a map's entries, up to `END`. A map with a length is a variant, which
/// has no `END`.
struct Parts<'l, 'a> {
    loader: &'l mut Loader<'a>,
    len: Option<usize>,
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.loader.peek()? == tag::END {
            return Ok(None);
        }
        seed.deserialize(&mut *self.loader).map(Some)
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        self.len
    }
}

impl<'a> de::MapAccess<'a> for Parts<'_, 'a> {
    type Error = Error;

    #[inline(always)]
    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        match &mut self.len {
            Some(0) => return Ok(None),
            Some(left) => *left -= 1,
            None => {}
        }
        de::SeqAccess::next_element_seed(self, seed)
    }

    #[inline(always)]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.loader)
    }
}

struct Variant<'l, 'a> {
    loader: &'l mut Loader<'a>,
    has_content: bool,
}

impl<'a> de::EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Error;
    type Variant = Self;

    #[inline(always)]
    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Result<(V::Value, Self)> {
        Ok((seed.deserialize(&mut *self.loader)?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Error;

    #[inline(always)]
    fn unit_variant(self) -> Result<()> {
        if self.has_content {
            Deserialize::deserialize(self.loader)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.loader)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.loader.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.loader.deserialize_map(visitor)
    }
}
