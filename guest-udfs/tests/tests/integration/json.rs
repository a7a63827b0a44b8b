//! `json_decode` undoes `json_encode`, for random values over each type's whole range.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use fastrand::Rng;
use wasm_udf_host::{Argument, Query, Result, Type};
use wasm_udf_plugin_tests::{plugin, texts};

const ROWS: usize = 300;

fn decode(json: ArrayRef, data_type: &str) -> Result<ArrayRef> {
    let arguments = [
        Argument::Column(DataType::Utf8),
        Argument::Constant(texts([data_type])),
    ];
    let decode = plugin("json")
        .function("json_decode")?
        .bind_scalar(&arguments, &Query::new())?;
    decode.evaluate(&[json.clone(), texts([data_type])], json.len())
}

#[track_caller]
fn round_trips(values: &ArrayRef) {
    let argument = Argument::Column(values.data_type().clone());
    let encode = plugin("json")
        .function("json_encode")
        .unwrap()
        .bind_scalar(&[argument], &Query::new())
        .unwrap();
    let json = encode
        .evaluate(std::slice::from_ref(values), values.len())
        .unwrap();
    for text in json.as_string::<i32>().iter().flatten() {
        serde_json::from_str::<&serde_json::value::RawValue>(text).unwrap();
    }
    let data_type = Type::from_arrow(values.data_type()).unwrap().to_string();
    assert_eq!(&decode(json, &data_type).unwrap(), values, "{data_type}");
}

/// The extremes, a NULL, and random values.
fn column<T: ArrowPrimitiveType>(
    extremes: [T::Native; 2],
    mut value: impl FnMut(&mut Rng) -> T::Native,
) -> PrimitiveArray<T> {
    let mut random = Rng::with_seed(6);
    let values = std::iter::repeat_with(|| Some(value(&mut random)));
    extremes
        .map(Some)
        .into_iter()
        .chain([None])
        .chain(values)
        .take(ROWS)
        .collect()
}

fn scalars() -> Vec<ArrayRef> {
    const WIDE: [i64; 2] = [i64::MIN, i64::MAX];
    const MOST: i128 = 10_i128.pow(38) - 1;
    const MICROS_A_DAY: i64 = 86_400_000_000;

    let wide = |random: &mut Rng| random.i64(..) >> random.u32(..64);
    let decimals = column::<Decimal128Type>([-MOST, MOST], |random| {
        random.i128(-MOST..MOST) >> random.u32(..128)
    });
    let mut random = Rng::with_seed(7);
    let text = |row| {
        (0..row % 9)
            .map(|_| {
                if random.bool() {
                    random.char(..'\x7f')
                } else {
                    random.char(..)
                }
            })
            .collect()
    };
    let words: Vec<String> = (0..ROWS).map(text).collect();
    vec![
        Arc::new(
            (0..ROWS)
                .map(|row| [Some(true), Some(false), None][row % 3])
                .collect::<BooleanArray>(),
        ),
        Arc::new(column::<Int8Type>([i8::MIN, i8::MAX], |random| {
            random.i8(..)
        })),
        Arc::new(column::<Int16Type>([i16::MIN, i16::MAX], |random| {
            random.i16(..)
        })),
        Arc::new(column::<Int32Type>([i32::MIN, i32::MAX], |random| {
            random.i32(..)
        })),
        Arc::new(column::<Int64Type>(WIDE, wide)),
        Arc::new(column::<UInt8Type>([0, u8::MAX], |random| random.u8(..))),
        Arc::new(column::<UInt16Type>([0, u16::MAX], |random| random.u16(..))),
        Arc::new(column::<UInt32Type>([0, u32::MAX], |random| random.u32(..))),
        Arc::new(column::<UInt64Type>([0, u64::MAX], |random| random.u64(..))),
        Arc::new(column::<Float32Type>([-0.0, f32::INFINITY], |random| {
            f32::from_bits(random.u32(..0x7f80_0000))
        })),
        Arc::new(column::<Float64Type>([f64::NAN, f64::MIN], |random| {
            f64::from_bits(random.u64(..0x7ff << 52))
        })),
        Arc::new(decimals.clone().with_precision_and_scale(38, 0).unwrap()),
        Arc::new(decimals.clone().with_precision_and_scale(38, 17).unwrap()),
        Arc::new(decimals.with_precision_and_scale(38, 38).unwrap()),
        Arc::new(BinaryArray::from_iter_values(&words)),
        texts(words),
        Arc::new(column::<Date32Type>([i32::MIN, i32::MAX], |random| {
            random.i32(..) >> random.u32(..32)
        })),
        Arc::new(column::<Time64MicrosecondType>(
            [0, MICROS_A_DAY - 1],
            |random| random.i64(0..MICROS_A_DAY),
        )),
        Arc::new(column::<Time64NanosecondType>([0, 1], |random| {
            random.i64(0..1000 * MICROS_A_DAY)
        })),
        Arc::new(column::<TimestampMicrosecondType>(WIDE, wide)),
        Arc::new(column::<TimestampNanosecondType>(WIDE, wide)),
        Arc::new(column::<TimestampMicrosecondType>(WIDE, wide).with_timezone("UTC")),
        Arc::new(column::<TimestampNanosecondType>(WIDE, wide).with_timezone("UTC")),
        Arc::new(column::<IntervalMonthDayNanoType>(
            [IntervalMonthDayNano::MIN, IntervalMonthDayNano::MAX],
            |random| IntervalMonthDayNano::new(random.i32(..), random.i32(..), wide(random)),
        )),
    ]
}

