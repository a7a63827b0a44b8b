//! Text and binary values that a guest wrote.

use arrow_array::ArrayRef;
use arrow_buffer::{Buffer, NullBuffer};
use arrow_schema::DataType;

use super::unchecked::{offset_array, view_array};
use super::views::views_between;
use crate::contract::wire::BytesResult;
use crate::{Error, Result};

/// Checks them and makes an array of `Utf8`, `Binary` or their views.
#[inline]
pub(crate) fn returned_strings(
    BytesResult { offsets, data }: BytesResult,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
    check_count: impl FnOnce(usize) -> Result<()>,
) -> Result<ArrayRef> {
    if check_offsets(&offsets)? != data.len() {
        return Err(Error::invalid_output(
            "the offsets do not end at the end of the data",
        ));
    }
    if data_type.is_string() && !data.is_ascii() {
        check_text(&offsets, &data)?;
    }
    check_count(offsets.len() - 1)?;
    assert!(
        nulls
            .as_ref()
            .is_none_or(|nulls| nulls.len() == offsets.len() - 1)
    );
    if matches!(data_type, DataType::Utf8View | DataType::BinaryView) {
        let views = views_between(&offsets, &data);
        // SAFETY: each view is one whole value.
        return Ok(unsafe { view_array(views, [Buffer::from_vec(data)].into(), data_type, nulls) });
    }
    // SAFETY: `check_offsets` passed, which also keeps them within `i32`.
    Ok(unsafe { offset_array((offsets.into(), data.into()), data_type, nulls) })
}

fn check_text(offsets: &[u32], data: &[u8]) -> Result<()> {
    let text =
        simdutf8::basic::from_utf8(data).map_err(|_| Error::invalid_output("text is not UTF-8"))?;
    if !offsets
        .iter()
        .all(|&offset| text.is_char_boundary(offset as usize))
    {
        return Err(Error::invalid_output(
            "text is not UTF-8: an offset is inside a character",
        ));
    }
    Ok(())
}

/// Checks that a guest's offsets suit Arrow, and gives the last.
pub(super) fn check_offsets(offsets: &[u32]) -> Result<usize> {
    // A fold rather than `all`, so that it is vectorised.
    let rises = offsets
        .windows(2)
        .fold(true, |rises, pair| rises & (pair[0] <= pair[1]));
    match offsets {
        [0, .., last] | [last @ 0] if rises && i32::try_from(*last).is_ok() => Ok(*last as usize),
        _ => Err(Error::invalid_output(
            "offsets must start at 0, never fall, and stay under 2 GiB",
        )),
    }
}
