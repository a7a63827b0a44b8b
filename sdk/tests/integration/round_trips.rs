//! Seeded property tests: any values, in any layout and batch size, come back as they went in.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_select::filter::filter;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wasm_udf_host::{Argument, Query, Type};

use crate::random_arrays::{array, data_type, disguise, simple_types};
use crate::support::{CONFORMANCE, call};

fn assert_identity(function: &str, data_type: &Type, rng: &mut StdRng, seed: u64) {
    let rows = rng.random_range(1..100);
    let plain = array(rng, data_type, rows);
    let given = disguise(rng, &plain);
    let context = format!("seed {seed}, {function}({})", given.data_type());
    let function = CONFORMANCE.function(function).unwrap();
    let known = [Argument::Column(given.data_type().clone())];
    let identity = function.bind_scalar(&known, &Query::new()).expect(&context);

    let mut start = 0;
    while start < rows {
        let len = rng.random_range(1..=rows - start);
        let result = identity
            .evaluate(&[given.slice(start, len)], len)
            .expect(&context);
        result.to_data().validate_full().expect(&context);
        assert_eq!(&result, &plain.slice(start, len), "{context}");
        start += len;
    }
}

#[test]
fn a_generic_identity_returns_any_values() {
    for seed in 0..400 {
        let rng = &mut StdRng::seed_from_u64(seed);
        assert_identity("cf_identity", &data_type(rng, 3), rng, seed);
    }
}

#[test]
fn each_typed_identity_returns_any_values() {
    let mut types_seen = Vec::new();
    let identities = CONFORMANCE
        .functions()
        .iter()
        .flat_map(|function| function.overloads());
    for signature in
        identities.filter(|signature| signature.summary.contains("returns its argument"))
    {
        let data_type = &signature.parameters[0].data_type;
        for seed in (0..12).filter(|_| !data_type.is_generic()) {
            assert_identity(
                &signature.name,
                data_type,
                &mut StdRng::seed_from_u64(seed),
                seed,
            );
        }
        types_seen.push(data_type.clone());
    }
    for simple in simple_types() {
        assert!(types_seen.contains(&simple), "no identity takes {simple}");
    }
}

#[test]
fn any_values_survive_in_a_saved_state() {
    for seed in 0..150 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let data_type = data_type(rng, 3);
        let plain = array(rng, &data_type, 20);
        let collected = call(&CONFORMANCE, "cf_collect", [plain.clone()])
            .merged()
            .unwrap();
        let not_null = (0..plain.len())
            .map(|row| Some(plain.is_valid(row)))
            .collect();
        let expected: ArrayRef = filter(&plain, &not_null).unwrap();
        assert_eq!(
            &collected.as_list::<i32>().value(0),
            &expected,
            "seed {seed}, {data_type}"
        );
    }
}
