//! Quick ways through text, shared by the `text` and `keywords` plugins: ASCII goes 16 bytes at a
//! time, and what Unicode says about any other character is looked up once.

mod blocks;
mod char_set;
mod char_table;

pub use blocks::{BLOCK, ascii_prefix, block_at, bytes_within, word_at};
pub use char_set::CharSet;
pub use char_table::CharTable;
pub use wide::{i16x8, u8x16, u32x4, u64x2};
