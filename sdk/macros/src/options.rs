//! What `#[udf(...)]` says about a whole function.

use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{LitStr, Result};

use crate::syntax::fail;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Scalar,
    Columns,
    Table,
    Aggregate,
}

#[derive(Default)]
pub struct Options {
    pub kind: Kind,
    pub name: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub column: Option<LitStr>,
    pub volatile: bool,
    pub nanoseconds: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|meta| options.add(&meta)).parse2(tokens)?;
        match &options.column {
            Some(column) if options.kind != Kind::Table => fail(
                column,
                "only a table function names its column; add `table` or remove this",
            ),
            _ => Ok(options),
        }
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key(meta).as_str() {
            "name" if self.name.is_some() => {
                return Err(meta.error("a function has one `name`; give others with `alias`"));
            }
            "name" => {
                let name = text(meta, "name = \"my_function\"")?;
                if !is_sql_name(&name.value()) {
                    return fail(name, NAME_RULE);
                }
                self.name = Some(name);
            }
            "alias" => {
                let alias = text(meta, "alias = \"com.example.MyFunction\"")?;
                if !alias.value().split('.').all(is_sql_name) {
                    return fail(
                        alias,
                        format!("an alias is names joined by dots; {NAME_RULE}"),
                    );
                }
                self.aliases.push(alias);
            }
            "column" => self.column = Some(text(meta, "column = \"word\"")?),
            "volatile" => self.volatile = flag(meta)?,
            "nanoseconds" => self.nanoseconds = flag(meta)?,
            "columns" => self.set_kind(meta, Kind::Columns)?,
            "table" => self.set_kind(meta, Kind::Table)?,
            "aggregate" => self.set_kind(meta, Kind::Aggregate)?,
            _ => {
                return Err(meta.error(
                    "unknown option; write `name`, `alias`, `volatile`, `nanoseconds`, `table`, \
                     `column`, `aggregate` or `columns`",
                ));
            }
        }
        Ok(())
    }

    fn set_kind(&mut self, meta: &ParseNestedMeta<'_>, kind: Kind) -> Result<()> {
        flag(meta)?;
        if std::mem::replace(&mut self.kind, kind) != Kind::Scalar {
            return Err(meta.error("write only one of `table`, `aggregate` and `columns`"));
        }
        Ok(())
    }
}

pub const NAME_RULE: &str =
    "a SQL name has only ASCII letters, digits and `_`, and does not start with a digit";

pub fn is_sql_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn key(meta: &ParseNestedMeta<'_>) -> String {
    meta.path
        .get_ident()
        .map(ToString::to_string)
        .unwrap_or_default()
}

pub fn text(meta: &ParseNestedMeta<'_>, example: &str) -> Result<LitStr> {
    (meta.value().and_then(|value| value.parse())).or_else(|_| {
        fail(
            &meta.path,
            format!("this takes text in quotes, as in `{example}`"),
        )
    })
}

pub fn flag(meta: &ParseNestedMeta<'_>) -> Result<bool> {
    if meta.input.is_empty() || meta.input.peek(syn::Token![,]) {
        return Ok(true);
    }
    fail(
        &meta.path,
        format!("this takes no value; write just `{}`", key(meta)),
    )
}
