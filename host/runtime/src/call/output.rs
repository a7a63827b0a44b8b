//! Joins the results of several calls, and bounds what a guest can make the host hold.

use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_schema::DataType;

use crate::columns::size;
use crate::{Error, Limits, Result};

/// What a result may take for each byte and each row of its input, on top of the memory limit.
const BYTES_FOR_A_BYTE: u64 = 4;
const BYTES_FOR_A_ROW: u64 = 64;

/// The most bytes in the result for this much input.
pub(super) fn allowance(limits: &Limits, input_bytes: usize, rows: usize) -> u64 {
    limits
        .memory
        .saturating_add(BYTES_FOR_A_BYTE * input_bytes as u64 + BYTES_FOR_A_ROW * rows as u64)
}

pub(super) fn check_size(bytes: u64, allowance: u64) -> Result<()> {
    if bytes > allowance {
        return Err(Error::too_large(
            "the result for one batch",
            allowance,
            "memory",
        ));
    }
    Ok(())
}

pub(super) struct Output {
    parts: Vec<ArrayRef>,
    pub rows: usize,
    bytes: u64,
    allowance: u64,
}

impl Output {
    pub fn new(allowance: u64) -> Self {
        Self {
            parts: Vec::new(),
            rows: 0,
            bytes: 0,
            allowance,
        }
    }

    pub fn push(&mut self, part: ArrayRef) -> Result<()> {
        self.rows += part.len();
        self.bytes += size(&part, 0..part.len()) as u64;
        self.parts.push(part);
        check_size(self.bytes, self.allowance)
    }

    pub fn finish(self, data_type: &DataType) -> Result<ArrayRef> {
        if self.parts.is_empty() {
            return Ok(new_empty_array(data_type));
        }
        let parts: Vec<&dyn Array> = self.parts.iter().map(AsRef::as_ref).collect();
        arrow_select::concat::concat(&parts).map_err(Error::reshaping)
    }
}
