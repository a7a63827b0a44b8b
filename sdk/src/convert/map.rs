//! Maps, borrowed and owned.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::iter::Zip;

use serde::{Deserialize, Serialize};

use super::list::check_items;
use super::{Checked, Element, FromSql, List, ListIter, SqlType, ToSql, not_null};
use super::{read_through, sql_type, write_with};
use crate::Type;
use crate::array::{Array, Offsets};
use crate::builder::MapBuilder;

/// A SQL map, read in place with no allocation. Its entries keep the engine's order.
///
/// Make the value an `Option` to accept NULL values; otherwise a map that holds one is an error.
///
/// ```
/// use wasm_udf::{Entries, Map, testing, udf};
///
/// #[udf]
/// fn best<'a>(scores: Map<&'a str, i32>) -> Option<&'a str> {
///     scores.iter().max_by_key(|&(_, score)| score).map(|(name, _)| name)
/// }
///
/// assert_eq!(best(testing::argument(Entries(vec![("a", 1), ("b", 2)]))), Some("b"));
/// ```
pub struct Map<'a, K: Element, V: Element> {
    keys: List<'a, K>,
    values: List<'a, V>,
}

impl<'a, K: Element, V: Element> Map<'a, K, V> {
    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The keys in order.
    #[inline]
    pub fn keys(&self) -> List<'a, K> {
        self.keys
    }

    /// The values in order.
    #[inline]
    pub fn values(&self) -> List<'a, V> {
        self.values
    }

    /// The value of the first entry with this key, found by looking at each in turn.
    #[inline]
    pub fn get<Q>(&self, key: Q) -> Option<V>
    where
        K: PartialEq<Q>,
    {
        self.values
            .get(self.keys.iter().position(|candidate| candidate == key)?)
    }

    /// The entries in order.
    #[inline]
    pub fn iter(&self) -> Zip<ListIter<'a, K>, ListIter<'a, V>> {
        self.keys.iter().zip(self.values)
    }
}

impl<'a, K: Element, V: Element> Clone for Map<'a, K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, K: Element, V: Element> Copy for Map<'a, K, V> {}

impl<'a, K: Element + fmt::Debug, V: Element + fmt::Debug> fmt::Debug for Map<'a, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(*self).finish()
    }
}

impl<'a, K: Element, V: Element> IntoIterator for Map<'a, K, V> {
    type Item = (K, V);
    type IntoIter = Zip<ListIter<'a, K>, ListIter<'a, V>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[diagnostic::do_not_recommend]
impl<'a: 'b, 'b, K: FromSql<'a> + Element, V: FromSql<'a> + Element> FromSql<'a> for Map<'b, K, V> {
    const PARTIAL: bool = true;
    type Reader = (Offsets<'a>, K::Items, V::Items);

    #[inline]
    fn reader(array: Array<'a>) -> Self::Reader {
        let (keys, values) = array.keys_and_values();
        // SAFETY: as for a list.
        unsafe { (array.offsets(), K::items(keys), V::items(values)) }
    }

    #[inline]
    unsafe fn read((offsets, keys, values): &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller vouches for the row and its entries, and the contract for the offsets.
        unsafe {
            let entries = offsets.range_unchecked(row);
            Map {
                keys: List::new(*keys, entries.clone()),
                values: List::new(*values, entries),
            }
        }
    }

    fn holds_all(array: Array<'a>) -> bool {
        let (keys, values) = array.keys_and_values();
        array.validity().is_none() && K::holds_all(keys) && V::holds_all(values)
    }

    fn check(array: Array<'a>, row: usize) -> Checked {
        not_null(array, row)?;
        let (keys, values) = array.keys_and_values();
        check_items::<K>(keys, array.offsets().range(row))?;
        check_items::<V>(values, array.offsets().range(row))
    }
}

/// A SQL map as a list of entries, for results whose order matters. The keys must be distinct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entries<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> FromIterator<(K, V)> for Entries<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(Vec::from_iter(entries))
    }
}

fn map_of<K: SqlType, V: SqlType>() -> Type {
    Type::Map(Box::new(K::sql_type()), Box::new(V::sql_type()))
}

sql_type!(['a, K: Element, V: Element] for Map<'a, K, V> => map_of::<K, V>());
write_with!(
    ['a, K: Element + ToSql, V: Element + ToSql] for Map<'a, K, V>:
    MapBuilder<K::Builder, V::Builder> => |map, out| out.push_map(map.iter())?
);

macro_rules! owned_maps {
    ($([$($generics:tt)*] $map:ty => |$value:ident| $entries:expr),*) => {$(
        sql_type!([K: SqlType, V: SqlType, $($generics)*] for $map => map_of::<K, V>());
        write_with!(
            [K: ToSql, V: ToSql, $($generics)*] for $map:
            MapBuilder<K::Builder, V::Builder> => |$value, out| out.push_map($entries)?
        );
    )*};
}

owned_maps!(
    [] Entries<K, V> => |map| map.0.iter().map(|(key, value)| (key, value)),
    [] BTreeMap<K, V> => |map| map,
    [S] HashMap<K, V, S> => |map| map
);

read_through!(['a, K: FromSql<'a> + Element, V: FromSql<'a> + Element] Entries<K, V>: Map<'a, K, V> => Entries::from_iter);
read_through!(
    ['a, K: FromSql<'a> + Element + Ord, V: FromSql<'a> + Element] BTreeMap<K, V>: Map<'a, K, V> => BTreeMap::from_iter
);
read_through!(
    ['a, K: FromSql<'a> + Element + Eq + Hash, V: FromSql<'a> + Element, S: BuildHasher + Default] HashMap<K, V, S>:
    Map<'a, K, V> => HashMap::from_iter
);
