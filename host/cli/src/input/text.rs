//! Text in any encoding, cut between records. A line ends in LF, CRLF or CR.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, bail};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr_iter, memchr2, memrchr2};
use parking_lot::Mutex;

use super::{Batches, PIECE_BYTES, Piece, Pieces, ReadOptions, Source};

const MAX_RECORD_BYTES: usize = 256 << 20;

/// How files that are not text begin, and what to do with them.
const BINARY_FILES: &[(&[u8], &str)] = &[
    (b"\x1f\x8b", "is compressed with gzip; unpack it first"),
    (
        b"\x28\xb5\x2f\xfd",
        "is compressed with zstd; unpack it first",
    ),
    (
        b"PK\x03\x04",
        "is a workbook or a zip archive; save the table as CSV",
    ),
    (b"\xd0\xcf\x11\xe0", "is a workbook; save the table as CSV"),
    (b"PAR1\x15", "is Parquet; pass --input-format parquet"),
];

/// A whole script or case file, with every line ended by LF.
pub fn read_text(path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    let options = ReadOptions {
        encoding,
        ..ReadOptions::default()
    };
    let mut chunks = Chunks::open(Source::open(path)?, &options)?;
    let mut text = String::new();
    while let Some(chunk) = chunks.next_chunk(after_last_line)? {
        for line in lines(chunk.text()?) {
            text.extend([line, "\n"]);
        }
    }
    Ok(text)
}

/// Whole records, the last with its line end.
pub struct Chunk {
    pub bytes: Vec<u8>,
    file: Arc<str>,
    lines_before: u64,
}

impl Chunk {
    pub fn text(&self) -> Result<&str> {
        simdutf8::compat::from_utf8(&self.bytes).map_err(|error| {
            let advice = "this is not UTF-8; save the file as UTF-8, or name its encoding, \
                          as in --encoding windows-1252";
            self.error(error.valid_up_to(), advice)
        })
    }

    pub fn into_text(self) -> Result<String> {
        self.text()?;
        // SAFETY: `text` has just checked that the bytes are UTF-8.
        Ok(unsafe { String::from_utf8_unchecked(self.bytes) })
    }

    /// An error about the line that holds the byte at `offset`.
    pub fn error(&self, offset: usize, message: impl Display) -> Error {
        let line = self.lines_before + count_lines(&self.bytes[..offset]) + 1;
        anyhow!("{}, line {line}: {message}", self.file)
    }
}

/// One pass over a source.
pub struct Chunks {
    source: Source,
    reader: Box<dyn BufRead + Send>,
    /// Read, and not yet handed out.
    pending: Vec<u8>,
    lines_before: u64,
    ended: bool,
    /// Whether to hand out records as soon as they arrive.
    eager: bool,
}

impl Chunks {
    pub fn open(source: Source, options: &ReadOptions) -> Result<Self> {
        let encoding = options
            .encoding
            .filter(|&named| named != encoding_rs::UTF_8);
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(encoding.is_none())
            .build(source.reader(0));
        let mut chunks = Self {
            reader: Box::new(BufReader::with_capacity(64 << 10, decoder)),
            pending: Vec::new(),
            lines_before: 0,
            ended: false,
            eager: source.length.is_none() && !options.whole_pieces,
            source,
        };
        chunks.check_is_text()?;
        for _ in 0..options.skip {
            if chunks.next_line()?.is_none() {
                break;
            }
        }
        Ok(chunks)
    }

    fn check_is_text(&mut self) -> Result<()> {
        while self.pending.len() < 8 && !self.pending.contains(&b'\n') && !self.ended {
            self.read_some()?;
        }
        let name = &self.source.name;
        let starts = |(magic, _): &&(&[u8], _)| self.pending.starts_with(magic);
        if let Some((_, advice)) = BINARY_FILES.iter().find(starts) {
            bail!("{name} {advice}");
        }
        // Where the first letters are of another script, the first line feed tells.
        let mut pairs = self.pending.as_chunks::<2>().0.iter();
        let encoding = match (&self.pending[..], pairs.find(|pair| pair.contains(&b'\n'))) {
            ([1..=255, 0, 1..=255, 0, ..], _) | (_, Some([b'\n', 0])) => "utf-16le",
            ([0, 1..=255, 0, 1..=255, ..], _) | (_, Some([0, b'\n'])) => "utf-16be",
            _ => return Ok(()),
        };
        bail!("{name} seems to be UTF-16; save it as UTF-8, or pass --encoding {encoding}")
    }

