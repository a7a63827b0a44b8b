//! Runs one statement of `sql` and shows what it gives.

use anyhow::Result;
use wasm_udf_shell::{Output, Session};

use super::plan;
use crate::output::{self, Destination, Format};
use crate::report;

pub struct Shell {
    pub session: Session,
    pub format: Format,
}

impl Shell {
    /// Counts the rows, if the statement gives any.
    pub async fn execute(&self, statement: &str, out: &mut Destination) -> Result<Option<u64>> {
        match self.session.execute(statement).await? {
            Output::Rows(rows) => {
                let schema = rows.schema();
                let jobs = std::iter::once(Ok(plan::job(rows)));
                let header = self.session.print_header();
                return Ok(Some(
                    output::write(jobs, &schema, self.format, header, out).await?,
                ));
            }
            Output::Text(text) => out.write_text(text.as_bytes())?,
            Output::Done(note) if note.is_empty() => {}
            Output::Done(note) => report::note(note.trim_end()),
        }
        Ok(None)
    }
}
