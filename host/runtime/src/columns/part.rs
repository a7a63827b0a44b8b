use std::ops::{Deref, Range};

use arrow_buffer::{ArrowNativeType, Buffer, ScalarBuffer};

/// Bytes to send. Borrowing them spares a small call the atomic counts that sharing a [`Buffer`] takes.
pub(super) enum Part<'a> {
    Borrowed(&'a Buffer, Range<usize>),
    Owned(Buffer),
}

impl<'a> Part<'a> {
    #[inline]
    pub fn of<T: ArrowNativeType>(values: &'a ScalarBuffer<T>, range: Range<usize>) -> Self {
        Self::Borrowed(
            values.inner(),
            range.start * size_of::<T>()..range.end * size_of::<T>(),
        )
    }

    #[inline]
    pub fn share(&self) -> Buffer {
        match self {
            Self::Borrowed(buffer, range) => buffer.slice_with_length(range.start, range.len()),
            Self::Owned(buffer) => buffer.clone(),
        }
    }

    #[inline]
    pub fn into_buffer(self) -> Buffer {
        match self {
            Self::Owned(buffer) => buffer,
            borrowed => borrowed.share(),
        }
    }

    pub fn into_owned(self) -> Part<'static> {
        Part::Owned(self.into_buffer())
    }
}

impl<T: ArrowNativeType> From<Vec<T>> for Part<'_> {
    #[inline]
    fn from(values: Vec<T>) -> Self {
        Self::Owned(Buffer::from_vec(values))
    }
}

impl Deref for Part<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(buffer, range) => &buffer[range.clone()],
            Self::Owned(buffer) => buffer,
        }
    }
}