fn type_of(values: &ArrayRef) -> Type {
    Type::from_arrow(values.data_type()).unwrap()
}

fn every_fifth_null(rows: usize) -> Option<NullBuffer> {
    Some((0..rows).map(|row| row % 5 != 4).collect())
}

fn structs(members: &[ArrayRef]) -> ArrayRef {
    let names = members
        .iter()
        .enumerate()
        .map(|(index, member)| (format!("m{index}"), type_of(member)));
    let DataType::Struct(fields) = Type::Struct(names.collect()).to_arrow() else {
        unreachable!()
    };
    Arc::new(StructArray::new(
        fields,
        members.to_vec(),
        every_fifth_null(members[0].len()),
    ))
}

fn lists(items: &ArrayRef) -> ArrayRef {
    let DataType::List(field) = Type::List(type_of(items).into()).to_arrow() else {
        unreachable!()
    };
    let offsets = OffsetBuffer::from_lengths((0..items.len()).map(|row| row % 3));
    Arc::new(ListArray::new(
        field,
        offsets,
        items.clone(),
        every_fifth_null(items.len()),
    ))
}

/// Maps of one entry each, from the values that are not NULL to themselves.
fn maps(values: &ArrayRef) -> ArrayRef {
    let is_valid = (0..values.len())
        .map(|row| Some(values.is_valid(row)))
        .collect();
    let keys = arrow_select::filter::filter(values, &is_valid).unwrap();
    let map_type = Type::Map(type_of(values).into(), type_of(values).into());
    let DataType::Map(field, _) = map_type.to_arrow() else {
        unreachable!()
    };
    let DataType::Struct(fields) = field.data_type().clone() else {
        unreachable!()
    };
    let offsets = OffsetBuffer::from_lengths(vec![1; keys.len()]);
    let entries = StructArray::new(fields, vec![keys.clone(), keys], None);
    Arc::new(MapArray::new(field, offsets, entries, None, false))
}

#[test]
fn every_scalar_type_round_trips_alone_and_as_a_key() {
    for values in scalars() {
        round_trips(&values);
        round_trips(&maps(&values));
    }
}

#[test]
fn nested_values_round_trip() {
    let nested = lists(&lists(&structs(&scalars())));
    round_trips(&nested);
    round_trips(&maps(&nested));
}

#[test]
fn deep_json_does_not_exhaust_the_stack() {
    let deep = format!(
        r#"{{"other":{}{},"a":1}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let decoded = decode(texts([deep]), "struct<a:int>").unwrap();
    assert_eq!(
        decoded
            .as_struct()
            .column(0)
            .as_primitive::<Int32Type>()
            .value(0),
        1
    );
}
