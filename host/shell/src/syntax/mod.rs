//! Reads one statement. Hive's own become a [`Command`]; the rest go to DataFusion's parser.

mod cursor;
mod dialect;
mod functions;
mod quoting;
mod tables;
mod tokens;

use datafusion::sql::parser::{DFParserBuilder, Statement};
use datafusion::sql::sqlparser::ast::{Expr, Query, Select};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use wasm_udf_host::Type;

use crate::storage::Format;
use crate::warehouse::Name;
use crate::{Error, Result, types};
use cursor::Cursor;
pub use functions::{CreateFunction, Resource};
pub use quoting::{is_plain, normalized, quote_name, quote_string};
pub use tables::{CreateTable, Load};
use tokens::{begins, tokenize, top_level};

/// The one variable of Hive's that a path may hold.
pub const WAREHOUSE_VARIABLE: &str = "${hiveconf:hive.metastore.warehouse.dir}";
const SEE_DOCS: &str = "docs/shell.md lists the statements that are";

pub enum Command {
    Add(Resource, Vec<String>),
    List(Resource),
    CreateFunction(CreateFunction),
    DropFunction {
        name: Name,
        temporary: bool,
        if_exists: bool,
    },
    ShowFunctions(Option<String>),
    DescribeFunction {
        name: String,
        extended: bool,
    },
    CreateTable(CreateTable),
    DropTable {
        name: Name,
        if_exists: bool,
    },
    ShowTables(Option<String>),
    DescribeTable(String),
    Load(Load),
    InsertIntoTable {
        name: Name,
        overwrite: bool,
        columns: Vec<String>,
        query: Box<Query>,
    },
    InsertIntoDirectory {
        path: String,
        format: Format,
        query: Box<Query>,
    },
    /// Sets `hive.cli.print.header`, or shows it.
    PrintHeader(Option<bool>),
    ListDirectory(Vec<String>),
    Nothing,
    DataFusion(Statement),
}

/// `text` is one statement from [`split`](crate::split).
pub fn parse(text: &str) -> Result<Command> {
    refuse_variables(text)?;
    let (verb, rest) = first_word(text);
    match verb.to_uppercase().as_str() {
        "ADD" => {
            let (resource, paths) = first_word(rest);
            match (Resource::named(resource), bare_words(paths)) {
                (Ok(_), paths) if paths.is_empty() => Err(Error::syntax("ADD needs a path")),
                (Ok(resource), paths) => Ok(Command::Add(resource, paths)),
                (Err(error), _) => Err(error.within("ADD")),
            }
        }
        "DFS" => match first_word(rest) {
            ("-ls", paths) => Ok(Command::ListDirectory(bare_words(paths))),
            (other, _) => Err(Error::unsupported(
                format_args!("dfs {other}"),
                "only dfs -ls is",
            )),
        },
        "SET"
            if !rest.starts_with("datafusion.")
                && !first_word(rest).0.eq_ignore_ascii_case("time") =>
        {
            set(rest)
        }
        "SOURCE" => Err(Error::unsupported("SOURCE", "run the file with -f")),
        _ if verb.starts_with('!') => Err(Error::unsupported("! (running a program)", SEE_DOCS)),
        _ => sql(text),
    }
}

/// Reads a statement as DataFusion's, even one that [`parse`] would take for Hive's.
pub fn parse_for_datafusion(text: &str) -> Result<Statement> {
    let builder = DFParserBuilder::new(tokens::respell(&tokenize(text)?)?);
    let mut statements = builder
        .with_dialect(&dialect::Hive)
        .build()?
        .parse_statements()?;
    statements
        .pop_front()
        .ok_or_else(|| Error::syntax("expected a statement"))
}

pub fn parse_type(text: &str) -> Result<Type> {
    types::from_sql(&tokens::parser(tokenize(text)?).parse_data_type()?)
}

pub fn parse_select(text: &str) -> Result<Select> {
    Ok(tokens::parser(tokenize(text)?).parse_select()?)
}

pub fn parse_expression(text: &str) -> Result<Expr> {
    Ok(tokens::parser(tokenize(text)?).parse_expr()?)
}

