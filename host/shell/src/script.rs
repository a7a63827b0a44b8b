//! Cutting a script into statements. This comes before SQL's tokenizer, because `ADD JAR` and
//! `dfs` take bare paths, and because a bad statement must not stop those above it from running.

/// One statement of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// The statement without its semicolon, and with its comments turned to spaces.
    pub text: String,
    /// The line on which it starts, from 1.
    pub line: usize,
}

/// Splits a script at semicolons outside quotes and comments, leaving out empty statements.
/// The last statement needs no semicolon.
pub fn split(script: &str) -> Vec<Statement> {
    let mut splitter = Splitter::scan(script);
    splitter.end_statement();
    splitter.statements
}

/// Whether typed input can be run: it holds nothing after its last semicolon but space and comments.
pub fn is_complete(input: &str) -> bool {
    Splitter::scan(input).text.is_empty()
}

#[derive(Default)]
struct Splitter {
    statements: Vec<Statement>,
    /// The statement so far, and the line on which it began.
    text: String,
    line: usize,
}

impl Splitter {
    fn scan(script: &str) -> Self {
        let mut splitter = Self::default();
        let (mut rest, mut line) = (script, 1);
        while let Some(first) = rest.chars().next() {
            let comment = splitter.comment_length(rest);
            let length = comment.unwrap_or_else(|| token_length(rest, first));
            let (token, after) = rest.split_at(length);
            // A byte-order mark may stand anywhere in files that were joined.
            let blank = comment.is_some() || first.is_whitespace() || first == '\u{feff}';
            if first == ';' {
                splitter.end_statement();
            } else if !blank {
                if splitter.text.is_empty() {
                    splitter.line = line;
                }
                splitter.text.push_str(token);
            } else if !splitter.text.is_empty() {
                let spaces = token.chars().map(|c| if c == '\n' { c } else { ' ' });
                splitter.text.extend(spaces);
            }
            line += (token.match_indices(['\n', '\r']))
                .filter(|(at, _)| !rest[*at..].starts_with("\r\n"))
                .count();
            rest = after;
        }
        splitter
    }

    fn comment_length(&self, rest: &str) -> Option<usize> {
        if rest.starts_with("--") && !self.is_in_bare_path() {
            Some(rest.find(['\n', '\r']).unwrap_or(rest.len()))
        } else if rest.starts_with("/*") && !self.is_in_bare_path() {
            rest[2..].find("*/").map(|at| at + 4)
        } else {
            None
        }
    }

    fn is_in_bare_path(&self) -> bool {
        let starts = |verb: &str| {
            (self.text.get(..verb.len())).is_some_and(|start| start.eq_ignore_ascii_case(verb))
        };
        (starts("add ") || starts("dfs ")) && !self.text.ends_with([' ', '\n'])
    }

    fn end_statement(&mut self) {
        if !self.text.is_empty() {
            let text = self.text.trim_end().to_owned();
            self.statements.push(Statement {
                text,
                line: self.line,
            });
            self.text.clear();
        }
    }
}

/// The length of the quoted text or the character at the start of `rest`. A quote or comment that
/// never ends takes everything, for the parser to report.
fn token_length(rest: &str, first: char) -> usize {
    if rest.starts_with("/*") && !rest[2..].contains("*/") && rest[2..].starts_with([' ', '\n']) {
        return rest.len();
    }
    if !matches!(first, '\'' | '"' | '`') {
        return first.len_utf8();
    }
    let mut chars = rest.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == first {
            return at + 1;
        } else if c == '\\' && first != '`' {
            chars.next();
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(script: &str) -> Vec<(usize, String)> {
        split(script)
            .into_iter()
            .map(|s| (s.line, s.text))
            .collect()
    }

    #[test]
    fn semicolons_in_quotes_and_comments_do_not_split() {
        let script = "-- it's; a note\nSELECT ';', \"\\\";\", `a;\\`; ;;\n/* ;\n */ SELECT /*;*/2";
        let expected = [(2, "SELECT ';', \"\\\";\", `a;\\`"), (4, "SELECT      2")];
        assert_eq!(pieces(script), expected.map(|(n, s)| (n, s.to_owned())));
    }

    #[test]
    fn every_kind_of_line_end_ends_a_comment_and_counts_once() {
        for end in ["\n", "\r\n", "\r"] {
            let script = format!("\u{feff}-- one{end}A;{end}{end}B -- two{end};");
            assert_eq!(pieces(&script), [(2, "A".into()), (4, "B".into())]);
        }
    }

    #[test]
    fn a_bare_path_holds_no_comment() {
        let found = pieces("ADD JAR a--b.wasm -- why\n; dfs -ls out/*; /* */ X");
        let texts: Vec<_> = found.iter().map(|(_, text)| text).collect();
        assert_eq!(texts, ["ADD JAR a--b.wasm", "dfs -ls out/*", "X"]);
    }

    #[test]
    fn input_is_complete_after_a_semicolon() {
        for complete in ["", "-- note", "SELECT 1;", "SELECT 1; -- it's done"] {
            assert!(is_complete(complete), "{complete}");
        }
        for open in [
            "SELECT 1",
            "SELECT ';",
            "SELECT 1; SELECT",
            "SELECT 1 /* ;",
            "A -- ;",
        ] {
            assert!(!is_complete(open), "{open}");
        }
    }
}
