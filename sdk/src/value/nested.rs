//! Lists, maps and structs inside a [`ValueRef`].

use std::fmt;

use super::{Value, ValueRef};
use crate::Type;
use crate::array::Array;

/// A nested value is a row of a column, or the parts of a [`Value`].
enum Parts<'a, T> {
    Row(Array<'a>, usize),
    Owned(&'a [T]),
}

impl<T> Clone for Parts<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Parts<'_, T> {}

macro_rules! nested {
    ($(#[$docs:meta])* $name:ident of $part:ty) => {
        $(#[$docs])*
        #[derive(Clone, Copy)]
        pub struct $name<'a>(Parts<'a, $part>);

        impl<'a> $name<'a> {
            pub(super) fn row(array: Array<'a>, row: usize) -> Self {
                Self(Parts::Row(array, row))
            }

            pub(super) fn owned(parts: &'a [$part]) -> Self {
                Self(Parts::Owned(parts))
            }

            /// The number of parts.
            pub fn len(&self) -> usize {
                match self.0 {
                    Parts::Row(Array { data_type: Type::Struct(members), .. }, _) => members.len(),
                    Parts::Row(array, row) => array.offsets().range(row).len(),
                    Parts::Owned(parts) => parts.len(),
                }
            }

            /// Whether there are no parts.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }
    };
}

nested! {
    /// A borrowed list of any type.
    ListRef of Value
}

nested! {
    /// A borrowed map of any type.
    MapRef of (Value, Value)
}

nested! {
    /// A borrowed struct of any type.
    StructRef of (String, Value)
}

impl<'a> ListRef<'a> {
    /// The item at `index`, counted from 0.
    pub fn get(&self, index: usize) -> Option<ValueRef<'a>> {
        (index < self.len()).then(|| self.item(index))
    }

    /// The items in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ValueRef<'a>> + Clone + use<'a> {
        let list = *self;
        (0..self.len()).map(move |index| list.item(index))
    }

    fn item(&self, index: usize) -> ValueRef<'a> {
        match self.0 {
            Parts::Row(array, row) => ValueRef::at(
                array.first_child(),
                array.offsets().range(row).start + index,
            ),
            Parts::Owned(items) => items[index].as_ref(),
        }
    }
}

impl<'a> MapRef<'a> {
    /// The keys and values in order.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (ValueRef<'a>, ValueRef<'a>)> + Clone + use<'a> {
        let parts = self.0;
        (0..self.len()).map(move |index| match parts {
            Parts::Row(array, row) => {
                let (keys, values) = array.keys_and_values();
                let entry = array.offsets().range(row).start + index;
                (ValueRef::at(keys, entry), ValueRef::at(values, entry))
            }
            Parts::Owned(entries) => (entries[index].0.as_ref(), entries[index].1.as_ref()),
        })
    }
}

impl<'a> StructRef<'a> {
    /// The member with this name.
    pub fn get(&self, name: &str) -> Option<ValueRef<'a>> {
        self.iter()
            .find(|member| member.0 == name)
            .map(|(_, value)| value)
    }

    /// The members' names and values in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, ValueRef<'a>)> + Clone + use<'a> {
        let this = *self;
        let mut before = None;
        (0..self.len()).map(move |index| {
            let value = match this.0 {
                Parts::Row(array, row) => {
                    let member = match before {
                        Some(before) => array.next_child(index, before),
                        None => array.first_child(),
                    };
                    ValueRef::at(*before.insert(member), row)
                }
                Parts::Owned(members) => members[index].1.as_ref(),
            };
            (this.name(index), value)
        })
    }

    fn name(&self, index: usize) -> &'a str {
        match self.0 {
            Parts::Row(
                Array {
                    data_type: Type::Struct(members),
                    ..
                },
                _,
            ) => &members[index].0,
            Parts::Row(..) => unreachable!("a struct's array has a struct's type"),
            Parts::Owned(members) => &members[index].0,
        }
    }

    pub(crate) fn has_names_of(&self, declared: &[(String, Type)]) -> bool {
        (0..self.len())
            .map(|index| self.name(index))
            .eq(declared.iter().map(|(name, _)| name))
    }
}
