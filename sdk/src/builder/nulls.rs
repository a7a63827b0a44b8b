use std::mem;

use crate::array::bit;
use crate::node::{Node, Values};

/// A validity bitmap that costs nothing until a NULL appears. Rows past its end are valid.
#[derive(Default)]
pub(super) struct Nulls(Vec<u8>);

impl Nulls {
    #[inline(always)]
    pub fn set(&mut self, row: usize) {
        if row / 8 >= self.0.len() {
            self.0 = resized(mem::take(&mut self.0), (row / 8 + 1).next_power_of_two());
        }
        self.0[row / 8] &= !(1 << (row % 8));
    }

    pub fn contains(&self, row: usize) -> bool {
        row / 8 < self.0.len() && !bit(&self.0, row)
    }

    #[inline(always)]
    pub fn truncate(&mut self, rows: usize) {
        if let Some(last) = self.0.get_mut(rows / 8) {
            *last |= u8::MAX << (rows % 8);
            self.0.truncate(rows / 8 + 1);
        }
    }

    #[inline]
    pub fn into_node(self, rows: usize, values: Values) -> Node {
        let validity = (!self.0.is_empty()).then(|| resized(self.0, rows.div_ceil(8)));
        Node {
            length: rows as u32,
            validity,
            values,
        }
    }
}

#[inline(never)]
fn resized(mut bits: Vec<u8>, len: usize) -> Vec<u8> {
    bits.resize(len, u8::MAX);
    bits
}
