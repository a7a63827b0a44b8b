//! Tokenizing, and the Hive spellings that are easiest to translate before parsing.

use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::dialect::Hive;
use super::quoting::unescape;
use crate::{Error, Result};

pub type Tokens = Vec<TokenWithSpan>;

/// The tokens of `text` without white space, each string single-quoted and unescaped.
pub fn tokenize(text: &str) -> Result<Tokens> {
    let mut tokenizer = Tokenizer::new(&Hive, text).with_unescape(false);
    let mut tokens = tokenizer
        .tokenize_with_location()
        .map_err(ParserError::from)?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    for TokenWithSpan { token, .. } in &mut tokens {
        match token {
            Token::SingleQuotedString(text) => *text = unescape(text, '\''),
            Token::DoubleQuotedString(text) => {
                *token = Token::SingleQuotedString(unescape(text, '"'))
            }
            Token::Word(word) if word.quote_style.is_some() => {
                word.value = word.value.replace("``", "`");
            }
            _ => {}
        }
    }
    Ok(tokens)
}

pub fn parser(tokens: Tokens) -> Parser<'static> {
    Parser::new(&Hive).with_tokens_with_locations(tokens)
}

/// Whether `token` is this bare word. sqlparser has no keyword for several of Hive's.
pub fn is_word(token: &Token, expected: &str) -> bool {
    matches!(token, Token::Word(w) if w.quote_style.is_none() && w.value.eq_ignore_ascii_case(expected))
}

/// Whether `tokens` begin with these words, which are separated by spaces.
pub fn begins(tokens: &[TokenWithSpan], words: &str) -> bool {
    (words.split(' ').enumerate())
        .all(|(i, word)| tokens.get(i).is_some_and(|t| is_word(&t.token, word)))
}

/// The places in `tokens` that no parentheses enclose.
pub fn top_level(tokens: &[TokenWithSpan]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..tokens.len()).filter(move |&i| {
        match tokens[i].token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}

/// Respells a query so that sqlparser reads it as Hive does.
pub fn respell(tokens: &[TokenWithSpan]) -> Result<Tokens> {
    let mut out = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let Some((first, after)) = rest.split_first() {
        let called = after
            .first()
            .is_some_and(|next| next.token == Token::LParen);
        if begins(rest, "LATERAL VIEW") {
            rest = lateral_view(&rest[2..], &mut out)?;
            continue;
        }
        if begins(rest, "SELECT TRANSFORM") && rest.iter().any(|t| is_word(&t.token, "USING")) {
            return Err(Error::unsupported(
                "TRANSFORM",
                "write the script as a plugin's function",
            ));
        }
        if called && begins(rest, "TABLESAMPLE") {
            return Err(Error::unsupported(
                "TABLESAMPLE",
                "filter with rand() or use LIMIT",
            ));
        }
        out.push(first.clone());
        if let Some(TokenWithSpan {
            token: Token::Word(word),
            ..
        }) = out.last_mut()
            && called
            && word.keyword == Keyword::ARRAY
        {
            // As a keyword it would expect a subquery.
            word.keyword = Keyword::NoKeyword;
        }
        rest = after;
    }
    Ok(out)
}

/// Writes `[OUTER] f(x) t [AS a, b]` as a lateral join, which may stand wherever Hive allows the
/// view, and returns what follows it.
fn lateral_view<'a>(tokens: &'a [TokenWithSpan], out: &mut Tokens) -> Result<&'a [TokenWithSpan]> {
    let malformed = || Error::syntax("expected LATERAL VIEW [OUTER] f(...) name [AS column, ...]");
    let is_name = |token: &&TokenWithSpan| matches!(token.token, Token::Word(_));
    let outer = begins(tokens, "OUTER");
    let tokens = &tokens[usize::from(outer)..];
    let end = top_level(tokens)
        .find(|&i| tokens[i].token == Token::RParen)
        .ok_or_else(malformed)?;
    let (call, mut rest) = tokens.split_at(end + 1);
    if call.iter().any(|token| is_word(&token.token, "LATERAL")) {
        return Err(malformed());
    }
    let name = rest
        .first()
        .filter(is_name)
        .filter(|_| !begins(rest, "AS"))
        .ok_or_else(malformed)?;
    rest = &rest[1..];

    out.extend(tokenize(if outer {
        "LEFT JOIN LATERAL"
    } else {
        "CROSS JOIN LATERAL"
    })?);
    out.extend(respell(call)?);
    out.extend([TokenWithSpan::wrap(Token::make_keyword("AS")), name.clone()]);
    if begins(rest, "AS") {
        let mut before = Token::LParen;
        while before == Token::LParen || rest.first().is_some_and(|t| t.token == Token::Comma) {
            let column = rest.get(1).filter(is_name).ok_or_else(malformed)?;
            out.extend([TokenWithSpan::wrap(before), column.clone()]);
            (before, rest) = (Token::Comma, &rest[2..]);
        }
        out.push(TokenWithSpan::wrap(Token::RParen));
    }
    if outer {
        out.extend(tokenize("ON true")?);
    }
    Ok(rest)
}
