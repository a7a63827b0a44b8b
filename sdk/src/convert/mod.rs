//! How Rust types map to SQL types, and how their values are read from and written to columns.

mod bytes;
#[cfg(feature = "chrono")]
mod chrono;
mod fixed;
mod list;
mod map;
#[allow(missing_docs)]
mod members;
mod wrappers;

pub use fixed::Number;
pub use list::{Element, List, ListIter};
pub use map::{Entries, Map};
pub use members::{Members, ReadMembers};

use crate::array::Array;
use crate::builder::Builder;
use crate::{Result, Type};

/// A Rust type that stands for a SQL type.
///
/// This crate implements it, [`FromSql`] and [`ToSql`], as does `#[derive(Struct)]`. Use the
/// three as bounds; their hidden items are not meant to be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no SQL type",
    note = "use a number, `bool`, text, binary, a date or time, a list or a map; for a struct of your own, add `#[derive(wasm_udf::Struct)]`"
)]
pub trait SqlType {
    /// The SQL type. Times are given in microseconds.
    fn sql_type() -> Type;
}

/// A type that a function can take, perhaps borrowing from a column that lives for `'a`.
#[diagnostic::on_unimplemented(
    message = "a SQL function cannot take `{Self}`",
    label = "not a SQL argument",
    note = "take `bool`, `i8` to `u64`, `f32`, `f64`, `&str`, `&[u8]`, `Decimal`, `Date`, `Time`, `Timestamp`, `TimestampTz`, `Interval`, `List`, `Map`, `ValueRef`, a struct with `#[derive(wasm_udf::Struct)]`, or an `Option` of one"
)]
pub trait FromSql<'a>: SqlType + Sized {
    /// Whether rows with a NULL here are given to the function.
    #[doc(hidden)]
    const TAKES_NULL: bool = false;

    /// Whether a batch holds a value for each row even if the host sent one for all.
    #[doc(hidden)]
    const REPEATED: bool = false;

    /// Whether a value that is not NULL may still fail `check`.
    #[doc(hidden)]
    const PARTIAL: bool = false;

    #[doc(hidden)]
    type Reader: Copy;

    #[doc(hidden)]
    fn reader(array: Array<'a>) -> Self::Reader;

    /// # Safety
    /// `row` is less than the length of the reader's array, and passes `check`.
    #[doc(hidden)]
    unsafe fn read(reader: &Self::Reader, row: usize) -> Self;

    /// A quick test that lets `check` be skipped for a whole array.
    #[doc(hidden)]
    #[inline]
    fn holds_all(array: Array<'a>) -> bool {
        !Self::PARTIAL && array.validity().is_none()
    }

    /// Whether this type can hold the value in `row`.
    #[doc(hidden)]
    #[inline]
    fn check(array: Array<'a>, row: usize) -> Checked {
        not_null(array, row)
    }
}

/// A type that a function can return.
#[diagnostic::on_unimplemented(
    message = "a SQL function cannot return `{Self}`",
    label = "not a SQL result",
    note = "return `bool`, `i8` to `u64`, `f32`, `f64`, `String`, `&str`, `Vec<u8>`, `Decimal`, `Date`, `Time`, `Timestamp`, `TimestampTz`, `Interval`, a `Vec`, a map, `Value`, a struct with `#[derive(wasm_udf::Struct)]`, or an `Option` or `Result` of one",
    note = "a function that returns an iterator of rows needs `#[udf(table)]`"
)]
pub trait ToSql: SqlType {
    #[doc(hidden)]
    type Builder: Builder;

    /// Adds one row. After an error the builder must be truncated.
    #[doc(hidden)]
    fn write(&self, out: &mut Self::Builder) -> Result<()>;

    #[doc(hidden)]
    #[inline]
    fn is_null(&self) -> bool {
        false
    }
}

/// Every type but `u8`: a slice or `Vec` of these is a list, while one of `u8` is binary.
#[diagnostic::on_unimplemented(
    message = "a SQL list cannot hold `{Self}`",
    note = "use a number, `bool`, text, binary, a date or time, a list or a map; for a struct of your own, add `#[derive(wasm_udf::Struct)]`"
)]
pub trait Item {}

/// An error completes the sentence "the argument ...".
pub type Checked = Result<(), &'static str>;