    /// What has arrived of the lines after those taken, without blank ones. It waits for none.
    pub fn upcoming_lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let lines = self.pending.split(|byte| matches!(byte, b'\n' | b'\r'));
        lines.filter(|line| !line.trim_ascii().is_empty())
    }

    pub fn next_line(&mut self) -> Result<Option<Chunk>> {
        self.next_record(after_first_line)
    }

    /// The first record, where `end` finds it.
    pub fn next_record(&mut self, end: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<Chunk>> {
        self.cut(end, 0)
    }

    /// About a piece's worth of records. `end` finds where the last whole record ends.
    pub fn next_chunk(&mut self, end: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<Chunk>> {
        self.cut(end, if self.eager { 0 } else { PIECE_BYTES })
    }

    /// Puts back the chunk that was taken last.
    pub fn unread(&mut self, mut chunk: Chunk) {
        chunk.bytes.append(&mut self.pending);
        self.pending = chunk.bytes;
        self.lines_before = chunk.lines_before;
    }

    fn cut(&mut self, end: impl Fn(&[u8]) -> Option<usize>, size: usize) -> Result<Option<Chunk>> {
        self.read_up_to(size)?;
        let end = loop {
            match end(&self.pending) {
                Some(end) => break end,
                None if self.ended => break self.pending.len(),
                None if self.pending.len() > MAX_RECORD_BYTES => bail!(
                    "{}, line {}: a record is longer than {} MiB; look for a quote that is never \
                     closed, or a file with no line ends",
                    self.source.name,
                    self.lines_before + 1,
                    MAX_RECORD_BYTES >> 20
                ),
                // Growing by half keeps the search for the end of a long record linear.
                None if self.pending.len() > 1 << 20 => {
                    self.read_up_to(self.pending.len() * 3 / 2)?;
                }
                None => self.read_some()?,
            }
        };
        let rest = self.pending.split_off(end);
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        match bytes.last() {
            None => return Ok(None),
            Some(b'\n' | b'\r') => {}
            Some(_) => bytes.push(b'\n'),
        }
        let lines_before = self.lines_before;
        self.lines_before += count_lines(&bytes);
        Ok(Some(Chunk {
            bytes,
            file: Arc::clone(&self.source.name),
            lines_before,
        }))
    }

    fn read_some(&mut self) -> Result<()> {
        let unreadable = |error| anyhow!("cannot read {}: {error}", self.source.name);
        let bytes = self.reader.fill_buf().map_err(unreadable)?;
        let count = bytes.len();
        self.pending.extend_from_slice(bytes);
        self.reader.consume(count);
        self.ended = count == 0;
        Ok(())
    }

    fn read_up_to(&mut self, size: usize) -> Result<()> {
        let wanted = size.saturating_sub(self.pending.len());
        if wanted > 0 && !self.ended {
            self.pending.reserve(wanted + 1);
            let count = (self.reader.by_ref().take(wanted as u64))
                .read_to_end(&mut self.pending)
                .map_err(|error| anyhow!("cannot read {}: {error}", self.source.name))?;
            self.ended = count < wanted;
        }
        Ok(())
    }
}

/// The records of a text file, past whatever its reader took from the top.
pub struct Body {
    source: Source,
    options: ReadOptions,
    first_pass: Mutex<Option<Chunks>>,
}

impl Body {
    pub fn new(rest: Chunks, options: &ReadOptions) -> Self {
        Self {
            source: rest.source.clone(),
            options: ReadOptions {
                skip: rest.lines_before,
                ..options.clone()
            },
            first_pass: Mutex::new(Some(rest)),
        }
    }

    pub fn chunks(&self) -> Result<Chunks> {
        let mut first_pass = self.first_pass.lock();
        match (first_pass.take(), self.source.length) {
            (Some(chunks), _) => Ok(chunks),
            (None, Some(_)) => Chunks::open(self.source.clone(), &self.options),
            (None, None) => bail!(
                "the query reads {} twice; save it to a file first",
                self.source.name
            ),
        }
    }

    pub fn pieces(
        &self,
        end: impl Fn(&[u8]) -> Option<usize> + Send + 'static,
        decode: impl Fn(Chunk, &[usize]) -> Result<Batches> + Clone + Send + 'static,
    ) -> Result<Pieces> {
        let mut chunks = self.chunks()?;
        let length = self.source.length;
        let piece = move |chunk: Chunk| {
            let decode = decode.clone();
            Piece {
                share: length.map_or(0.0, |length| chunk.bytes.len() as f64 / length as f64),
                decode: Box::new(move |columns| decode(chunk, columns)),
            }
        };
        let next = move || chunks.next_chunk(&end).map(|chunk| chunk.map(&piece));
        Ok(Box::new(
            std::iter::repeat_with(next).map_while(Result::transpose),
        ))
    }
}

/// The length of the line end at the start of `bytes`.
pub fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Without a last CR, which may be half a CRLF.
pub fn settled(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r").unwrap_or(bytes)
}

fn after_first_line(bytes: &[u8]) -> Option<usize> {
    let end = memchr2(b'\n', b'\r', settled(bytes))?;
    Some(end + line_end_length(&bytes[end..]))
}

pub fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', settled(bytes)).map(|end| end + 1)
}

/// Lines without their ends.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr2(b'\n', b'\r', text.as_bytes())?);
        text = &rest[line_end_length(rest.as_bytes())..];
        Some(line)
    })
}

fn count_lines(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}
