//! Random types and values, and random ways of laying the same values out.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Fields};
use arrow_select::concat::concat;
use arrow_select::take::take;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use wasm_udf_host::{TimeUnit, Type};

pub fn simple_types() -> Vec<Type> {
    use Type::*;
    let mut types = vec![
        Boolean, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64,
    ];
    types.extend([Float32, Float64, Text, Binary, Date, Interval]);
    for unit in [TimeUnit::Micro, TimeUnit::Nano] {
        types.extend([
            Time(unit),
            Timestamp { unit, zoned: false },
            Timestamp { unit, zoned: true },
        ]);
    }
    types
}

pub fn data_type(rng: &mut StdRng, depth: u32) -> Type {
    let child = |rng: &mut StdRng| data_type(rng, depth - 1);
    match rng.random_range(if depth == 0 { 0..4 } else { 0..10 }) {
        0 => {
            let precision = rng.random_range(1..=38);
            Type::Decimal {
                precision,
                scale: rng.random_range(0..=precision),
            }
        }
        1..4 => simple_types().choose(rng).unwrap().clone(),
        4..6 => Type::List(Box::new(child(rng))),
        6..8 => Type::Map(Box::new(data_type(rng, 0)), Box::new(child(rng))),
        _ => Type::Struct(
            (0..rng.random_range(1..4))
                .map(|n| (format!("m{n}"), child(rng)))
                .collect(),
        ),
    }
}

/// Values in the plain layout. There are NULLs at every level, with other values under them.
pub fn array(rng: &mut StdRng, data_type: &Type, rows: usize) -> ArrayRef {
    let share_of_nulls = *[0.0, 0.2, 0.2, 0.9].choose(rng).unwrap();
    let nulls = NullBuffer::from_iter((0..rows).map(|_| !rng.random_bool(share_of_nulls)));
    values(rng, data_type, rows, Some(nulls))
}

fn values(rng: &mut StdRng, data_type: &Type, rows: usize, nulls: Option<NullBuffer>) -> ArrayRef {
    let arrow = data_type.to_arrow();
    macro_rules! each {
        ($arrow:ty, $value:expr) => {{
            let values = (0..rows).map(|_| $value).collect();
            Arc::new(PrimitiveArray::<$arrow>::new(values, nulls).with_data_type(arrow))
        }};
    }
    let runs = |rng: &mut StdRng, longest| {
        let offsets =
            OffsetBuffer::<i32>::from_lengths((0..rows).map(|_| rng.random_range(0..=longest)));
        (offsets[rows] as usize, offsets)
    };
    match data_type {
        Type::Boolean => Arc::new(BooleanArray::new(
            (0..rows).map(|_| rng.random::<bool>()).collect(),
            nulls,
        )),
        Type::Int8 => each!(Int8Type, extreme(rng) as i8),
        Type::Int16 => each!(Int16Type, extreme(rng) as i16),
        Type::Int32 => each!(Int32Type, extreme(rng) as i32),
        Type::Int64 => each!(Int64Type, extreme(rng)),
        Type::UInt8 => each!(UInt8Type, extreme(rng) as u8),
        Type::UInt16 => each!(UInt16Type, extreme(rng) as u16),
        Type::UInt32 => each!(UInt32Type, extreme(rng) as u32),
        Type::UInt64 => each!(UInt64Type, extreme(rng) as u64),
        Type::Float32 => each!(Float32Type, f32::from_bits((extreme(rng) >> 32) as u32)),
        Type::Float64 => each!(Float64Type, f64::from_bits(extreme(rng) as u64)),
        Type::Decimal { precision, .. } => {
            let most = 10_i128.pow((*precision).into()) - 1;
            each!(
                Decimal128Type,
                rng.random_range(-most - most / 2..=most + most / 2)
                    .clamp(-most, most)
            )
        }
        Type::Date => each!(Date32Type, extreme(rng) as i32),
        Type::Time(TimeUnit::Micro) => {
            each!(Time64MicrosecondType, rng.random_range(0..86_400_000_000))
        }
        Type::Time(TimeUnit::Nano) => each!(
            Time64NanosecondType,
            rng.random_range(0..86_400_000_000_000)
        ),
        Type::Timestamp {
            unit: TimeUnit::Micro,
            ..
        } => each!(TimestampMicrosecondType, extreme(rng)),
        Type::Timestamp {
            unit: TimeUnit::Nano,
            ..
        } => each!(TimestampNanosecondType, extreme(rng)),
        Type::Interval => {
            each!(
                IntervalMonthDayNanoType,
                IntervalMonthDayNano::new(rng.random(), rng.random(), extreme(rng))
            )
        }
        Type::Text => {
            let text = |_| {
                let len = rng.random_range(0..40);
                (0..len)
                    .map(|_| ['a', 'Z', ' ', '\0', 'é', '中', '🦀'].choose(rng).unwrap())
                    .collect::<String>()
            };
            let (offsets, data, _) =
                StringArray::from_iter_values((0..rows).map(text)).into_parts();
            Arc::new(StringArray::new(offsets, data, nulls))
        }
        Type::Binary => {
            let (len, offsets) = runs(rng, 80);
            Arc::new(BinaryArray::new(
                offsets,
                (0..len).map(|_| rng.random::<u8>()).collect(),
                nulls,
            ))
        }
        Type::List(item) => {
            let ((len, offsets), DataType::List(field)) = (runs(rng, 3), arrow) else {
                unreachable!()
            };
            Arc::new(ListArray::new(field, offsets, array(rng, item, len), nulls))
        }
        Type::Map(key, value) => {
            let DataType::Map(field, _) = arrow else {
                unreachable!()
            };
            let DataType::Struct(pair) = field.data_type().clone() else {
                unreachable!()
            };
            // Keys must be distinct, which random ones of a small type would not be.
            let (len, offsets) = runs(
                rng,
                if matches!(**key, Type::Interval) {
                    3
                } else {
                    1
                },
            );
            let columns = vec![values(rng, key, len, None), array(rng, value, len)];
            Arc::new(MapArray::new(
                field,
                offsets,
                StructArray::new(pair, columns, None),
                nulls,
                false,
            ))
        }
        Type::Struct(members) => {
            let DataType::Struct(fields) = arrow else {
                unreachable!()
            };
            let columns = members
                .iter()
                .map(|(_, member)| array(rng, member, rows))
                .collect();
            Arc::new(StructArray::new(fields, columns, nulls))
        }
        Type::Variable(_) => unreachable!(),
    }
}

