//! Arrow's 16-byte views of text and binary values.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::GenericByteViewArray;
use arrow_array::types::ByteViewType;
use arrow_buffer::{Buffer, ScalarBuffer};

pub(super) const VIEW_BYTES: usize = 16;
/// A value this short is held in the view's last bytes.
pub(super) const INLINE_BYTES: usize = 12;

/// Sharing more buffers than one for this many rows costs more than it saves.
const ROWS_A_SHARED_BUFFER: usize = 64;

/// The views that some values were gathered from. A result that points into their buffers lets the
/// gathered copy go.
pub(super) struct Viewed {
    pub views: ScalarBuffer<u128>,
    pub buffers: Arc<[Buffer]>,
}

impl Viewed {
    #[inline]
    pub fn of<T: ByteViewType>(
        array: &GenericByteViewArray<T>,
        rows: Range<usize>,
    ) -> Option<Box<Self>> {
        (array.data_buffers().len() < rows.len() / ROWS_A_SHARED_BUFFER).then(|| {
            Box::new(Self {
                views: array.views().slice(rows.start, rows.len()),
                buffers: array.data_buffers().clone(),
            })
        })
    }
}

/// Arrow's view of `data[part]`, where `data` is buffer 0.
#[inline(always)]
pub(super) fn view(data: &[u8], part: Range<usize>) -> u128 {
    view_at(data, part.clone(), (part.start as u64) << 32)
}

/// The view of a part that begins `start` bytes into the value that `whole` is the view of.
/// `data[part]` is a copy of it.
#[inline(always)]
pub(super) fn view_within(whole: u128, start: u32, data: &[u8], part: Range<usize>) -> u128 {
    view_at(
        data,
        part,
        ((whole >> 64) as u64).wrapping_add(u64::from(start) << 32),
    )
}

/// `place` is a long value's buffer and offset. Arrow's own helper branches on every short length.
#[inline(always)]
fn view_at(data: &[u8], part: Range<usize>, place: u64) -> u128 {
    let length = part.end - part.start;
    let Some(head) = data[part.start..].first_chunk::<INLINE_BYTES>() else {
        // So near the end, the value is short.
        return arrow_array::builder::make_view(&data[part], 0, 0);
    };
    let [prefix, middle, last] = [0, 1, 2].map(|word| u32::from_le_bytes(head.as_chunks().0[word]));
    let (low, high) = (
        length as u64 | u64::from(prefix) << 32,
        u64::from(middle) | u64::from(last) << 32,
    );
    let [low_mask, high_mask, place_mask, _] = VIEW_MASKS[length.min(INLINE_BYTES + 1)];
    u128::from(low & low_mask) | u128::from(high & high_mask | place & place_mask) << 64
}

/// By length, which bits of a view hold its length and bytes, and which its place. A long value
/// keeps only four bytes there.
const VIEW_MASKS: [[u64; 4]; INLINE_BYTES + 2] = {
    let mut masks = [[u64::MAX, 0, u64::MAX, 0]; INLINE_BYTES + 2];
    let mut length = 0;
    while length <= INLINE_BYTES {
        let mask = u128::MAX >> (8 * (INLINE_BYTES - length));
        masks[length] = [mask as u64, (mask >> 64) as u64, 0, 0];
        length += 1;
    }
    masks
};

/// The views of values that lie end to end in `data`, which is buffer 0. The offsets never fall.
#[inline(never)]
pub(super) fn views_between(offsets: &[u32], data: &[u8]) -> Vec<u128> {
    let mut views = Vec::with_capacity(offsets.len() - 1);
    for (&[start, end], place) in offsets.array_windows().zip(views.spare_capacity_mut()) {
        place.write(view(data, start as usize..end as usize));
    }
    // SAFETY: the loop wrote that many.
    unsafe { views.set_len(offsets.len() - 1) };
    views
}
