//! The statements that define and fill tables.

use datafusion::sql::sqlparser::ast::Query;
use datafusion::sql::sqlparser::tokenizer::Token;

use super::Command;
use super::cursor::Cursor;
use super::tokens::{self, Tokens};
use crate::storage::{Format, TextFormat};
use crate::types::{self, Column};
use crate::warehouse::{Definition, Name};
use crate::{Error, Result};

const NO_PARTITIONS: &str = "tables have no partitions or buckets, so use an ordinary column";

pub struct CreateTable {
    pub name: Name,
    pub if_not_exists: bool,
    /// It has no columns if `query` gives them, and its location is as typed.
    pub definition: Definition,
    pub query: Option<Box<Query>>,
}

pub struct Load {
    pub source: String,
    pub overwrite: bool,
    pub table: Name,
}

/// What follows `CREATE [EXTERNAL] TABLE`.
pub fn create(mut cursor: Cursor, external: bool) -> Result<CreateTable> {
    let if_not_exists = cursor.take("IF NOT EXISTS");
    let name = cursor.name()?;
    let columns = if *cursor.peek() == Token::LParen {
        cursor.list(column)?
    } else {
        Vec::new()
    };
    cursor.refuse(
        &["LIKE"],
        "list the columns, or use CREATE TABLE ... AS SELECT",
    )?;
    cursor.string_after("COMMENT")?;
    cursor.refuse(
        &["PARTITIONED BY", "CLUSTERED BY", "SKEWED BY"],
        NO_PARTITIONS,
    )?;
    let mut format = format(&mut cursor)?;
    let location = cursor.string_after("LOCATION")?;
    let mut strict = true;
    if cursor.take("TBLPROPERTIES") {
        cursor.list(|cursor| {
            let key = cursor.string()?;
            cursor.parser.expect_token(&Token::Eq)?;
            property(&key, &cursor.string()?, &mut format, &mut strict)
        })?;
    }
    let query = if columns.is_empty() {
        if !cursor.take("AS") {
            return cursor.expected("a list of columns, or AS and a query");
        }
        Some(query(cursor.rest())?)
    } else {
        cursor.end()?;
        None
    };
    let external = external || location.is_some();
    let definition = Definition {
        columns,
        format,
        strict,
        external,
        location,
    };
    Ok(CreateTable {
        name,
        if_not_exists,
        definition,
        query,
    })
}

fn column(cursor: &mut Cursor) -> Result<Column> {
    let constraints = [
        "NOT NULL",
        "PRIMARY KEY",
        "FOREIGN KEY",
        "UNIQUE",
        "DEFAULT",
        "CHECK",
    ];
    let name = cursor.word()?;
    let data_type = types::from_sql(&cursor.parser.parse_data_type()?)?;
    cursor.refuse(&constraints, "tables have no constraints, so leave it out")?;
    let comment = cursor.string_after("COMMENT")?.unwrap_or_default();
    Ok(Column {
        name,
        data_type,
        comment,
    })
}

/// `[ROW FORMAT DELIMITED ...] [STORED AS ...]`
fn format(cursor: &mut Cursor) -> Result<Format> {
    let way_out = "use ROW FORMAT DELIMITED with STORED AS TEXTFILE, or STORED AS PARQUET";
    cursor.refuse(&["ROW FORMAT SERDE", "STORED BY"], way_out)?;
    let mut text = TextFormat::default();
    if cursor.take("ROW FORMAT DELIMITED") {
        while delimited_clause(cursor, &mut text)? {}
    }
    if !cursor.take("STORED AS") || cursor.take("TEXTFILE") {
        Ok(Format::Text(text))
    } else if cursor.take("PARQUET") {
        Ok(Format::Parquet)
    } else {
        let name = cursor.word()?.to_uppercase();
        Err(Error::unsupported(
            format_args!("STORED AS {name}"),
            way_out,
        ))
    }
}

