//! Lists, borrowed and owned.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;

use super::{Checked, FromSql, Item, Number, SqlType, ToSql, not_null};
use super::{read_through, sql_type, write_with};
use crate::Type;
use crate::array::{Array, Offsets};
use crate::builder::ListBuilder;

/// What a [`List`] or a [`Map`](crate::Map) can hold: any type that a function can take.
//
// It is `FromSql` without the lifetime. With that, `List<&str>` would not compile, since its two
// elided lifetimes differ. A list's own lifetime keeps the column alive in its place.
#[diagnostic::on_unimplemented(
    message = "a SQL list or map cannot hold `{Self}`",
    note = "use a number, `bool`, text, binary, a date or time, a list or a map; for a struct of your own, add `#[derive(wasm_udf::Struct)]`"
)]
pub trait Element: SqlType + Sized {
    #[doc(hidden)]
    type Items: Copy;

    /// # Safety
    /// Neither the result nor any item read from it outlives the array.
    #[doc(hidden)]
    unsafe fn items(array: Array<'_>) -> Self::Items;

    /// # Safety
    /// As for [`FromSql::read`].
    #[doc(hidden)]
    unsafe fn item(items: &Self::Items, row: usize) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: FromSql<'static>> Element for T {
    type Items = T::Reader;

    #[inline(always)]
    unsafe fn items(array: Array<'_>) -> Self::Items {
        // SAFETY: the caller's promise.
        T::reader(unsafe { std::mem::transmute::<Array<'_>, Array<'static>>(array) })
    }

    #[inline(always)]
    unsafe fn item(items: &Self::Items, row: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { T::read(items, row) }
    }
}

/// A SQL list, read in place with no allocation. In a `#[udf(columns)]` function, a whole column.
///
/// Make the item an `Option` to accept NULL items; otherwise a list that holds one is an error.
///
/// ```
/// use wasm_udf::{List, testing, udf};
///
/// #[udf]
/// fn longest<'a>(words: List<&'a str>) -> Option<&'a str> {
///     words.iter().max_by_key(|word| word.len())
/// }
///
/// assert_eq!(longest(testing::argument(["a", "three", "of"])), Some("three"));
/// ```
pub struct List<'a, T: Element> {
    items: T::Items,
    start: usize,
    end: usize,
    column: PhantomData<&'a ()>,
}

impl<'a, T: Element> List<'a, T> {
    /// # Safety
    /// Each of `rows` may be read, as [`FromSql::read`] requires, and the column outlives both `'a`
    /// and whatever a `T` borrows.
    #[inline(always)]
    pub(crate) unsafe fn new(items: T::Items, rows: Range<usize>) -> Self {
        Self {
            items,
            start: rows.start,
            end: rows.end,
            column: PhantomData,
        }
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, counted from 0.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: the row is one of those given to `new`.
        (index < self.len()).then(|| unsafe { T::item(&self.items, self.start + index) })
    }

    /// The items in order.
    #[inline]
    pub fn iter(&self) -> ListIter<'a, T> {
        ListIter(*self)
    }
}

impl<'a, T: Number> List<'a, T> {
    /// The numbers as a slice.
    #[inline]
    pub fn as_slice(&self) -> &'a [T] {
        // SAFETY: the rows given to `new` are within the array.
        unsafe { self.items.get_unchecked(self.start..self.end) }
    }
}

impl<'a> List<'a, &[u8]> {
    /// The bytes that hold all items, and one more offset than items: item `i` is
    /// `bytes[offsets[i]..offsets[i + 1]]`. The first offset need not be 0.
    #[inline]
    pub fn buffers(&self) -> (&'a [u8], &'a [u32]) {
        let (Offsets(offsets), data) = self.items;
        (
            &data[..offsets[self.end] as usize],
            &offsets[self.start..=self.end],
        )
    }
}

