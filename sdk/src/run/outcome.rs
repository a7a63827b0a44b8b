//! The forms in which an author's method may say how it went.

use std::fmt::Display;

use crate::builder::{Builder, BytesBuilder};
use crate::writer::Writer;
use crate::{Result, ToSql};

#[cold]
#[inline(never)]
pub(crate) fn message_of(error: &dyn Display) -> String {
    // The alternate form adds the causes of an `anyhow` error.
    format!("{error:#}")
}

#[diagnostic::on_unimplemented(
    message = "this must give `{T}` or a `Result` of it, not `{Self}`",
    label = "gives `{Self}`"
)]
pub trait Fallible<T> {
    fn into_result(self) -> Result<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Fallible<T> for T {
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> Fallible<T> for Result<T, E> {
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        self.map_err(|error| message_of(&error).into())
    }
}

#[inline(always)]
pub fn fallible<T, R: Fallible<T>>(outcome: R) -> Result<T> {
    outcome.into_result()
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` needs an `initialize` method or `#[derive(Default)]`",
    label = "nothing makes this"
)]
pub trait Fresh: Default {}

#[diagnostic::do_not_recommend]
impl<T: Default> Fresh for T {}

pub fn fresh<T: Fresh>() -> T {
    T::default()
}

#[inline(always)]
pub fn write<R: ToSql>(result: R, out: &mut R::Builder) -> Result<()> {
    result.write(out)
}

#[diagnostic::on_unimplemented(
    message = "a function that writes its result cannot also return `{Self}`",
    note = "return nothing, an `Option<()>` whose `None` gives NULL, or a `Result` of either"
)]
pub trait Written {
    /// False for NULL.
    fn has_value(self) -> Result<bool>;
}

#[diagnostic::do_not_recommend]
impl Written for () {
    #[inline(always)]
    fn has_value(self) -> Result<bool> {
        Ok(true)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Written> Written for Option<T> {
    #[inline(always)]
    fn has_value(self) -> Result<bool> {
        self.map_or(Ok(false), T::has_value)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Written, E: Display> Written for Result<T, E> {
    #[inline(always)]
    fn has_value(self) -> Result<bool> {
        fallible::<T, _>(self)?.has_value()
    }
}

#[inline(always)]
pub fn write_into<W: Writer, R: Written>(
    out: &mut BytesBuilder,
    function: impl FnOnce(&mut W) -> Result<R>,
) -> Result<()> {
    if function(W::wrap(out))?.has_value()? {
        out.end_row();
    } else {
        out.push_null();
    }
    Ok(())
}

/// Lets the macro give an inferred type the span of the author's return type.
pub type Same<T> = T;

#[diagnostic::on_unimplemented(
    message = "a function that writes a column cannot also return `{Self}`",
    note = "return nothing; to fail single rows, return a `Vec` or an iterator of `Result`s in place of writing"
)]
pub trait Nothing {}

#[diagnostic::do_not_recommend]
impl Nothing for () {}

#[inline(always)]
pub fn nothing<R: Nothing>(_: R) {}
