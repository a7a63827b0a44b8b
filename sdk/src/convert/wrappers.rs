//! `Option`, `Result` and pointers, which have the SQL type of what they hold.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Checked, FromSql, SqlType, ToSql, sql_type};
use crate::array::{Array, bit_unchecked};
use crate::builder::Builder;
use crate::{Error, Result};

sql_type!([T: SqlType] for Option<T> => T::sql_type());

#[diagnostic::do_not_recommend]
impl<'a, T: FromSql<'a>> FromSql<'a> for Option<T> {
    const TAKES_NULL: bool = true;
    const REPEATED: bool = T::REPEATED;
    const PARTIAL: bool = T::PARTIAL;
    type Reader = (Option<&'a [u8]>, T::Reader);

    #[inline(always)]
    fn reader(array: Array<'a>) -> Self::Reader {
        (array.validity(), T::reader(array))
    }

    #[inline(always)]
    unsafe fn read((validity, values): &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller's promise; there is a validity bit for each row.
        unsafe {
            match validity {
                Some(bits) if !bit_unchecked(bits, row) => None,
                _ => Some(T::read(values, row)),
            }
        }
    }

    #[inline]
    fn holds_all(array: Array<'a>) -> bool {
        !T::PARTIAL || T::holds_all(array)
    }

    #[inline]
    fn check(array: Array<'a>, row: usize) -> Checked {
        if array.is_null(row) {
            Ok(())
        } else {
            T::check(array, row)
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: ToSql> ToSql for Option<T> {
    type Builder = T::Builder;

    #[inline(always)]
    fn write(&self, out: &mut Self::Builder) -> Result<()> {
        match self {
            Some(value) => return value.write(out),
            None => out.push_null(),
        }
        Ok(())
    }

    #[inline]
    fn is_null(&self) -> bool {
        self.as_ref().is_none_or(T::is_null)
    }
}

sql_type!([T: SqlType, E] for Result<T, E> => T::sql_type());

#[diagnostic::do_not_recommend]
impl<T: ToSql, E: Display> ToSql for Result<T, E> {
    type Builder = T::Builder;

    #[inline(always)]
    fn write(&self, out: &mut Self::Builder) -> Result<()> {
        match self {
            Ok(value) => value.write(out),
            Err(error) => Err(Error::from(crate::run::message_of(error))),
        }
    }

    #[inline]
    fn is_null(&self) -> bool {
        self.as_ref().is_ok_and(T::is_null)
    }
}

macro_rules! pointers {
    ($($pointer:ty $(where T: $bound:path)?),*) => {$(
        sql_type!([T: SqlType + ?Sized $(+ $bound)?] for $pointer => T::sql_type());

        #[diagnostic::do_not_recommend]
        impl<T: ToSql + ?Sized $(+ $bound)?> ToSql for $pointer {
            type Builder = T::Builder;

            #[inline(always)]
            fn write(&self, out: &mut Self::Builder) -> Result<()> {
                T::write(self, out)
            }

            #[inline]
            fn is_null(&self) -> bool {
                T::is_null(self)
            }
        }
    )*};
}

pointers!(&T, Box<T>, std::rc::Rc<T>, std::sync::Arc<T>, Cow<'_, T> where T: ToOwned);