fn delimited_clause(cursor: &mut Cursor, format: &mut TextFormat) -> Result<bool> {
    if let Some(text) = cursor.string_after("FIELDS TERMINATED BY")? {
        format.field = delimiter(&text)?;
    } else if let Some(text) = cursor.string_after("ESCAPED BY")? {
        format.escape = Some(delimiter(&text)?);
    } else if let Some(text) = cursor.string_after("COLLECTION ITEMS TERMINATED BY")? {
        format.item = delimiter(&text)?;
    } else if let Some(text) = cursor.string_after("MAP KEYS TERMINATED BY")? {
        format.key = delimiter(&text)?;
    } else if let Some(text) = cursor.string_after("NULL DEFINED AS")? {
        format.null = text;
    } else if let Some(text) = cursor.string_after("LINES TERMINATED BY")? {
        if !matches!(text.as_str(), "\n" | "10") {
            let way_out = r"leave it out: \n, \r\n and \r all end a line";
            return Err(Error::unsupported(
                format_args!("LINES TERMINATED BY {text:?}"),
                way_out,
            ));
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// One ASCII character or, as in Hive, its number.
fn delimiter(text: &str) -> Result<u8> {
    let byte = match text.as_bytes() {
        [byte] if !byte.is_ascii_digit() => Some(*byte),
        _ => text.parse().ok(),
    };
    byte.filter(|byte| byte.is_ascii() && !matches!(byte, b'\n' | b'\r'))
        .ok_or_else(|| {
            let way_out = "give one ASCII character that does not end a line";
            Error::unsupported(format_args!("the delimiter {text:?}"), way_out)
        })
}

/// Applies a table property. Those that would not change the rows in Hive are passed over.
fn property(key: &str, value: &str, format: &mut Format, strict: &mut bool) -> Result<()> {
    let invalid = |wanted| Error::statement(format_args!("{key} must be {wanted}, not {value:?}"));
    match (key.to_lowercase().as_str(), format) {
        ("malformed.fields", _) => {
            *strict = match value.to_lowercase().as_str() {
                "error" => true,
                "null" => false,
                _ => return Err(invalid("'error' or 'null'")),
            }
        }
        ("skip.header.line.count", Format::Text(text)) => {
            text.header_lines = value
                .parse()
                .map_err(|_| invalid("a number from 0 to 65535"))?;
        }
        ("serialization.null.format", Format::Text(text)) => text.null = value.into(),
        ("field.delim", Format::Text(text)) => text.field = delimiter(value)?,
        ("serialization.encoding", _) if value.replace('-', "").eq_ignore_ascii_case("utf8") => {}
        (known, _)
            if known.starts_with("skip.")
                || known.starts_with("serialization.")
                || known.ends_with(".delim")
                || known == "external" =>
        {
            let way_out = "see the table properties in docs/shell.md";
            return Err(Error::unsupported(
                format_args!("the property {key} of this table"),
                way_out,
            ));
        }
        _ => {}
    }
    Ok(())
}

/// What follows `LOAD DATA`.
pub fn load(cursor: &mut Cursor) -> Result<Load> {
    cursor.take("LOCAL");
    cursor.expect("INPATH")?;
    let source = cursor.string()?;
    let overwrite = cursor.take("OVERWRITE");
    cursor.expect("INTO TABLE")?;
    let table = cursor.name()?;
    cursor.refuse(&["PARTITION"], NO_PARTITIONS)?;
    Ok(Load {
        source,
        overwrite,
        table,
    })
}

/// Takes apart a statement whose `INSERT` is at `at`. Hive allows `WITH` or `FROM` before it.
pub fn insert(mut tokens: Tokens, at: usize) -> Result<Command> {
    let mut cursor = Cursor::new(tokens.split_off(at));
    let remaining_query = |cursor: Cursor| query([tokens, cursor.rest()].concat());
    if cursor.take("INSERT OVERWRITE DIRECTORY") || cursor.take("INSERT OVERWRITE LOCAL DIRECTORY")
    {
        let (path, format) = (cursor.string()?, format(&mut cursor)?);
        return Ok(Command::InsertIntoDirectory {
            path,
            format,
            query: remaining_query(cursor)?,
        });
    }
    let overwrite = cursor.take("INSERT OVERWRITE");
    if !overwrite {
        cursor.expect("INSERT INTO")?;
    }
    cursor.take("TABLE");
    let name = cursor.name()?;
    cursor.refuse(&["PARTITION"], NO_PARTITIONS)?;
    let second = &cursor.parser.peek_nth_token_ref(1).token;
    let subquery = ["SELECT", "WITH", "VALUES"]
        .iter()
        .any(|word| tokens::is_word(second, word));
    let listed = *cursor.peek() == Token::LParen && !subquery;
    let columns = if listed {
        cursor.list(Cursor::word)?
    } else {
        Vec::new()
    };
    Ok(Command::InsertIntoTable {
        name,
        overwrite,
        columns,
        query: remaining_query(cursor)?,
    })
}

fn query(tokens: Tokens) -> Result<Box<Query>> {
    let mut cursor = Cursor::new(tokens::respell(&tokens)?);
    let query = cursor.parser.parse_query()?;
    cursor.end()?;
    Ok(query)
}
