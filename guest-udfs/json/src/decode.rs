//! Reads JSON in one pass, led by the type that is wanted.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use wasm_udf::{Type, Value};

use crate::encode::encode;
use crate::scalar;

/// An error says where the JSON and the type part ways.
pub(crate) fn decode(json: &str, data_type: &Type) -> Result<Value, String> {
    let path = RefCell::default();
    Expected {
        data_type,
        path: &path,
    }
    .read(json)
    .map_err(|error| match error.is_data() {
        true => format!(
            "the JSON does not fit {data_type} at ${}: {error}",
            path.borrow()
        ),
        false => invalid(error),
    })
}

pub(crate) type Elements<'a> = Vec<Option<Cow<'a, str>>>;

/// The elements of an array, each as `text_of` gives it.
pub(crate) fn split(json: &str) -> Result<Option<Elements<'_>>, String> {
    let read = || {
        let elements: Option<Vec<&RawValue>> = serde_json::from_str(json)?;
        elements
            .map(|elements| {
                elements
                    .into_iter()
                    .map(|element| text_of(element.get()))
                    .collect()
            })
            .transpose()
    };
    read().map_err(|error| match error.is_data() {
        true => "expected an array; read other JSON with json_decode".into(),
        false => invalid(error),
    })
}

fn invalid(error: serde_json::Error) -> String {
    format!("the text is not valid JSON: {error}")
}

/// A string's content, nothing for `null`, and any other value as it is written.
fn text_of(json: &str) -> serde_json::Result<Option<Cow<'_, str>>> {
    Ok(
        match json
            .strip_prefix('"')
            .and_then(|inside| inside.strip_suffix('"'))
        {
            Some(inside) if !inside.contains('\\') => Some(inside.into()),
            Some(_) => Some(serde_json::from_str::<Text>(json)?.0),
            None => (json != "null").then_some(json.into()),
        },
    )
}

/// A string that borrows from the JSON unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Clone, Copy)]
struct Expected<'a> {
    data_type: &'a Type,
    /// Where the error is. It is written as the error passes outwards, so costs nothing till then.
    path: &'a RefCell<String>,
}

impl<'a> Expected<'a> {
    fn read(self, json: &str) -> serde_json::Result<Value> {
        let mut reader = serde_json::Deserializer::from_str(json);
        let value = self.deserialize(&mut reader)?;
        reader.end().map(|()| value)
    }

    fn part(self, data_type: &'a Type) -> Self {
        Self { data_type, ..self }
    }

    fn blame(self, step: fmt::Arguments) {
        self.path.borrow_mut().insert_str(0, &step.to_string());
    }

    /// The raw text keeps every digit of a number.
    fn scalar<E: Error>(self, json: &str) -> Result<Value, E> {
        let Some(text) = text_of(json).map_err(E::custom)? else {
            return Ok(Value::Null);
        };
        // Some numbers happen to be base64 too.
        let is_allowed = *self.data_type != Type::Binary || json.starts_with('"');
        scalar::parse(&text, self.data_type)
            .filter(|_| is_allowed)
            .ok_or_else(|| self.misfit(json))
    }

    fn key<E: Error>(self, key: &str) -> Result<Value, E> {
        let value = match self.data_type {
            Type::List(_) | Type::Map(..) | Type::Struct(_) => self.read(key).ok(),
            _ => scalar::parse(key, self.data_type),
        };
        value
            .filter(|key| !key.is_null())
            .ok_or_else(|| self.misfit(&format!("the key {key:?}")))
    }

    #[cold]
    fn misfit<E: Error>(self, found: &str) -> E {
        const SHOWN: usize = 60;
        let (shown, rest) = found.split_at(found.floor_char_boundary(SHOWN));
        let more = if rest.is_empty() { "" } else { "..." };
        E::custom(format_args!(
            "expected {}, found {shown}{more}",
            scalar::describe(self.data_type)
        ))
    }

    fn entries<'de, A: MapAccess<'de>>(
        self,
        keys: Self,
        values: Self,
        mut object: A,
    ) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(Text(key)) = object.next_key()? {
            let value = object
                .next_value_seed(values)
                .inspect_err(|_| self.blame(format_args!("[{key:?}]")))?;
            entries.push((keys.key(&key)?, value));
        }
        let mut sorted: Vec<&Value> = entries.iter().map(|(key, _)| key).collect();
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                let mut key = Vec::new();
                encode(pair[0].as_ref(), &mut key).map_err(Error::custom)?;
                let key = String::from_utf8_lossy(&key);
                Err(Error::custom(format_args!("the key {key} appears twice")))
            }
            None => Ok(Value::Map(entries)),
        }
    }

    fn members<'de, A: MapAccess<'de>>(
        self,
        declared: &'a [(String, Type)],
        mut object: A,
    ) -> Result<Value, A::Error> {
        let mut found = vec![None; declared.len()];
        let mut next = 0;
        while let Some(Text(key)) = object.next_key()? {
            // Keys mostly come in the members' order.
            let Some(index) = (next..declared.len())
                .chain(0..next)
                .find(|&index| declared[index].0 == key)
            else {
                object.next_value::<IgnoredAny>()?;
                continue;
            };
            let value = object.next_value_seed(self.part(&declared[index].1));
            let value = value.inspect_err(|_| self.blame(format_args!(".{key}")))?;
            if found[index].replace(value).is_some() {
                return Err(Error::custom(format_args!("the key {key:?} appears twice")));
            }
            next = index + 1;
        }
        let members = declared.iter().zip(found);
        Ok(Value::Struct(
            members
                .map(|((name, _), value)| (name.clone(), value.unwrap_or_default()))
                .collect(),
        ))
    }
}

impl<'de> DeserializeSeed<'de> for Expected<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        match self.data_type {
            Type::List(_) | Type::Map(..) | Type::Struct(_) => json.deserialize_option(self),
            _ => self.scalar(<&RawValue>::deserialize(json)?.get()),
        }
    }
}

impl<'de> Visitor<'de> for Expected<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if matches!(self.data_type, Type::List(_)) {
            "an array"
        } else {
            "an object"
        })
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        match self.data_type {
            Type::List(_) => json.deserialize_seq(self),
            _ => json.deserialize_map(self),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let Type::List(item_type) = self.data_type else {
            unreachable!("only a list asks for an array")
        };
        let mut items = Vec::new();
        loop {
            let item = array.next_element_seed(self.part(item_type));
            match item.inspect_err(|_| self.blame(format_args!("[{}]", items.len())))? {
                Some(item) => items.push(item),
                None => return Ok(Value::List(items)),
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Value, A::Error> {
        match self.data_type {
            Type::Map(keys, values) => self.entries(self.part(keys), self.part(values), object),
            Type::Struct(members) => self.members(members, object),
            _ => unreachable!("only a map or a struct asks for an object"),
        }
    }
}
