//! `sql` on a terminal.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, Config, Editor, Helper};

use super::statement::Shell;
use crate::interrupt;
use crate::output::Destination;
use crate::report::{self, counted};

const HISTORY_ENTRIES: usize = 1000;

pub async fn converse(shell: Shell, out: &mut Destination) -> Result<()> {
    let shell = Arc::new(shell);
    let running = Arc::clone(&shell);
    interrupt::on_ctrl_c(move || running.session.cancel())?;

    // The prompt goes to the terminal even if the results go to a file.
    let config = Config::builder()
        .behavior(Behavior::PreferTerm)
        .max_history_size(HISTORY_ENTRIES)?;
    let mut editor = Editor::<_, FileHistory>::with_config(config.build())?;
    editor.set_helper(Some(UntilSemicolon));
    let history = history_file();
    if let Some(history) = &history {
        // There is none on the first run.
        _ = editor.load_history(history);
    }

    report::note("End a statement with a semicolon. Ctrl-C stops it, and Ctrl-D or `quit` leaves.");
    loop {
        let input = match editor.readline("wasm-udf> ") {
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        if editor.add_history_entry(input.as_str())?
            && let Some(history) = &history
        {
            // A read-only home is no reason to stop.
            _ = editor.append_history(history);
        }
        for statement in wasm_udf_shell::split(&input) {
            if is_farewell(&statement.text) {
                return Ok(());
            }
            match timed(&shell, &statement.text, out).await {
                Ok(()) => {}
                Err(error) if report::is_closed_pipe(&error) => return Err(error),
                Err(error) => {
                    report::error(&error);
                    break;
                }
            }
        }
    }
}

async fn timed(shell: &Shell, statement: &str, out: &mut Destination) -> Result<()> {
    let start = Instant::now();
    let rows = shell.execute(statement, out).await?;
    let outcome = rows.map_or_else(|| "OK".to_owned(), |rows| counted(rows, "row"));
    report::note(format_args!(
        "{outcome} in {:.3} s",
        start.elapsed().as_secs_f64()
    ));
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir()
        .or_else(dirs::data_local_dir)?
        .join("wasm-udf");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

pub fn is_farewell(statement: &str) -> bool {
    ["quit", "exit"]
        .iter()
        .any(|word| statement.trim().eq_ignore_ascii_case(word))
}

/// Makes Enter start another line until the statement is whole.
struct UntilSemicolon;

impl Validator for UntilSemicolon {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let input = context.input();
        let whole =
            input.trim().is_empty() || is_farewell(input) || wasm_udf_shell::is_complete(input);
        Ok(if whole {
            ValidationResult::Valid(None)
        } else {
            ValidationResult::Incomplete
        })
    }
}

impl Completer for UntilSemicolon {
    type Candidate = String;
}

impl Hinter for UntilSemicolon {
    type Hint = String;
}

impl Highlighter for UntilSemicolon {}

impl Helper for UntilSemicolon {}
