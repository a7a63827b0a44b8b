//! What both kinds of stored sketch share. `FORMAT.md` has the layouts.
//!
//! Users keep these bytes in their tables. Any change to a layout or to the hash needs a new
//! version, and every older version must still be read.

use xxhash_rust::xxh64::xxh64;

const VERSION: u8 = 1;
pub(crate) const CHECK_SIZE: usize = 4;

/// A kind of sketch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Kind {
    magic: [u8; 4],
    noun: &'static str,
    maker: &'static str,
}

pub(crate) const BLOOM: Kind = Kind {
    magic: *b"WUBF",
    noun: "Bloom filter",
    maker: "bloom",
};
pub(crate) const HYPERLOGLOG: Kind = Kind {
    magic: *b"WUHL",
    noun: "HyperLogLog sketch",
    maker: "hyperloglog",
};

impl Kind {
    /// The bytes that open a sketch of this kind.
    pub(crate) fn header(self) -> Vec<u8> {
        [&self.magic[..], &[VERSION]].concat()
    }

    /// What follows the magic and the version.
    #[inline]
    pub(crate) fn open(self, bytes: &[u8]) -> Result<&[u8], String> {
        match bytes.strip_prefix(&self.magic) {
            Some([VERSION, body @ ..]) => Ok(body),
            _ => Err(self.refusal(bytes)),
        }
    }

    #[cold]
    fn refusal(self, bytes: &[u8]) -> String {
        let Self { noun, maker, .. } = self;
        match [BLOOM, HYPERLOGLOG]
            .into_iter()
            .find(|kind| bytes.starts_with(&kind.magic))
        {
            None => format!("these bytes are not a {noun}; make one with {maker}(text)"),
            Some(other) if other != self => {
                format!(
                    "this is a {}, not a {noun}; make one with {maker}(text)",
                    other.noun
                )
            }
            Some(_) => match bytes.get(self.magic.len()) {
                Some(&version) if version > VERSION => format!(
                    "this {noun} has format version {version}, and this plugin reads up to \
                     {VERSION}; use a newer sketches plugin"
                ),
                _ => self.damaged("it has no valid version"),
            },
        }
    }

    #[cold]
    pub(crate) fn damaged(self, sign: &str) -> String {
        let Self { noun, maker, .. } = self;
        format!("this {noun} is damaged: {sign}; make it again with {maker}(text)")
    }
}

#[inline]
pub(crate) fn hash(value: &str) -> u64 {
    xxh64(value.as_bytes(), 0)
}

#[inline]
pub(crate) fn check(bytes: &[u8], seed: u64) -> [u8; CHECK_SIZE] {
    (xxh64(bytes, seed) as u32).to_le_bytes()
}
