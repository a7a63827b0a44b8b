//! JSON values whose numbers keep every digit.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Json<'a> {
    Null,
    Boolean(bool),
    /// As it was written.
    Number(&'a str),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        // Joined files have a byte-order mark at the start of each.
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        match text.trim_ascii_start().starts_with('{') {
            true => Self::object(text, 0),
            false => Self::from_raw(serde_json::from_str(text)?, 0),
        }
    }

    /// The member `name` of an object.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        let member = members.iter().rfind(|(key, _)| key == name);
        member.map(|(_, value)| value)
    }

    fn from_raw(raw: &'a RawValue, depth: usize) -> serde_json::Result<Self> {
        if depth > MAX_DEPTH {
            let message = format!("values nest more than {MAX_DEPTH} deep");
            return Err(serde_json::Error::custom(message));
        }
        let text = raw.get();
        Ok(match text.as_bytes()[0] {
            b'n' => Self::Null,
            b't' => Self::Boolean(true),
            b'f' => Self::Boolean(false),
            b'"' => Self::Text(serde_json::from_str::<Text>(text)?.0),
            b'{' => Self::object(text, depth)?,
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(text)?;
                let items = items.iter().map(|item| Self::from_raw(item, depth + 1));
                Self::List(items.collect::<Result<_, _>>()?)
            }
            _ => Self::Number(text),
        })
    }

    fn object(text: &'a str, depth: usize) -> serde_json::Result<Self> {
        let members = serde_json::from_str::<Members>(text)?.0.into_iter();
        let members = members.map(|(key, raw)| Ok((key.0, Self::from_raw(raw, depth + 1)?)));
        members.collect::<Result<_, _>>().map(Self::Object)
    }
}

/// serde_json's message without its position, which counts from the start of one value.
pub fn complaint(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let end = message.rfind(" at line ").unwrap_or(message.len());
    message[..end].to_owned()
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text);
        match self {
            Self::Null => out.write_str("null"),
            Self::Boolean(value) => value.fmt(out),
            Self::Number(digits) => out.write_str(digits),
            Self::Text(text) => quoted(text).fmt(out),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
            Self::Object(members) => {
                let member = |(key, value): &(Cow<str>, _)| format!("{}: {value}", quoted(key));
                let members: Vec<_> = members.iter().map(member).collect();
                write!(out, "{{{}}}", members.join(", "))
            }
        }
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order.
struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
