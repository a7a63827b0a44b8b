//! Files as tables. A file is read in pieces that any core can decode.

mod delimited;
mod json_lines;
mod json_schema;
mod lines;
mod parquet;
mod source;
mod table;
mod text;

use std::path::Path;

use anyhow::Result;
use clap::{Args, ValueEnum};
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use encoding_rs::Encoding;

pub use source::Source;
pub use table::{FileTable, FileTables, NextPiece};
pub use text::read_text;

const BATCH_ROWS: usize = 8192;
/// Also decides the size of row groups in Parquet output, which has one for each piece.
const PIECE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum InputFormat {
    Csv,
    Tsv,
    Jsonl,
    Parquet,
    /// One column, `line`
    Text,
}

impl InputFormat {
    pub fn from_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "parquet" | "pq" => Self::Parquet,
            "txt" | "text" | "log" => Self::Text,
            _ => return None,
        })
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading files")]
pub struct ReadOptions {
    /// How to read the input [default: by its extension, else text]
    #[arg(long, value_name = "FORMAT")]
    pub input_format: Option<InputFormat>,

    /// The input's encoding, such as windows-1252 [default: UTF-8, or as its byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,

    /// Leave out this many lines at the top of the input
    #[arg(
        long,
        value_name = "LINES",
        default_value_t = 0,
        hide_default_value = true
    )]
    pub skip: u64,

    /// The separator in CSV input: one character, or `tab` [default: the one in its header]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub delimiter: Option<u8>,

    /// Names for the columns of CSV or TSV input that has no header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub columns: Vec<String>,

    /// Read quotes in CSV or TSV input as ordinary characters
    #[arg(long)]
    pub no_quotes: bool,

    /// Wait for whole pieces from a pipe, where rows would otherwise go on as they arrive.
    #[arg(skip)]
    pub whole_pieces: bool,
}

impl ReadOptions {
    pub fn format_of(&self, source: &Source) -> InputFormat {
        self.input_format.unwrap_or_else(|| match source.format() {
            InputFormat::Text if self.implies_csv() => InputFormat::Csv,
            suggested => suggested,
        })
    }

    pub fn implies_csv(&self) -> bool {
        self.delimiter.is_some() || !self.columns.is_empty()
    }
}

pub fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as windows-1252, utf-16le or shift_jis")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote, or `tab`"),
    }
}

type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;
type Decode = Box<dyn FnOnce(&[usize]) -> Result<Batches> + Send>;
pub type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

/// Some rows of a file, not yet decoded.
pub struct Piece {
    /// How much of the file this is, from 0 to 1; 0 in a pipe.
    pub share: f64,
    /// Takes the wanted columns' positions, in rising order.
    decode: Decode,
}

trait Reader: Send + Sync {
    fn schema(&self) -> SchemaRef;

    /// Starts a pass over the rows.
    fn pieces(&self) -> Result<Pieces>;
}

fn reader(source: Source, format: InputFormat, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    Ok(match format {
        InputFormat::Csv => Box::new(delimited::Delimited::open(source, b',', options)?),
        InputFormat::Tsv => Box::new(delimited::Delimited::open(source, b'\t', options)?),
        InputFormat::Jsonl => Box::new(json_lines::JsonLines::open(source, options)?),
        InputFormat::Parquet => Box::new(parquet::Parquet::open(source)?),
        InputFormat::Text => Box::new(lines::Lines::open(source, options)?),
    })
}
