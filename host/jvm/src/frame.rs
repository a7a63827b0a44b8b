//! The bytes that cross JNI, which Java writes with `Bytes` and reads with `Reply`.
//!
//! Numbers are little-endian and unpadded. A buffer is a 32-bit length, padding up to a multiple of
//! 16 from the frame's start, and the bytes. A string is a buffer of UTF-8. A list is a 32-bit count
//! and the items.

use anyhow::{Context, Result, ensure};
use arrow_buffer::Buffer;

/// `Native.PROTOCOL`.
pub const PROTOCOL: usize = 1;

/// Enough for any Arrow value, so that arrays can use a request's buffers in place.
const ALIGNMENT: usize = 16;

pub struct Request {
    frame: Buffer,
    position: usize,
}

impl Request {
    pub fn new(frame: Buffer) -> Self {
        Self { frame, position: 0 }
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = *self.frame[self.position..]
            .first_chunk()
            .context(CUT_SHORT)?;
        self.position += N;
        Ok(bytes)
    }

    pub fn boolean(&mut self) -> Result<bool> {
        Ok(self.fixed()? != [0])
    }

    pub fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.fixed()?) as usize)
    }

    pub fn long(&mut self) -> Result<u64> {
        Ok(u64::from_le_bytes(self.fixed()?))
    }

    pub fn buffer(&mut self) -> Result<Buffer> {
        let length = self.count()?;
        let start = self.position.next_multiple_of(ALIGNMENT);
        ensure!(start + length <= self.frame.len(), CUT_SHORT);
        self.position = start + length;
        Ok(self.frame.slice_with_length(start, length))
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8(self.buffer()?.to_vec())?)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn pairs(&mut self) -> Result<Vec<(String, String)>> {
        self.list(|request| Ok((request.string()?, request.string()?)))
    }
}

const CUT_SHORT: &str = "a request from Java is cut short";

pub struct Reply(Vec<u8>);

impl Reply {
    pub fn new() -> Self {
        // Room for a typical answer to one row.
        Self(Vec::with_capacity(256))
    }

    pub fn boolean(&mut self, value: bool) {
        self.0.push(value.into());
    }

    /// A count too large for 32 bits belongs to a frame that is refused for its size.
    pub fn count(&mut self, value: usize) {
        self.0.extend((value as u32).to_le_bytes());
    }

    pub fn buffer(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.resize(self.0.len().next_multiple_of(ALIGNMENT), 0);
        self.0.extend_from_slice(bytes);
    }

    pub fn string(&mut self, text: &str) {
        self.buffer(text.as_bytes());
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}
