//! A map from text to text in two allocations, so that a large file costs little more than its size.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::hash_table::{Entry, HashTable};

const NULL: usize = usize::MAX;

pub(crate) struct Table {
    /// Each key, followed by its value.
    text: String,
    places: HashTable<Place>,
    hasher: RandomState,
}

struct Place {
    /// Kept, so that growing the table does not read every key again.
    hash: u32,
    key: usize,
    value: usize,
    /// `NULL` if the value is.
    end: usize,
}

impl Place {
    fn has_key(&self, text: &str, key: &str) -> bool {
        text.as_bytes()[self.key..self.value] == *key.as_bytes()
    }

    fn value<'a>(&self, text: &'a str) -> Option<&'a str> {
        (self.end != NULL).then(|| &text[self.value..self.end])
    }
}

/// The table takes a bucket from the low bits of a hash and a tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Table {
    /// Room for `size` bytes of keys and values.
    pub(crate) fn with_capacity(size: usize) -> Self {
        let text = String::with_capacity(size);
        Self {
            text,
            places: HashTable::new(),
            hasher: RandomState::default(),
        }
    }

    /// Adds an entry, and says whether it agrees with any earlier one for the key.
    pub(crate) fn insert(&mut self, key: &str, value: Option<&str>) -> bool {
        let Self {
            text,
            places,
            hasher,
        } = self;
        let hash = hasher.hash_one(key) as u32;
        match places.entry(
            widen(hash),
            |place| place.has_key(text, key),
            |place| widen(place.hash),
        ) {
            Entry::Occupied(earlier) => earlier.get().value(text) == value,
            Entry::Vacant(free) => {
                let start = text.len();
                text.extend([key, value.unwrap_or_default()]);
                let end = value.map_or(NULL, |_| text.len());
                free.insert(Place {
                    hash,
                    key: start,
                    value: start + key.len(),
                    end,
                });
                true
            }
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        let hash = widen(self.hasher.hash_one(key) as u32);
        let place = self
            .places
            .find(hash, |place| place.has_key(&self.text, key))?;
        place.value(&self.text)
    }
}
