//! The statements that name plugins, side files and functions.

use datafusion::sql::sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::warehouse::Name;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub enum Resource {
    Jar,
    File,
}

impl Resource {
    pub fn named(word: &str) -> Result<Self> {
        match word.to_uppercase().as_str() {
            "JAR" | "JARS" | "PLUGIN" | "PLUGINS" => Ok(Self::Jar),
            "FILE" | "FILES" => Ok(Self::File),
            "" => Err(Error::syntax("expected JAR, PLUGIN or FILE")),
            other => Err(Error::unsupported(
                other,
                "a resource is a JAR, PLUGIN or FILE",
            )),
        }
    }
}

pub struct CreateFunction {
    pub name: Name,
    pub temporary: bool,
    pub replace: bool,
    /// The function's name or alias in its plugin.
    pub class: String,
    pub jars: Vec<String>,
    pub files: Vec<String>,
}

/// What follows `CREATE [OR REPLACE] [TEMPORARY] FUNCTION`.
pub fn create(cursor: &mut Cursor, temporary: bool, replace: bool) -> Result<CreateFunction> {
    let name = cursor.name()?;
    cursor.expect("AS")?;
    let class = cursor.string()?;
    let (mut jars, mut files) = (Vec::new(), Vec::new());
    let mut more = cursor.take("USING");
    while more {
        match Resource::named(&cursor.word()?)? {
            Resource::Jar => jars.push(cursor.string()?),
            Resource::File => files.push(cursor.string()?),
        }
        more = cursor.parser.consume_token(&Token::Comma);
    }
    Ok(CreateFunction {
        name,
        temporary,
        replace,
        class,
        jars,
        files,
    })
}
