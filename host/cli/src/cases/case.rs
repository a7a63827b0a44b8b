//! The keys of a case.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use wasm_udf_host::{FunctionKind, Type};

use super::type_names;
use crate::json::{Json, complaint};

const EXAMPLE: &str = r#"a case is one line, such as {"args": [1], "expect": 2}"#;
const KEYS: &[&str] = &[
    "args",
    "rows",
    "expect",
    "error",
    "types",
    "files",
    "unordered",
    "tolerance",
    "note",
];

pub struct Case<'a> {
    /// Each holds all the arguments. Only an aggregate has other than one.
    pub rows: Vec<Vec<Json<'a>>>,
    /// Gives the constants and, where there are no rows, the types.
    pub sample: Vec<Json<'a>>,
    pub types: Vec<Option<Type>>,
    pub files: Vec<Cow<'a, str>>,
    pub expected: Expected<'a>,
    pub unordered: bool,
    pub tolerance: f64,
}

pub enum Expected<'a> {
    Value(Json<'a>),
    /// A part of the message.
    Error(Cow<'a, str>),
}

impl<'a> Case<'a> {
    pub fn parse(line: &'a str, kind: FunctionKind) -> Result<Self> {
        let case = Json::parse(line)
            .map_err(|error| anyhow!("not valid JSON: {}; {EXAMPLE}", complaint(&error)))?;
        let Json::Object(members) = &case else {
            bail!("this is not an object; {EXAMPLE}");
        };
        if let Some((key, _)) = members.iter().find(|(key, _)| !KEYS.contains(&&**key)) {
            bail!(
                "a case has no key `{key}`; its keys are {}",
                KEYS.join(", ")
            );
        }

        let (rows, sample) = rows(&case, kind)?;
        let types = optional_list(&case, "types")?
            .iter()
            .map(|name| match name {
                Json::Null => Ok(None),
                name => type_names::parse(&text(name, "types")?).map(Some),
            });
        let types = types.collect::<Result<Vec<_>>>()?;
        if types.len() > sample.len() {
            bail!("`types` names more types than there are arguments");
        }
        let files = optional_list(&case, "files")?
            .iter()
            .map(|name| text(name, "files"));
        Ok(Self {
            rows,
            sample,
            types,
            files: files.collect::<Result<_>>()?,
            expected: match (case.get("expect"), case.get("error")) {
                (Some(value), None) => Expected::Value(value.clone()),
                (None, Some(part)) => Expected::Error(text(part, "error")?),
                _ => bail!("a case has either `expect` or `error`; {EXAMPLE}"),
            },
            unordered: match case.get("unordered") {
                None => false,
                Some(&Json::Boolean(unordered)) => unordered,
                Some(_) => bail!("`unordered` takes true or false"),
            },
            tolerance: match case.get("tolerance") {
                None => 0.0,
                Some(Json::Number(digits)) => digits.parse()?,
                Some(_) => bail!("`tolerance` takes a number, such as 0.01 for 1%"),
            },
        })
    }

    /// The call, for a report.
    pub fn call(&self, function: &str) -> String {
        let arguments: Vec<_> = self.sample.iter().map(Json::to_string).collect();
        let call = format!("{function}({})", arguments.join(", "));
        match self.rows.len() {
            0 => format!("{function} over no rows"),
            1 => call,
            count => format!(
                "{call} and {}",
                crate::report::counted(count - 1, "more row")
            ),
        }
    }
}

type Row<'a> = Vec<Json<'a>>;

fn rows<'a>(case: &Json<'a>, kind: FunctionKind) -> Result<(Vec<Row<'a>>, Row<'a>)> {
    let arguments = case
        .get("args")
        .map(|arguments| list(arguments, "args"))
        .transpose()?;
    let Some(rows) = case.get("rows") else {
        let arguments = arguments.with_context(|| format!("`args` is missing; {EXAMPLE}"))?;
        return Ok((vec![arguments.to_vec()], arguments.to_vec()));
    };
    if kind != FunctionKind::Aggregate {
        bail!("`rows` is for aggregates; a {kind} function takes `args`");
    }
    let rows = list(rows, "rows")?
        .iter()
        .map(|row| Ok(list(row, "each of rows")?.to_vec()));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let sample = (rows.first().map(Vec::as_slice).or(arguments))
        .context("with no rows, give `args` as well, for the arguments' types and constants")?
        .to_vec();
    if rows.iter().any(|row| row.len() != sample.len()) {
        bail!("the rows differ in length; each holds all the arguments");
    }
    Ok((rows, sample))
}

fn list<'j, 'a>(value: &'j Json<'a>, key: &str) -> Result<&'j [Json<'a>]> {
    match value {
        Json::List(items) => Ok(items),
        other => bail!("{key} takes a list, as in [{other}]"),
    }
}

fn optional_list<'j, 'a>(case: &'j Json<'a>, key: &str) -> Result<&'j [Json<'a>]> {
    case.get(key).map_or(Ok(&[]), |value| list(value, key))
}

fn text<'a>(value: &Json<'a>, key: &str) -> Result<Cow<'a, str>> {
    match value {
        Json::Text(text) => Ok(text.clone()),
        other => bail!("`{key}` takes text in quotes, not {other}"),
    }
}

impl fmt::Display for Expected<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(out),
            Self::Error(part) => write!(out, "an error that says `{part}`"),
        }
    }
}
