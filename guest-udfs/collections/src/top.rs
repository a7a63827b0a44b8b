//! The keys with the greatest values, in memory that does not grow with the rows.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use wasm_udf::{Value, ValueRef};

type Entry = (Value, Value);

/// Candidates pile up and are thinned now and then, which costs less than keeping them in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Top {
    /// Keys and values. A key may repeat.
    candidates: Vec<Entry>,
    /// The last thinning left the best `n` at the front, in order.
    is_full: bool,
}

/// Lower is better. Keys break ties, so that the order of rows never matters.
fn rank<V>(key: V, value: V) -> (Reverse<V>, V) {
    (Reverse(value), key)
}

/// Keeps the best `n`, best first, with each key's greatest value only.
fn thin<T>(entries: &mut Vec<T>, n: usize, entry: impl Fn(&T) -> &Entry) {
    entries.sort_unstable_by(|a, b| entry(b).cmp(entry(a)));
    entries.dedup_by(|a, b| entry(a).0 == entry(b).0);
    entries.sort_unstable_by(|a, b| {
        let (a, b) = (entry(a), entry(b));
        rank(&a.0, &a.1).cmp(&rank(&b.0, &b.1))
    });
    entries.truncate(n);
}

impl Top {
    #[inline]
    pub(crate) fn add(&mut self, key: ValueRef, value: ValueRef, n: usize) {
        let is_beaten = |last: &Entry| rank(last.0.as_ref(), last.1.as_ref()) <= rank(key, value);
        if n == 0 || self.is_full && is_beaten(&self.candidates[n - 1]) {
            return;
        }
        if self.candidates.len() == self.candidates.capacity() {
            self.make_room(n);
        }
        self.candidates.push((key.into(), value.into()));
    }

    fn make_room(&mut self, n: usize) {
        thin(&mut self.candidates, n, |entry| entry);
        self.is_full = self.candidates.len() == n;
        self.candidates.reserve_exact(self.candidates.len().max(2));
    }

    pub(crate) fn merge(&mut self, other: Self, n: usize) {
        for (key, value) in &other.candidates {
            self.add(key.as_ref(), value.as_ref(), n);
        }
    }

    pub(crate) fn best(&self, n: usize) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.candidates.iter().collect();
        thin(&mut entries, n, |entry| entry);
        entries
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn any_split_of_the_rows_gives_the_best_keys() {
        let mut random = fastrand::Rng::with_seed(5);
        for n in [0, 1, 2, 7, 50, 1000] {
            let mut parts: [Top; 3] = Default::default();
            let mut greatest = BTreeMap::new();
            for row in 0..2000 {
                let (key, value) = (random.i64(0..200), random.i64(0..20) + row / 50);
                parts[random.usize(..3)].add(ValueRef::Int(key), ValueRef::Int(value), n);
                greatest
                    .entry(key)
                    .and_modify(|most| *most = value.max(*most))
                    .or_insert(value);
            }
            let mut whole = Top::default();
            parts.into_iter().for_each(|part| whole.merge(part, n));

            let mut expected = Vec::from_iter(greatest);
            expected.sort_by_key(|&(key, value)| (-value, key));
            let expected: Vec<Entry> = expected
                .iter()
                .take(n)
                .map(|&(key, value)| (key.into(), value.into()))
                .collect();
            assert_eq!(whole.best(n), Vec::from_iter(&expected));
            assert!(whole.candidates.capacity() <= 2 * n.min(200) + 2);
        }
    }
}