fn extreme(rng: &mut StdRng) -> i64 {
    [i64::MIN, i64::MAX, -1, 0]
        .get(rng.random_range(0..12))
        .copied()
        .unwrap_or_else(|| rng.random())
}

/// The same values, sliced out of longer arrays and in other encodings, at every level.
pub fn disguise(rng: &mut StdRng, plain: &ArrayRef) -> ArrayRef {
    let rows = plain.len();
    let before = rng.random_range(0..=rows.min(9));
    let padded = concat(&[
        &plain.slice(rows - before, before),
        plain,
        &plain.slice(0, before),
    ])
    .unwrap();
    let encoded: ArrayRef = match rng.random_range(0..6) {
        0 => {
            let mut order: Vec<i32> = (0..padded.len() as i32).collect();
            order.shuffle(rng);
            let mut keys = vec![0; order.len()];
            (0..)
                .zip(&order)
                .for_each(|(key, &row)| keys[row as usize] = key);
            let values = take(&padded, &Int32Array::from(order), None).unwrap();
            Arc::new(DictionaryArray::new(
                Int32Array::from(keys),
                relaid(rng, &values),
            ))
        }
        1 if rows > 0 => {
            let ends = Int32Array::from_iter_values(1..=padded.len() as i32);
            Arc::new(RunArray::try_new(&ends, &relaid(rng, &padded)).unwrap())
        }
        _ => relaid(rng, &padded),
    };
    encoded.slice(before, rows)
}

fn relaid(rng: &mut StdRng, plain: &ArrayRef) -> ArrayRef {
    use DataType as A;
    let field_of = |like: &Field, array: &ArrayRef| {
        Arc::new(like.clone().with_data_type(array.data_type().clone()))
    };
    let members = |rng: &mut StdRng, plain: &StructArray| {
        let columns: Vec<_> = plain
            .columns()
            .iter()
            .map(|column| disguise(rng, column))
            .collect();
        let fields: Fields = plain
            .fields()
            .iter()
            .zip(&columns)
            .map(|(like, new)| field_of(like, new))
            .collect();
        StructArray::new(fields, columns, plain.nulls().cloned())
    };
    match plain.data_type() {
        A::Utf8 => cast(
            plain,
            [A::Utf8, A::LargeUtf8, A::Utf8View].choose(rng).unwrap(),
        )
        .unwrap(),
        A::Binary => cast(
            plain,
            [A::Binary, A::LargeBinary, A::BinaryView]
                .choose(rng)
                .unwrap(),
        )
        .unwrap(),
        A::List(_) => {
            let (field, offsets, items, nulls) = plain.as_list::<i32>().clone().into_parts();
            let items = disguise(rng, &items);
            let field = field_of(&field, &items);
            let large = OffsetBuffer::from_lengths(offsets.lengths());
            match rng.random_range(0..3) {
                0 if offsets[0] == 0 => Arc::new(LargeListArray::new(field, large, items, nulls)),
                1 => Arc::new(ListViewArray::from(ListArray::new(
                    field, offsets, items, nulls,
                ))),
                _ => Arc::new(ListArray::new(field, offsets, items, nulls)),
            }
        }
        A::Map(..) => {
            let (field, offsets, entries, nulls, _) = plain.as_map().clone().into_parts();
            let entries = members(rng, &entries);
            let field = Arc::new((*field).clone().with_data_type(entries.data_type().clone()));
            Arc::new(MapArray::new(field, offsets, entries, nulls, false))
        }
        A::Struct(_) => Arc::new(members(rng, plain.as_struct())),
        _ => plain.clone(),
    }
}
