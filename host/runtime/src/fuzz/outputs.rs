use arrow_array::{Array, BinaryArray, StringArray};
use rand::RngExt;
use rand::rngs::SmallRng;

use super::{any_type, damage, fuzz, pick};
use crate::columns::{Decoder, Encoded, Origin};
use crate::contract::wire::{BytesResult, NodeResult, SlicesResult, ValuesResult as V};
use crate::types::UTC;
use crate::{TextLayout, Type};

const MAX_ROWS: usize = 12;
const WORDS: [&str; 5] = [
    "",
    "a",
    "é",
    "日本語のテキスト",
    "a longer value than twelve bytes",
];
const SOURCE_ROW: &str = "aé😀 and more than twelve bytes";

#[test]
fn accepted_output_passes_full_validation() {
    let texts = StringArray::from(vec![SOURCE_ROW; MAX_ROWS]);
    let literal = BinaryArray::from(vec![&[0xff_u8; 40][..]]);
    let mut input = Encoded::default();
    input.push(&texts, 0..MAX_ROWS);
    input.push(&literal, 0..1);
    let origin = Origin {
        input: &input,
        parents: None,
        max_bytes: u64::MAX,
    };

    fuzz(|random| {
        let data_type = any_type(random, 3);
        let arrow_type = data_type.to_arrow_in(
            pick(random, &[TextLayout::Offsets, TextLayout::Views]),
            &UTC,
        );
        let (rows, mut nodes) = (random.random_range(1..=MAX_ROWS), Vec::new());
        push_sound(random, &data_type, rows, true, &mut nodes);
        if matches!(data_type, Type::Text | Type::Binary) && random.random() {
            let bounds = (0..rows)
                .flat_map(|_| pick(random, &[[0, 0], [1, 2], [0, 7], [3, 20]]))
                .collect();
            nodes[0].values = V::Slices(SlicesResult {
                argument: 0,
                bounds,
            });
        }
        let faults = random.random_range(0..4);
        (0..faults).for_each(|_| spoil(random, &mut nodes));

        match Decoder::column(nodes, &arrow_type, (1, rows), Some(origin)) {
            Ok(array) => {
                array.to_data().validate_full().unwrap();
                assert_eq!(array.data_type(), &arrow_type);
                assert!((1..=rows).contains(&array.len()));
                true
            }
            Err(error) => {
                assert!(faults > 0, "sound output was refused: {error}");
                false
            }
        }
    });
}

fn push_sound(
    random: &mut SmallRng,
    data_type: &Type,
    rows: usize,
    may_be_null: bool,
    nodes: &mut Vec<NodeResult>,
) {
    let bits = |random: &mut SmallRng| (0..rows.div_ceil(8)).map(|_| random.random()).collect();
    let offsets = |lengths: &[usize]| {
        (0..=rows)
            .map(|row| lengths[..row].iter().sum::<usize>() as u32)
            .collect()
    };
    let mut child_rows = rows;
    let values = match data_type {
        Type::Boolean => V::Boolean(bits(random)),
        Type::Int8 => V::Int8(vec![-1; rows]),
        Type::Int16 => V::Int16(vec![-1; rows]),
        Type::Int32 | Type::Date => V::Int32(vec![-1; rows]),
        Type::Int64 | Type::Time(_) | Type::Timestamp { .. } => V::Int64(vec![1; rows]),
        Type::UInt8 => V::Uint8(vec![1; rows]),
        Type::UInt16 => V::Uint16(vec![1; rows]),
        Type::UInt32 => V::Uint32(vec![1; rows]),
        Type::UInt64 => V::Uint64(vec![1; rows]),
        Type::Float32 => V::Float32(vec![f32::NAN; rows]),
        Type::Float64 => V::Float64(vec![f64::NAN; rows]),
        Type::Decimal { .. } | Type::Interval => V::Wide([999, 0].repeat(rows)),
        Type::Text | Type::Binary => {
            let words: Vec<_> = (0..rows).map(|_| pick(random, &WORDS)).collect();
            let lengths: Vec<_> = words.iter().map(|word| word.len()).collect();
            V::Bytes(BytesResult {
                offsets: offsets(&lengths),
                data: words.concat().into_bytes(),
            })
        }
        Type::List(_) | Type::Map(..) => {
            let lengths: Vec<_> = (0..rows).map(|_| random.random_range(0..3)).collect();
            child_rows = lengths.iter().sum();
            V::Offsets(offsets(&lengths))
        }
        Type::Struct(_) | Type::Variable(_) => V::Children,
    };
    let validity = (may_be_null && random.random()).then(|| bits(random));
    nodes.push(NodeResult {
        length: rows as u32,
        validity,
        values,
    });
    for (index, child) in data_type.children().enumerate() {
        let is_key = index == 0 && matches!(data_type, Type::Map(..));
        push_sound(random, child, child_rows, !is_key, nodes);
    }
}

fn spoil(random: &mut SmallRng, nodes: &mut Vec<NodeResult>) {
    let number = if random.random_ratio(1, 8) {
        pick(random, &[u32::MAX, 1 << 31, (1 << 31) - 1])
    } else {
        random.random_range(0..40)
    };
    let byte = random.random();
    let mut strangers = Vec::new();
    let stranger_type = any_type(random, 1);
    push_sound(
        random,
        &stranger_type,
        number as usize % MAX_ROWS,
        true,
        &mut strangers,
    );
    let stranger = strangers.swap_remove(0);

    let at = random.random_range(0..=nodes.len());
    let Some(node) = nodes.get_mut(at) else {
        return damage(random, nodes, stranger);
    };
    match (random.random_range(0..10), &mut node.values) {
        (0, _) => node.length = number,
        (1, _) => damage(random, node.validity.get_or_insert_default(), byte),
        (2, values) => *values = stranger.values,
        (3, V::Slices(slices)) => slices.argument = number % 3,
        (_, V::Slices(SlicesResult { bounds: list, .. }) | V::Offsets(list) | V::Uint32(list)) => {
            damage(random, list, number)
        }
        (3..7, V::Bytes(bytes)) => damage(random, &mut bytes.offsets, number),
        (_, V::Bytes(BytesResult { data: list, .. }) | V::Boolean(list) | V::Uint8(list)) => {
            damage(random, list, byte)
        }
        (_, V::Wide(words)) => damage(random, words, u64::from(number) << 9),
        (_, V::Int64(values)) => damage(random, values, -i64::from(number)),
        (_, values) => {
            *values = V::Slices(SlicesResult {
                argument: 0,
                bounds: vec![0; 2 * (node.length as usize).min(MAX_ROWS)],
            })
        }
    }
}
