use datafusion::sql::sqlparser::parser::Parser;
use datafusion::sql::sqlparser::tokenizer::Token;

use super::tokens::{self, Tokens, is_word};
use crate::warehouse::Name;
use crate::{Error, Result};

/// sqlparser's parser, with the small pieces that Hive's own statements are made of.
pub struct Cursor {
    pub parser: Parser<'static>,
}

impl Cursor {
    pub fn new(tokens: Tokens) -> Self {
        Self {
            parser: tokens::parser(tokens),
        }
    }

    /// Whether these words, separated by spaces, come next.
    pub fn sees(&self, words: &str) -> bool {
        (words.split(' ').enumerate())
            .all(|(i, word)| is_word(&self.parser.peek_nth_token_ref(i).token, word))
    }

    /// Takes these words if they all come next.
    pub fn take(&mut self, words: &str) -> bool {
        let seen = self.sees(words);
        if seen {
            words.split(' ').for_each(|_| self.parser.advance_token());
        }
        seen
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        if self.take(words) {
            Ok(())
        } else {
            self.expected(words)
        }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        Ok(self
            .parser
            .expected_ref(what, self.parser.peek_token_ref())?)
    }

    pub fn peek(&self) -> &Token {
        &self.parser.peek_token_ref().token
    }

    pub fn end(&self) -> Result<()> {
        if *self.peek() == Token::EOF {
            Ok(())
        } else {
            self.expected("end of statement")
        }
    }

    /// The tokens not yet read.
    pub fn rest(self) -> Tokens {
        let read = self.parser.index();
        self.parser.into_tokens().into_iter().skip(read).collect()
    }

    pub fn string(&mut self) -> Result<String> {
        let Token::SingleQuotedString(text) = self.peek().clone() else {
            return self.expected("a string in quotes");
        };
        self.parser.advance_token();
        Ok(text)
    }

    /// The string that follows `words`, if they come next.
    pub fn string_after(&mut self, words: &str) -> Result<Option<String>> {
        self.take(words).then(|| self.string()).transpose()
    }

    /// A name in lower case, since Hive ignores case even inside backticks.
    pub fn word(&mut self) -> Result<String> {
        Ok(self.parser.parse_identifier()?.value.to_lowercase())
    }

    /// A name as it was typed, without the `default.` that may stand before it.
    pub fn unqualified(&mut self) -> Result<String> {
        let first = self.parser.parse_identifier()?.value;
        if !self.parser.consume_token(&Token::Period) {
            Ok(first)
        } else if first.eq_ignore_ascii_case("default") {
            Ok(self.parser.parse_identifier()?.value)
        } else {
            Err(only_default(&first))
        }
    }

    /// The name of a table or function.
    pub fn name(&mut self) -> Result<Name> {
        Name::new(&self.unqualified()?)
    }

    /// `(item, item, ...)`
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parser.expect_token(&Token::LParen)?;
        let mut items = vec![item(self)?];
        while self.parser.consume_token(&Token::Comma) {
            items.push(item(self)?);
        }
        self.parser.expect_token(&Token::RParen)?;
        Ok(items)
    }

    /// Refuses, by name, any of these clauses that comes next.
    pub fn refuse(&self, clauses: &[&str], way_out: &str) -> Result<()> {
        match clauses.iter().find(|clause| self.sees(clause)) {
            Some(clause) => Err(Error::unsupported(clause, way_out)),
            None => Ok(()),
        }
    }
}

pub fn only_default(database: &str) -> Error {
    let way_out = "a warehouse has one database, default, so use another --warehouse";
    Error::unsupported(format_args!("the database {database}"), way_out)
}
