use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::{ArrayRef, BooleanArray, StringArray, new_null_array};
use wasm_udf_host::arrow_schema::DataType;
use wasm_udf_host::{Aggregate, Plugin, Query};

use crate::support::*;

fn aggregate(plugin: &Plugin, name: &str, arguments: &[ArrayRef]) -> Aggregate {
    plugin
        .function(name)
        .unwrap()
        .bind_aggregate(&described(arguments), &Query::new())
        .unwrap()
}

/// The limit is so low that the groups must spread over several instances.
#[test]
fn groups_agree_with_a_model_across_instances() {
    const LIMIT: u64 = 32 << 20;
    let plugin = load(&limited(|limits| limits.memory = LIMIT), "conformance");
    let join = aggregate(&plugin, "cf_join", &[texts(&["", ""])]);
    let (mut groups, mut model) = (join.groups(), Vec::<Vec<String>>::new());
    let mut random = SmallRng::seed_from_u64(1);
    let mut most_memory = 0;
    for step in 0..60 {
        model.resize(model.len() + 300, Vec::new());
        let targets: Vec<_> = (0..1000)
            .map(|_| model.len() - 1 - random.random_range(0..model.len().min(3000)))
            .collect();
        let values: StringArray = (0..1000)
            .map(|row| {
                random
                    .random_ratio(9, 10)
                    .then(|| format!("{step}:{row:0>2000}"))
            })
            .collect();
        let filter: BooleanArray = (0..1000)
            .map(|_| {
                random
                    .random_ratio(9, 10)
                    .then(|| random.random_ratio(9, 10))
            })
            .collect();
        for ((value, keep), &group) in values.iter().zip(&filter).zip(&targets) {
            model[group].extend(value.filter(|_| keep == Some(true)).map(String::from));
        }
        groups
            .update(&[Arc::new(values)], &targets, Some(&filter))
            .unwrap();

        let [from, to]: [[usize; 4]; 2] =
            [(); 2].map(|()| [(); 4].map(|()| random.random_range(0..model.len())));
        let saved = groups.save(&from).unwrap();
        groups.merge(&saved, &to).unwrap();
        from.map(|group| model[group].clone())
            .into_iter()
            .zip(to)
            .for_each(|(rows, group)| model[group].extend(rows));

        let cleared = random.random_range(0..model.len());
        groups.clear(&[cleared]).unwrap();
        model[cleared].clear();
        most_memory = most_memory.max(groups.memory());
        if step % 20 == 19 {
            let all: Vec<_> = (0..model.len()).collect();
            let results = groups.finish(&all).unwrap();
            assert!(
                results
                    .as_string::<i32>()
                    .iter()
                    .flatten()
                    .eq(model.iter().map(|rows| rows.join(",")))
            );
            let count = [1000, 9000, model.len()][step / 20];
            groups.drop_first(count).unwrap();
            model.drain(..count);
        }
    }
    assert!(most_memory as u64 > LIMIT);
    assert!(groups.memory() as u64 <= LIMIT);
    assert_eq!(&groups.finish(&[0]).unwrap(), &texts(&[""]));
}

#[test]
fn single_states_share_instances_and_start_fresh() {
    let plugin = load(&runtime(), "conformance");
    let count = aggregate(&plugin, "cf_count", &[integers([0, 0])]);
    for _ in 0..3 {
        let mut states: Vec<_> = (0..500).map(|_| count.state()).collect();
        for (rows, state) in states.iter_mut().enumerate() {
            state.update(&[integers([0])], rows).unwrap();
        }
        let mut total = count.state();
        states
            .iter_mut()
            .for_each(|state| total.merge(&state.save().unwrap()).unwrap());
        total
            .merge(&new_null_array(&Aggregate::STATE_TYPE, 2))
            .unwrap();
        assert_eq!(&total.finish().unwrap(), &integers([499 * 500 / 2]));
        assert_eq!(&count.empty_result().unwrap(), &integers([0]));
    }
    let cores = std::thread::available_parallelism().unwrap().get();
    assert!(plugin.function("cf_count").unwrap().stats().instances <= cores as u64);
}

#[test]
fn a_failing_row_is_named_unless_it_is_filtered_out() {
    let arguments = [nullable(&[Some(1), None, Some(-1), Some(2)])];
    let sum = aggregate(&CONFORMANCE, "cf_checked_sum", &arguments);
    assert_refused("-1 is negative (row 3 of its batch: -1)", || {
        sum.groups().update(&arguments, &[0; 4], None)
    });
    let mut groups = sum.groups();
    groups
        .update(
            &arguments,
            &[0; 4],
            Some(&vec![true, true, false, true].into()),
        )
        .unwrap();
    assert_eq!(&groups.finish(&[0, 1]).unwrap(), &integers([3, 0]));
}

#[test]
fn a_null_constant_gives_null_for_every_group() {
    let arguments = [integers([1, 2]), new_null_array(&DataType::Float64, 1)];
    let mut groups = aggregate(&CONFORMANCE, "cf_count_above", &arguments).groups();
    groups.update(&arguments, &[0, 1], None).unwrap();
    let saved = groups.save(&[0, 1]).unwrap();
    groups.merge(&saved, &[1, 0]).unwrap();
    groups.drop_first(1).unwrap();
    assert_eq!(&groups.finish(&[0]).unwrap(), &nullable(&[None]));
}
