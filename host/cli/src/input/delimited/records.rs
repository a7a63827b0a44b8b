//! The fields of a chunk's records.

use std::fmt::Display;

use anyhow::{Error, Result};
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::dialect::Dialect;
use crate::input::text::{Chunk, line_end_length};

pub struct Records {
    chunk: Chunk,
    dialect: Dialect,
    parser: Reader,
    /// Where the record that was read last begins.
    record: usize,
    next: usize,
    field: Vec<u8>,
}

impl Records {
    pub fn new(chunk: Chunk, dialect: Dialect) -> Result<Self> {
        chunk.text()?;
        let mut parser = ReaderBuilder::new();
        parser.delimiter(dialect.delimiter).quoting(dialect.quotes);
        Ok(Self {
            chunk,
            dialect,
            parser: parser.build(),
            record: 0,
            next: 0,
            field: vec![0; 1024],
        })
    }

    pub fn is_empty(&self) -> bool {
        self.next == self.chunk.bytes.len()
    }

    pub fn skip_blank_lines(&mut self) {
        loop {
            let rest = &self.chunk.bytes[self.next..];
            let is_blank = |byte: &&u8| b" \t".contains(byte) && **byte != self.dialect.delimiter;
            let blanks = rest.iter().take_while(is_blank).count();
            match line_end_length(&rest[blanks..]) {
                0 => return,
                end => self.next += blanks + end,
            }
        }
    }

    /// Gives `take` each field of the next record with its position, and counts them.
    pub fn read(&mut self, mut take: impl FnMut(usize, Option<&[u8]>)) -> Result<usize> {
        self.record = self.next;
        if self.chunk.bytes[self.next..].starts_with("\u{feff}".as_bytes()) {
            return Err(self.error(
                "it starts with a byte-order mark, as where files were joined; read them one by one",
            ));
        }
        if let empty_line @ 1.. = line_end_length(&self.chunk.bytes[self.next..]) {
            self.next += empty_line;
            take(0, None);
            return Ok(1);
        }
        let mut position = 0;
        loop {
            if self.dialect.padded && position > 0 && self.chunk.bytes[self.next] == b' ' {
                self.next += 1;
            }
            let start = self.next;
            let (length, record_end) = self.read_field()?;
            let written = &self.chunk.bytes[start..self.next - 1];
            let value = &self.field[..length];
            if self.dialect.quotes && written.first() == Some(&b'"') {
                // The parser would take `"a" b` for `a b`.
                let doubled = value.iter().filter(|&&byte| byte == b'"').count();
                if !written.ends_with(b"\"") || written.len() != value.len() + doubled + 2 {
                    return Err(self.bad_quote("text follows a closing quote"));
                }
            }
            take(position, (!written.is_empty()).then_some(value));
            position += 1;
            if record_end {
                self.next += line_end_length(&self.chunk.bytes[self.next - 1..]) - 1;
                return Ok(position);
            }
        }
    }

    fn read_field(&mut self) -> Result<(usize, bool)> {
        let mut length = 0;
        while !self.is_empty() {
            let input = &self.chunk.bytes[self.next..];
            let (result, read, written) = self.parser.read_field(input, &mut self.field[length..]);
            self.next += read;
            length += written;
            match result {
                ReadFieldResult::Field { record_end } => return Ok((length, record_end)),
                ReadFieldResult::OutputFull => self.field.resize(length * 2, 0),
                ReadFieldResult::InputEmpty | ReadFieldResult::End => break,
            }
        }
        Err(self.bad_quote("a quote is never closed"))
    }

    fn bad_quote(&self, problem: &str) -> Error {
        self.error(format_args!(
            "{problem}. Inside quotes, write a quote twice; if this file's quotes are ordinary \
             characters, pass --no-quotes"
        ))
    }

    /// An error about the record that was read last.
    pub fn error(&self, message: impl Display) -> Error {
        self.chunk.error(self.record, message)
    }
}