/// Hive would substitute these even inside a string, so leaving them would change the answer.
fn refuse_variables(text: &str) -> Result<()> {
    for (at, _) in text.match_indices("${") {
        let rest = &text[at..];
        let spaces = ["hiveconf:", "hivevar:", "env:", "system:"];
        if spaces.iter().any(|space| rest[2..].starts_with(space))
            && !rest.starts_with(WAREHOUSE_VARIABLE)
        {
            let variable = rest.split_inclusive('}').next().unwrap_or(rest);
            return Err(Error::unsupported(
                format_args!("the variable {variable}"),
                "write its value",
            ));
        }
    }
    Ok(())
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Words between spaces. One in quotes may hold spaces.
fn bare_words(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let quoted = matches!(first, '\'' | '"')
            .then(|| text[1..].split_once(first))
            .flatten();
        let (word, rest) = quoted.unwrap_or_else(|| first_word(text));
        words.push(word.to_owned());
        text = rest.trim_start();
    }
    words
}

fn set(assignment: &str) -> Result<Command> {
    let (key, value) = assignment.split_once('=').unwrap_or((assignment, ""));
    let key = key.trim();
    if !key.eq_ignore_ascii_case("hive.cli.print.header") {
        let way_out = "the settings are hive.cli.print.header and DataFusion's, datafusion.*";
        return Err(Error::unsupported(format!("SET {key}").trim_end(), way_out));
    }
    match value
        .trim()
        .trim_matches(['\'', '"'])
        .to_lowercase()
        .as_str()
    {
        "" => Ok(Command::PrintHeader(None)),
        "true" => Ok(Command::PrintHeader(Some(true))),
        "false" => Ok(Command::PrintHeader(Some(false))),
        other => Err(Error::statement(format_args!(
            "{key} must be true or false, not {other}"
        ))),
    }
}

fn sql(text: &str) -> Result<Command> {
    let tokens = tokenize(text)?;
    if ["INSERT", "WITH", "FROM"]
        .iter()
        .any(|verb| begins(&tokens, verb))
    {
        let is_insert = |&at: &usize| {
            begins(&tokens[at..], "INSERT INTO") || begins(&tokens[at..], "INSERT OVERWRITE")
        };
        match top_level(&tokens).filter(is_insert).collect::<Vec<_>>()[..] {
            [] => {}
            [at] => return tables::insert(tokens, at),
            _ => {
                return Err(Error::unsupported(
                    "a multi-table INSERT",
                    "write one INSERT for each",
                ));
            }
        }
    }
    if is_for_datafusion(&tokens) {
        return parse_for_datafusion(text).map(Command::DataFusion);
    }
    let mut cursor = Cursor::new(tokens);
    let external = cursor.take("CREATE EXTERNAL TABLE");
    if external || cursor.take("CREATE TABLE") {
        return tables::create(cursor, external).map(Command::CreateTable);
    }
    let Some(command) = simple_command(&mut cursor)? else {
        return Err(unknown(&cursor.parser.into_tokens()));
    };
    cursor.end()?;
    Ok(command)
}

