//! Arrow's 16-byte views of text and binary values.

use std::ops::Range;

pub(super) const VIEW_BYTES: usize = 16;
/// A value this short is held in the view's last bytes.
pub(super) const INLINE_BYTES: usize = 12;

/// Arrow's view of `data[part]`, where `data` is buffer 0. Its own helper branches on every short length.
#[inline(always)]
pub(super) fn view(data: &[u8], part: Range<usize>) -> u128 {
    let length = part.len();
    let Some(head) = data[part.start..].first_chunk::<INLINE_BYTES>() else {
        return arrow_array::builder::make_view(&data[part.clone()], 0, part.start as u32);
    };
    let [prefix, middle, last] = [0, 1, 2].map(|word| u32::from_le_bytes(head.as_chunks().0[word]));
    let (low, high) = (
        length as u64 | u64::from(prefix) << 32,
        u64::from(middle) | u64::from(last) << 32,
    );
    let (low_mask, high_mask) = VIEW_MASKS[length.min(INLINE_BYTES + 1)];
    let offset =
        std::hint::select_unpredictable(length > INLINE_BYTES, (part.start as u64) << 32, 0);
    u128::from(low & low_mask) | u128::from(high & high_mask | offset) << 64
}

/// By length, which bits of a view hold its length and bytes. A long value keeps only four bytes there.
const VIEW_MASKS: [(u64, u64); INLINE_BYTES + 2] = {
    let mut masks = [(u64::MAX, 0); INLINE_BYTES + 2];
    let mut length = 0;
    while length <= INLINE_BYTES {
        let mask = u128::MAX >> (8 * (INLINE_BYTES - length));
        masks[length] = (mask as u64, (mask >> 64) as u64);
        length += 1;
    }
    masks
};
