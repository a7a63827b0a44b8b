//! Aggregates that gather a group's values.

use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use wasm_udf::{Entries, Value, ValueRef, Var, udf};

use crate::top::Top;

/// The type of a map's values, as against its keys'.
type Second<T> = Var<1, T>;

/// Finds a [`Value`] without making one.
#[derive(Hash)]
struct Borrowed<'a>(ValueRef<'a>);

impl Equivalent<Value> for Borrowed<'_> {
    fn equivalent(&self, value: &Value) -> bool {
        self.0 == *value
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CollectList(Vec<Value>);

/// _FUNC_(value) gathers the values into a list, in the order that they come.
///
/// As with Hive's collect_list, NULLs are left out, and no rows give an empty list.
#[udf(
    aggregate,
    name = "collect",
    alias = "brickhouse.udf.collect.CollectUDAF"
)]
impl CollectList {
    fn update(&mut self, value: Value) {
        self.0.push(value);
    }

    fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else {
            self.0.extend(other.0);
        }
    }

    fn finish(&self) -> &[Value] {
        &self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CollectMap(IndexMap<Value, Value, RandomState>);

/// _FUNC_(key, value) gathers the pairs into a map.
///
/// A NULL value is kept. Of a key's values, the last to come wins.
#[udf(aggregate, name = "collect")]
impl CollectMap {
    fn update(&mut self, key: Value, value: Option<Second<Value>>) {
        self.0.insert(key, value.unwrap_or_default().0);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn finish(&self) -> Entries<&Value, Second<&Value>> {
        self.0
            .iter()
            .map(|(key, value)| (key, Var(value)))
            .collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CollectDistinct(IndexSet<Value, RandomState>);

/// _FUNC_(value) gathers the distinct values into a list, in the order that they first come.
#[udf(aggregate, alias = "brickhouse.udf.collect.CollectDistinctUDAF")]
impl CollectDistinct {
    fn update(&mut self, value: ValueRef) {
        if !self.0.contains(&Borrowed(value)) {
            self.0.insert(value.into());
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn finish(&self) -> Vec<&Value> {
        self.0.iter().collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CollectMax(Top);

/// How many keys to keep.
struct Count(usize);

/// _FUNC_(key, value[, n]) makes a map of the n keys with the greatest values, greatest first.
///
/// A key counts once, with its greatest value. Among equal values, smaller keys come first.
#[udf(aggregate, alias = "brickhouse.udf.collect.CollectMaxUDAF")]
impl CollectMax {
    fn initialize(#[udf(default = 20)] n: i32) -> Result<Count, String> {
        n.try_into()
            .map(Count)
            .map_err(|_| format!("n is {n}; it must be 0 or more"))
    }

    fn update(&mut self, key: ValueRef, value: Second<ValueRef>, n: &Count) {
        self.0.add(key, value.0, n.0);
    }

    fn merge(&mut self, other: Self, n: &Count) {
        self.0.merge(other.0, n.0);
    }

    fn finish(&self, n: &Count) -> Entries<&Value, Second<&Value>> {
        self.0
            .best(n.0)
            .into_iter()
            .map(|(key, value)| (key, Var(value)))
            .collect()
    }
}
