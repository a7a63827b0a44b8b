//! Aggregate functions.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wasm_udf::{Result, SideFile, Value, udf};

use crate::faults::cf_fail;

#[derive(Default, Serialize, Deserialize)]
pub struct Mean {
    sum: f64,
    count: u64,
}

/// _FUNC_(value) gives the mean, or NULL for no values.
#[udf(aggregate, name = "cf_mean")]
impl Mean {
    fn update(&mut self, value: f64) {
        self.sum += value;
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn finish(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Count(i64);

/// _FUNC_(value) counts rows, those with NULL too. It gives 0 for none.
#[udf(aggregate, name = "cf_count")]
impl Count {
    fn update(&mut self, _value: Option<i64>) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct CountAbove(Count);

/// _FUNC_(value, threshold) counts the values above a constant. It gives 0 for none.
#[udf(aggregate, name = "cf_count_above")]
impl CountAbove {
    fn initialize(threshold: f64) -> f64 {
        threshold
    }

    fn update(&mut self, threshold: &f64, value: f64) {
        self.0.0 += i64::from(value > *threshold);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn finish(&self) -> i64 {
        self.0.finish()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct CountListed(Count);

/// _FUNC_(text, file) counts the values that are lines of a side file.
#[udf(aggregate, name = "cf_count_listed")]
impl CountListed {
    fn initialize(file: SideFile) -> Result<BTreeSet<String>> {
        Ok(file.into_text()?.lines().map(String::from).collect())
    }

    fn update(&mut self, lines: &BTreeSet<String>, text: &str) {
        self.0.0 += i64::from(lines.contains(text));
    }

    fn merge(&mut self, other: &Self) {
        self.0.0 += other.0.0;
    }

    fn finish(&self) -> i64 {
        self.0.finish()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Join(Vec<String>);

pub struct Separator(String);

/// _FUNC_(text, separator) joins the values in order. It gives empty text for none.
#[udf(aggregate, name = "cf_join")]
impl Join {
    fn initialize(#[udf(default = ",")] separator: String) -> Separator {
        Separator(separator)
    }

    fn update(&mut self, text: String) {
        self.0.push(text);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn finish(&self, separator: &Separator) -> String {
        self.0.join(&separator.0)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Collect(Vec<Value>);

/// _FUNC_(value) lists the values that are not NULL, in order. It gives an empty list for none.
#[udf(aggregate, name = "cf_collect")]
impl Collect {
    fn update(&mut self, value: Value) {
        self.0.push(value);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn finish(&self) -> &[Value] {
        &self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct CheckedSum(i64);

/// _FUNC_(value) adds values. `update` fails on a negative one, and `finish` on a sum of 13.
#[udf(aggregate, name = "cf_checked_sum")]
impl CheckedSum {
    fn update(&mut self, value: i64) -> Result<()> {
        self.merge(Self(cf_fail(value)?))
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0 = self.0.checked_add(other.0).ok_or("the sum overflows")?;
        Ok(())
    }

    fn finish(&self) -> Result<i64> {
        if self.0 == 13 {
            Err("13 is unlucky".into())
        } else {
            Ok(self.0)
        }
    }
}
