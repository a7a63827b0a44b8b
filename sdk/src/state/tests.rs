use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::net::IpAddr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{load, save};
use crate::{AnyDecimal, Decimal, Timestamp, Value};

fn saved(state: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    save(state, &mut bytes).unwrap();
    bytes
}

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + Debug>(state: T) {
    // SAFETY: the bytes were just saved.
    let loaded: T = unsafe { load(&saved(&state)) }.unwrap();
    // As text, so that NaN equals NaN and 0.0 differs from -0.0.
    assert_eq!(format!("{loaded:?}"), format!("{state:?}"));
}

/// Also through the buffers that serde reads untagged and flattened types with.
#[track_caller]
fn survives_anywhere<T: Serialize + DeserializeOwned + Debug + Clone>(state: T) {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged<T> {
        Other { other: bool },
        Held { held: T },
    }

    #[derive(Debug, Serialize, Deserialize)]
    struct Flattened<T> {
        #[serde(flatten)]
        inner: BTreeMap<String, T>,
    }

    survives(Untagged::Held {
        held: state.clone(),
    });
    survives(Flattened {
        inner: BTreeMap::from([("key".to_owned(), state.clone())]),
    });
    survives(state);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(i32),
    Tuple(u8, String),
    Struct { side: f32 },
}

fn shapes() -> [Shape; 4] {
    [
        Shape::Unit,
        Shape::Newtype(-1),
        Shape::Tuple(200, "é".into()),
        Shape::Struct { side: 0.1 },
    ]
}

#[test]
fn numbers_keep_every_bit() {
    survives_anywhere([0, 127, 128, 255, 256, u64::MAX]);
    survives_anywhere((i8::MIN, i16::MAX, i32::MIN, i64::MIN, u16::MAX, u32::MAX));
    survives_anywhere(([f64::NAN, f64::NEG_INFINITY, -0.0, 0.1], 0.1_f32));
    survives((i128::MIN, u128::MAX));
}

#[test]
fn text_of_any_length_survives() {
    survives_anywhere([0, 1, 95, 96, 100_000].map(|len| "x".repeat(len)));
    survives_anywhere(('é', std::ffi::CString::from(c"bytes")));
}

#[test]
fn nested_options_stay_apart() {
    survives_anywhere([None, Some(None), Some(Some(()))]);
}

#[test]
fn keys_need_not_be_text() {
    survives_anywhere(BTreeMap::from([((1, -2), vec![true]), ((3, 4), vec![])]));
    survives_anywhere(HashSet::from([IpAddr::from([192, 0, 2, 1])]));
}

#[test]
fn enums_survive_however_they_are_tagged() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Internal {
        Empty,
        Holds(Shape),
        Named { shape: Shape },
    }

    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "content")]
    enum Adjacent {
        Empty,
        Holds(Shape, u8),
    }

    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        shape: Shape,
    }

    survives_anywhere((Internal::Empty, Adjacent::Empty));
    for shape in shapes() {
        survives_anywhere((
            Internal::Holds(shape.clone()),
            Internal::Named {
                shape: shape.clone(),
            },
        ));
        survives_anywhere((
            Adjacent::Holds(shape.clone(), 1),
            Flat {
                shape: shape.clone(),
            },
            shape,
        ));
    }
}

#[test]
fn fields_may_be_skipped_and_renamed() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        first_seen: Option<u8>,
        #[serde(skip)]
        scratch: u8,
        last_seen: u8,
    }

    let sparse = |first_seen| Sparse {
        first_seen,
        scratch: 0,
        last_seen: 9,
    };
    survives_anywhere([sparse(None), sparse(Some(1))]);
    assert_eq!(sparse(None).scratch, 0);
}

#[test]
fn json_survives() {
    survives_anywhere(serde_json::json!({"a": [1, -2, 0.5, null, "x", {"b": true}], "c": {}}));
}

#[test]
fn our_own_types_survive() {
    let decimal = AnyDecimal::new(-(10_i128.pow(37)), 3);
    let members = vec![("at".to_owned(), Value::from(Timestamp::new(-5, 7)))];
    let entries = vec![(Value::UInt(u64::MAX), Value::Binary(vec![0, 255]))];
    survives_anywhere(vec![
        Value::Null,
        decimal.into(),
        Value::Struct(members),
        Value::Map(entries),
    ]);
    survives_anywhere(Decimal::<38, 3>::try_from(decimal).unwrap());
}

#[test]
fn a_cut_or_lengthened_state_is_an_error() {
    let mut bytes = saved(&shapes());
    for len in 0..bytes.len() {
        // SAFETY: text that is cut short is refused, not read.
        let cut = unsafe { load::<[Shape; 4]>(&bytes[..len]) };
        assert!(cut.is_err(), "{len}");
    }
    bytes.push(0);
    // SAFETY: the text is whole.
    assert!(unsafe { load::<[Shape; 4]>(&bytes) }.is_err());
}
