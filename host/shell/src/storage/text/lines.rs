//! Finding lines and fields. LF, CRLF and a lone CR each end a line.

use memchr::{memchr, memchr2};

use crate::storage::DataFile;
use crate::{Error, Result};

const MAX_LINE_BYTES: u64 = 256 << 20;
const PROBE_BYTES: u64 = 8 << 10;
const COUNTING_BYTES: u64 = 1 << 20;

/// Where the first line end in `bytes` begins, and where the next line does.
pub fn line_end(bytes: &[u8]) -> Option<(usize, usize)> {
    let end = memchr2(b'\n', b'\r', bytes)?;
    Some((
        end,
        end + if bytes[end..].starts_with(b"\r\n") {
            2
        } else {
            1
        },
    ))
}

/// The first place at or after `position` where a line starts, or the file's end.
pub fn line_start(file: &DataFile, position: u64) -> Result<u64> {
    let Some(mut at) = position.checked_sub(1) else {
        return Ok(0);
    };
    while at < file.size {
        // One byte more shows whether a CR at the edge is half of a CRLF.
        match line_end(&file.read(at..at + PROBE_BYTES + 1)?) {
            Some((end, next)) if (end as u64) < PROBE_BYTES => return Ok(at + next as u64),
            _ => at += PROBE_BYTES,
        }
        if at - position > MAX_LINE_BYTES {
            return Err(Error::data(format_args!(
                "{} has a line of more than {} MiB, the limit; check that it is a text file",
                file.path.display(),
                MAX_LINE_BYTES >> 20
            )));
        }
    }
    Ok(file.size)
}

/// The number, from 1, of the line that holds `position`. It reads all before it, so is for errors.
pub fn line_number(file: &DataFile, position: u64) -> Result<u64> {
    let mut line = 1;
    for start in (0..position).step_by(COUNTING_BYTES as usize) {
        let length = COUNTING_BYTES.min(position - start) as usize;
        let bytes = file.read(start..start + length as u64 + 1)?;
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..length]);
        line += ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u64;
    }
    Ok(line)
}

/// The parts of a text between delimiters that are not escaped. There is at least one.
pub struct Parts<'a> {
    pub rest: Option<&'a str>,
    delimiter: u8,
    escape: Option<u8>,
}

impl<'a> Parts<'a> {
    pub fn new(text: &'a str, delimiter: u8, escape: Option<u8>) -> Self {
        Self {
            rest: Some(text),
            delimiter,
            escape,
        }
    }

    #[inline]
    fn next_delimiter(&self, bytes: &[u8]) -> Option<usize> {
        let Some(escape) = self.escape else {
            return memchr(self.delimiter, bytes);
        };
        let mut at = 0;
        loop {
            at += memchr2(self.delimiter, escape, bytes.get(at..)?)?;
            if bytes[at] == self.delimiter {
                return Some(at);
            }
            at += 2;
        }
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest?;
        let end = self.next_delimiter(text.as_bytes());
        self.rest = end.map(|end| &text[end + 1..]);
        Some(end.map_or(text, |end| &text[..end]))
    }
}
