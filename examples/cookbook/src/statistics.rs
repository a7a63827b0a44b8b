//! Aggregates, without and with a constant.

use serde::{Deserialize, Serialize};
use wasm_udf::{Result, udf};

#[derive(Default, Serialize, Deserialize)]
pub struct Average {
    sum: f64,
    count: u64,
}

/// _FUNC_(value) gives the mean, or NULL if there are no values.
#[udf(aggregate)]
impl Average {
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
pub struct Percentile(Vec<f64>);

pub struct Fraction(f64);

/// _FUNC_(value, fraction) gives the exact percentile, interpolating between the nearest values.
///
/// The fraction is a constant from 0 to 1: _FUNC_(x, 0.5) is the median.
#[udf(aggregate)]
impl Percentile {
    fn initialize(fraction: f64) -> Result<Fraction> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err("the fraction must be from 0 to 1".into());
        }
        Ok(Fraction(fraction))
    }

    fn update(&mut self, value: f64) {
        self.0.push(value);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn finish(&self, fraction: &Fraction) -> Option<f64> {
        let position = fraction.0 * self.0.len().checked_sub(1)? as f64;
        let mut values = self.0.clone();
        let (_, &mut below, rest) =
            values.select_nth_unstable_by(position as usize, f64::total_cmp);
        match rest.iter().copied().min_by(f64::total_cmp) {
            Some(above) if position.fract() > 0.0 && above != below => {
                Some(below + (above - below) * position.fract())
            }
            _ => Some(below),
        }
    }
}

#[test]
fn percentile_interpolates() {
    let state = Percentile(vec![40.0, 10.0, 30.0, 20.0]);
    let at = |fraction| state.finish(&Fraction(fraction));
    assert_eq!([0.0, 0.5, 1.0].map(at), [10.0, 25.0, 40.0].map(Some));
}
