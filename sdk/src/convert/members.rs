//! What `#[derive(Struct)]` builds on: a struct's members as a chain of pairs, `(A, (B, ()))`.

use super::{Checked, FromSql, not_null};
use crate::array::Array;

/// Walks the arrays of a struct's members.
pub struct Members<'a> {
    parent: Array<'a>,
    index: usize,
    before: Option<Array<'a>>,
}

impl<'a> Members<'a> {
    #[inline]
    pub fn of(parent: Array<'a>) -> Self {
        Self {
            parent,
            index: 0,
            before: None,
        }
    }

    #[inline]
    fn take(&mut self) -> Array<'a> {
        let member = match self.before {
            Some(before) => self.parent.next_child(self.index, before),
            None => self.parent.first_child(),
        };
        self.index += 1;
        *self.before.insert(member)
    }
}

/// [`FromSql`] for all members at once. The end of the chain deals with the struct's own NULLs.
pub trait ReadMembers<'a>: Sized {
    type Reader: Copy;

    fn reader(members: Members<'a>) -> Self::Reader;

    /// # Safety
    /// As for [`FromSql::read`].
    unsafe fn read(reader: &Self::Reader, row: usize) -> Self;

    fn holds_all(members: Members<'a>) -> bool;

    fn check(members: Members<'a>, row: usize) -> Checked;
}

impl<'a> ReadMembers<'a> for () {
    type Reader = ();

    #[inline]
    fn reader(_: Members<'a>) {}

    #[inline]
    unsafe fn read((): &(), _: usize) {}

    #[inline]
    fn holds_all(members: Members<'a>) -> bool {
        members.parent.validity().is_none()
    }

    #[inline]
    fn check(members: Members<'a>, row: usize) -> Checked {
        not_null(members.parent, row)
    }
}

impl<'a, T: FromSql<'a>, Rest: ReadMembers<'a>> ReadMembers<'a> for (T, Rest) {
    type Reader = (T::Reader, Rest::Reader);

    fn reader(mut members: Members<'a>) -> Self::Reader {
        (T::reader(members.take()), Rest::reader(members))
    }

    #[inline(always)]
    unsafe fn read((first, rest): &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller's promise; each member is as long as the struct.
        unsafe { (T::read(first, row), Rest::read(rest, row)) }
    }

    fn holds_all(mut members: Members<'a>) -> bool {
        T::holds_all(members.take()) && Rest::holds_all(members)
    }

    fn check(mut members: Members<'a>, row: usize) -> Checked {
        T::check(members.take(), row)?;
        Rest::check(members, row)
    }
}