fn simple_command(cursor: &mut Cursor) -> Result<Option<Command>> {
    Ok(Some(if cursor.take("CREATE") {
        let (replace, temporary) = (cursor.take("OR REPLACE"), cursor.take("TEMPORARY"));
        if !cursor.take("FUNCTION") {
            return Ok(None);
        }
        Command::CreateFunction(functions::create(cursor, temporary, replace)?)
    } else if cursor.take("DROP TABLE") {
        let (if_exists, name) = (cursor.take("IF EXISTS"), cursor.name()?);
        cursor.take("PURGE");
        Command::DropTable { name, if_exists }
    } else if cursor.take("DROP") {
        let temporary = cursor.take("TEMPORARY");
        if !cursor.take("FUNCTION") {
            return Ok(None);
        }
        let (if_exists, name) = (cursor.take("IF EXISTS"), cursor.name()?);
        Command::DropFunction {
            name,
            temporary,
            if_exists,
        }
    } else if cursor.take("SHOW FUNCTIONS") {
        Command::ShowFunctions(pattern(cursor)?)
    } else if cursor.take("SHOW TABLES") {
        cursor.take("IN default");
        Command::ShowTables(pattern(cursor)?)
    } else if cursor.take("DESCRIBE") || cursor.take("DESC") {
        if cursor.take("FUNCTION") {
            let extended = cursor.take("EXTENDED");
            Command::DescribeFunction {
                name: cursor.unqualified()?,
                extended,
            }
        } else if ["EXTENDED", "FORMATTED", "DATABASE", "SCHEMA"]
            .iter()
            .any(|w| cursor.sees(w))
            && cursor.parser.peek_nth_token_ref(1).token != Token::EOF
        {
            return Ok(None);
        } else {
            Command::DescribeTable(cursor.unqualified()?)
        }
    } else if cursor.take("LOAD DATA") {
        Command::Load(tables::load(cursor)?)
    } else if cursor.take("LIST") {
        Command::List(Resource::named(&cursor.word()?).map_err(|error| error.within("LIST"))?)
    } else if cursor.take("USE") {
        match cursor.word()?.as_str() {
            "default" => Command::Nothing,
            other => return Err(cursor::only_default(other).within("USE")),
        }
    } else {
        return Ok(None);
    }))
}

fn pattern(cursor: &mut Cursor) -> Result<Option<String>> {
    (cursor.take("LIKE") || *cursor.peek() != Token::EOF)
        .then(|| cursor.word())
        .transpose()
}

fn is_for_datafusion(tokens: &[TokenWithSpan]) -> bool {
    const STARTS: &str = "SELECT,WITH,VALUES,FROM,EXPLAIN,COPY,SET,RESET datafusion,PREPARE,\
        EXECUTE,DEALLOCATE,CREATE VIEW,CREATE OR REPLACE VIEW,DROP VIEW,DESCRIBE SELECT,\
        DESC SELECT,CREATE UNBOUNDED,CREATE OR REPLACE EXTERNAL,SHOW ALL,SHOW datafusion";
    let holds = |words| top_level(tokens).any(|at| begins(&tokens[at..], words));
    // DataFusion's external tables have formats of their own, and may leave out the columns.
    let datafusions_table = || {
        [
            "STORED AS CSV",
            "STORED AS JSON",
            "STORED AS ARROW",
            "OPTIONS",
        ]
        .into_iter()
        .any(holds)
            || holds("STORED AS PARQUET LOCATION")
                && !holds("SELECT")
                && tokens.iter().all(|token| token.token != Token::LParen)
    };
    STARTS.split(',').any(|start| begins(tokens, start))
        || tokens
            .first()
            .is_some_and(|first| first.token == Token::LParen)
        || begins(tokens, "CREATE EXTERNAL TABLE") && datafusions_table()
}

/// Names a statement by its leading keywords.
fn unknown(tokens: &[TokenWithSpan]) -> Error {
    const VERBS: &str = "ABORT ALTER ANALYZE COMMIT CREATE DELETE DESC DESCRIBE DROP EXPORT GRANT \
        IMPORT KILL LOCK MERGE MSCK RELOAD REPL RESET REVOKE ROLLBACK SHOW START TRUNCATE UNLOCK UPDATE";
    const MODIFIERS: &str = "CREATE OR REPLACE TEMPORARY EXTERNAL MATERIALIZED TRANSACTIONAL";
    let word = |at: usize| {
        tokens
            .get(at)
            .map(|t| t.to_string().to_uppercase())
            .unwrap_or_default()
    };
    let among = |words: &str, at| words.split(' ').any(|known| known == word(at));
    if !among(VERBS, 0) {
        return Error::syntax(format_args!("no statement begins with {}", word(0)));
    }
    let last = if word(0) == "UPDATE" {
        0
    } else {
        (1..).find(|&at| !among(MODIFIERS, at)).unwrap_or(1)
    };
    let name: Vec<_> = (0..=last).map(word).collect();
    Error::unsupported(name.join(" ").trim_end(), SEE_DOCS)
}
