//! Seeded fuzzing of the checks on what guests return. `WASM_UDF_FUZZ_CASES` sets how many cases run.

mod manifests;
mod outputs;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{TimeUnit, Type};

/// Runs `case` once for each seed. It says whether its input was accepted, and both answers must be common.
fn fuzz(case: impl Fn(&mut SmallRng) -> bool) {
    let cases: u64 =
        std::env::var("WASM_UDF_FUZZ_CASES").map_or(20_000, |cases| cases.parse().unwrap());
    let accepts = |&seed: &u64| {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            case(&mut SmallRng::seed_from_u64(seed))
        }));
        outcome.unwrap_or_else(|_| panic!("seed {seed} failed"))
    };
    let accepted = (0..cases).filter(accepts).count() as u64;
    println!("{accepted} of {cases} accepted");
    assert!((cases / 10..cases * 9 / 10).contains(&accepted));
}

fn pick<T: Clone>(random: &mut SmallRng, choices: &[T]) -> T {
    choices.choose(random).unwrap().clone()
}

fn any_type(random: &mut SmallRng, depth: usize) -> Type {
    use Type::*;
    let child = |random: &mut SmallRng| Box::new(any_type(random, depth - 1));
    let unit = pick(random, &[TimeUnit::Micro, TimeUnit::Nano]);
    match random.random_range(if depth == 0 { 3..8 } else { 0..8 }) {
        0 => List(child(random)),
        1 => Map(child(random), child(random)),
        2 => Struct(
            (0..random.random_range(1..4))
                .map(|n| (format!("m{n}"), *child(random)))
                .collect(),
        ),
        3 | 4 => Text,
        5 => pick(
            random,
            &[
                Binary,
                Boolean,
                Decimal {
                    precision: 3,
                    scale: 1,
                },
                Interval,
                Time(unit),
            ],
        ),
        6 => pick(
            random,
            &[Date, Timestamp { unit, zoned: true }, Float32, Float64],
        ),
        _ => pick(
            random,
            &[Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64],
        ),
    }
}

/// Changes a list as a careless or cunning guest might.
fn damage<T: Clone>(random: &mut SmallRng, list: &mut Vec<T>, value: T) {
    let (at, other) = (
        random.random_range(0..=list.len()),
        random.random_range(0..=list.len()),
    );
    match random.random_range(0..6) {
        0 => list.insert(at, value),
        1 => list.truncate(at),
        2 if at.max(other) < list.len() => list.swap(at, other),
        3 if at < list.len() => drop(list.remove(at)),
        _ if at < list.len() => list[at] = value,
        _ => list.push(value),
    }
}