impl<'a> List<'a, &str> {
    /// The text that holds all items, and one more offset than items: item `i` is
    /// `text[offsets[i]..offsets[i + 1]]`. The first offset need not be 0.
    #[inline]
    pub fn buffers(&self) -> (&'a str, &'a [u32]) {
        let (bytes, offsets) = List::<&[u8]> {
            items: self.items,
            start: self.start,
            end: self.end,
            column: PhantomData,
        }
        .buffers();
        // SAFETY: these are whole values of a text column, each of which is UTF-8.
        (unsafe { str::from_utf8_unchecked(bytes) }, offsets)
    }
}

impl<'a, T: Element> Clone for List<'a, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Element> Copy for List<'a, T> {}

impl<'a, T: Element + fmt::Debug> fmt::Debug for List<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

impl<'a, T: Element> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        ListIter(self)
    }
}

/// The items of a [`List`].
pub struct ListIter<'a, T: Element>(List<'a, T>);

impl<'a, T: Element> Clone for ListIter<'a, T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'a, T: Element> Iterator for ListIter<'a, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let first = self.0.get(0)?;
        self.0.start += 1;
        Some(first)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.0.start += skipped.min(self.0.len());
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<'a, T: Element> DoubleEndedIterator for ListIter<'a, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let last = self.0.get(self.0.len().checked_sub(1)?)?;
        self.0.end -= 1;
        Some(last)
    }
}

impl<'a, T: Element> ExactSizeIterator for ListIter<'a, T> {}

impl<'a, T: Element> FusedIterator for ListIter<'a, T> {}

#[diagnostic::do_not_recommend]
impl<'a: 'b, 'b, T: FromSql<'a> + Element> FromSql<'a> for List<'b, T> {
    const PARTIAL: bool = true;
    type Reader = (Offsets<'a>, T::Items);

    #[inline]
    fn reader(array: Array<'a>) -> Self::Reader {
        // SAFETY: the reader and the list last no longer than `'a`, and by its bound nor does a `T`.
        (array.offsets(), unsafe { T::items(array.first_child()) })
    }

    #[inline(always)]
    unsafe fn read((offsets, items): &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller vouches for the row and its items, and the contract for the offsets.
        unsafe { List::new(*items, offsets.range_unchecked(row)) }
    }

    fn holds_all(array: Array<'a>) -> bool {
        array.validity().is_none() && T::holds_all(array.first_child())
    }

    fn check(array: Array<'a>, row: usize) -> Checked {
        not_null(array, row)?;
        check_items::<T>(array.first_child(), array.offsets().range(row))
    }
}

pub(super) fn check_items<'a, T: FromSql<'a>>(items: Array<'a>, mut rows: Range<usize>) -> Checked {
    if T::holds_all(items) {
        Ok(())
    } else {
        rows.try_for_each(|row| T::check(items, row))
    }
}

fn list_of<T: SqlType>() -> Type {
    Type::List(Box::new(T::sql_type()))
}

sql_type!(['a, T: Element] for List<'a, T> => list_of::<T>());
write_with!(['a, T: Element + ToSql] for List<'a, T>: ListBuilder<T::Builder> => |list, out| {
    out.push_list(list.iter())?
});

read_through!(['a: 'b, 'b, T: Number + Item] &'b [T]: List<'b, T> => |list: List<'b, T>| list.as_slice());
read_through!(['a, T: FromSql<'a> + Element + Item] Vec<T>: List<'a, T> => Vec::from_iter);

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty),*) => {$(
        sql_type!([T: SqlType + Item, $($generics)*] for $collection => list_of::<T>());
        write_with!([T: ToSql + Item, $($generics)*] for $collection: ListBuilder<T::Builder> => |items, out| {
            out.push_list(items)?
        });
    )*};
}

collections!(
    [] [T], [] Vec<T>, [const N: usize] [T; N], [] VecDeque<T>, [] BTreeSet<T>, [S] HashSet<T, S>
);