#[inline]
fn not_null(array: Array<'_>, row: usize) -> Checked {
    if array.is_null(row) {
        return Err(
            "holds a NULL where the function's Rust type has no `Option`; \
                    remove or replace such NULLs first",
        );
    }
    Ok(())
}

/// Reads the one value of a constant.
pub(crate) fn read_single<'a, T: FromSql<'a>>(array: Array<'a>) -> Result<T, &'static str> {
    assert!(array.len() > 0, "a constant has one value");
    T::check(array, 0)?;
    // SAFETY: both conditions were just tested.
    Ok(unsafe { T::read(&T::reader(array), 0) })
}

/// Implements [`SqlType`] and [`Item`].
macro_rules! sql_type {
    ($([$($generics:tt)*])? for $rust:ty => $sql:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> $crate::convert::SqlType for $rust {
            fn sql_type() -> $crate::Type {
                $sql
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> $crate::convert::Item for $rust {}
    };
}

/// Implements [`FromSql`] by reading another type and converting its value.
macro_rules! read_through {
    ([$a:lifetime $($generics:tt)*] $rust:ty: $through:ty => $convert:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$a $($generics)*> $crate::convert::FromSql<$a> for $rust {
            const TAKES_NULL: bool = <$through as $crate::convert::FromSql<$a>>::TAKES_NULL;
            const REPEATED: bool = <$through as $crate::convert::FromSql<$a>>::REPEATED;
            const PARTIAL: bool = <$through as $crate::convert::FromSql<$a>>::PARTIAL;
            type Reader = <$through as $crate::convert::FromSql<$a>>::Reader;

            #[inline(always)]
            fn reader(array: $crate::array::Array<$a>) -> Self::Reader {
                <$through as $crate::convert::FromSql<$a>>::reader(array)
            }

            #[inline(always)]
            unsafe fn read(reader: &Self::Reader, row: usize) -> Self {
                // SAFETY: the caller's promise.
                let value = unsafe { <$through as $crate::convert::FromSql<$a>>::read(reader, row) };
                $convert(value)
            }

            #[inline]
            fn holds_all(array: $crate::array::Array<$a>) -> bool {
                <$through as $crate::convert::FromSql<$a>>::holds_all(array)
            }

            #[inline]
            fn check(array: $crate::array::Array<$a>, row: usize) -> $crate::convert::Checked {
                <$through as $crate::convert::FromSql<$a>>::check(array, row)
            }
        }
    };
}

/// Implements [`FromSql`] by a conversion that gives `None` for values that do not fit.
macro_rules! read_some {
    ([$a:lifetime] $rust:ty: $through:ty => $convert:expr, $misfit:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$a> $crate::convert::FromSql<$a> for $rust {
            const PARTIAL: bool = true;
            type Reader = <$through as $crate::convert::FromSql<$a>>::Reader;

            #[inline]
            fn reader(array: $crate::array::Array<$a>) -> Self::Reader {
                <$through as $crate::convert::FromSql<$a>>::reader(array)
            }

            #[inline]
            unsafe fn read(reader: &Self::Reader, row: usize) -> Self {
                let value =
                // SAFETY: the caller's promise.
                    unsafe { <$through as $crate::convert::FromSql<$a>>::read(reader, row) };
                $convert(value).unwrap_or_default()
            }

            #[inline]
            fn check(array: $crate::array::Array<$a>, row: usize) -> $crate::convert::Checked {
                <$through as $crate::convert::FromSql<$a>>::check(array, row)?;
                assert!(row < array.len());
                // SAFETY: both conditions were just tested.
                let value = unsafe {
                    <$through as $crate::convert::FromSql<$a>>::read(
                        &<$through as $crate::convert::FromSql<$a>>::reader(array),
                        row,
                    )
                };
                $convert(value).map(|_: Self| ()).ok_or($misfit)
            }
        }
    };
}

/// Implements [`ToSql`] for a type that is never NULL.
macro_rules! write_with {
    ($([$($generics:tt)*])? for $rust:ty: $builder:ty => |$value:ident, $out:ident| $write:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> $crate::convert::ToSql for $rust {
            type Builder = $builder;

            #[inline(always)]
            fn write(&self, $out: &mut Self::Builder) -> $crate::Result<()> {
                let $value = self;
                $write;
                Ok(())
            }
        }
    };
}

pub(crate) use {read_some, read_through, sql_type, write_with};
