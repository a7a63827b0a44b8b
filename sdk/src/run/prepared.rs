//! Arguments that are costly to get ready, such as regular expressions.
//!
//! A constant takes the same path as a column, and is prepared when a row first needs it, so the
//! two give the same answers and the same errors.

use std::collections::BTreeMap;

use crate::Result;

const MOST_ENTRIES: usize = 1024;

/// The cache stops growing once the instance's memory has grown by this much since its first
/// entry, which is the only way to learn the size of what an author prepares.
const MOST_BYTES: usize = 64 << 20;

/// The prepared values of one parameter, with the failures, so that neither is made twice.
pub struct Prepared<T> {
    values: Vec<Result<T, String>>,
    index_of: BTreeMap<Box<[u8]>, usize>,
    capacity: usize,
    memory_at_first: usize,
    /// The last key's place in this batch, and its index. It spares a constant all comparing.
    last: Option<(*const [u8], usize)>,
}

impl<T> Default for Prepared<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            index_of: BTreeMap::new(),
            capacity: MOST_ENTRIES,
            memory_at_first: 0,
            last: None,
        }
    }
}

impl<T> Prepared<T> {
    #[inline]
    pub fn for_batch(&mut self) -> &mut Self {
        self.last = None;
        self
    }

    /// `key` must stay in place and unchanged for the rest of the batch.
    #[inline]
    pub fn get<K: AsRef<[u8]> + ?Sized>(
        &mut self,
        key: &K,
        prepare: impl FnOnce(&K) -> Result<T>,
    ) -> Result<&T> {
        let bytes = key.as_ref();
        let index = match self.last {
            Some((place, index)) if std::ptr::eq(place, bytes) => index,
            _ => self.find_or_add(bytes, || prepare(key)),
        };
        self.values[index]
            .as_ref()
            .map_err(|message| message.as_str().into())
    }

    #[inline(never)]
    fn find_or_add(&mut self, key: &[u8], prepare: impl FnOnce() -> Result<T>) -> usize {
        let index = self.index_of.get(key).copied().unwrap_or_else(|| {
            self.make_room();
            self.values
                .push(prepare().map_err(|error| error.to_string()));
            self.index_of.insert(key.into(), self.values.len() - 1);
            self.values.len() - 1
        });
        self.last = Some((key, index));
        index
    }

    fn make_room(&mut self) {
        if self.values.is_empty() {
            self.memory_at_first = memory_size();
        } else if memory_size() - self.memory_at_first > MOST_BYTES {
            self.capacity = self.capacity.min(self.values.len());
        }
        if self.values.len() >= self.capacity {
            self.values.clear();
            self.index_of.clear();
        }
    }
}

fn memory_size() -> usize {
    #[cfg(target_arch = "wasm32")]
    return std::arch::wasm32::memory_size::<0>().saturating_mul(1 << 16);
    #[cfg(not(target_arch = "wasm32"))]
    0
}
