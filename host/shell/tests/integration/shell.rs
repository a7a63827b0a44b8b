//! A session in a scratch folder, driven by scripts.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, thread};

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use futures::TryStreamExt;
use tempfile::TempDir;
use wasm_udf_host::Runtime;
use wasm_udf_shell::{Error, Options, Output, Session, split};

pub static TOKIO: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(8)
        .enable_all()
        .build()
        .unwrap()
});

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Runtime::new().with_cache(Some(
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("shell-cache"),
    ))
});

pub struct Shell {
    pub session: Session,
    folder: PathBuf,
    scratch: Option<Arc<TempDir>>,
}

impl Shell {
    pub fn new() -> Self {
        let scratch = Arc::new(tempfile::tempdir().unwrap());
        Self {
            scratch: Some(scratch.clone()),
            ..Self::in_folder(scratch.path())
        }
    }

    /// A new shell that has run `script`.
    #[track_caller]
    pub fn after(script: &str) -> Self {
        let shell = Self::new();
        shell.run(script);
        shell
    }

    /// A new shell whose folder has `conformance.wasm` and `grace.wasm`, and that has run `script`.
    #[track_caller]
    pub fn with_plugins(script: &str) -> Self {
        let shell = Self::new();
        for name in ["conformance", "grace"] {
            fs::copy(
                wasm_udf_testing::plugin(name),
                shell.path(&format!("{name}.wasm")),
            )
            .unwrap();
        }
        shell.run(script);
        shell
    }

    /// Registers all of a plugin's functions.
    pub fn register(&self, name: &str, prefix: Option<&str>) -> Result<(), Error> {
        self.session
            .register_plugin(&RUNTIME.load_file(wasm_udf_testing::plugin(name))?, prefix)
    }

    pub fn in_folder(folder: &Path) -> Self {
        let options = Options {
            warehouse: folder.join("warehouse"),
            ..Options::default()
        };
        let session = Session::new(RUNTIME.clone(), options).unwrap();
        let shell = Self {
            session,
            folder: folder.into(),
            scratch: None,
        };
        shell.run("SET datafusion.execution.target_partitions = 4");
        shell
    }

    /// Another session on the same warehouse.
    pub fn another(&self) -> Self {
        Self {
            scratch: self.scratch.clone(),
            ..Self::in_folder(&self.folder)
        }
    }

    /// Runs a statement that would never end, and cancels it.
    pub fn cancel(&self, statement: &str) -> Error {
        thread::scope(|threads| {
            let running = threads.spawn(|| self.try_run(statement));
            while !running.is_finished() {
                thread::sleep(Duration::from_millis(200));
                self.session.cancel();
            }
            running.join().unwrap().unwrap_err()
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, separated by spaces.
    #[track_caller]
    pub fn list(&self, name: &str) -> String {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names.join(" ")
    }

    /// Runs a script in which `~` is the scratch folder. Rows come back a line each, with `|`
    /// between their values.
    pub fn try_run(&self, script: &str) -> Result<String, Error> {
        let folder = self.folder.to_str().unwrap();
        let mut printed = String::new();
        for statement in split(&script.replace('~', folder)) {
            printed += &match TOKIO.block_on(self.session.execute(&statement.text))? {
                Output::Text(text) => text,
                Output::Done(_) => String::new(),
                Output::Rows(rows) => {
                    let names: Vec<_> = rows
                        .schema()
                        .fields()
                        .iter()
                        .map(|field| field.name().clone())
                        .collect();
                    let header = self
                        .session
                        .print_header()
                        .unwrap_or(false)
                        .then(|| names.join("|") + "\n");
                    let batches: Vec<_> = TOKIO.block_on(rows.try_collect())?;
                    header
                        .into_iter()
                        .chain(batches.iter().map(lines))
                        .collect()
                }
            };
        }
        Ok(printed
            .strip_suffix('\n')
            .unwrap_or(&printed)
            .replace(folder, "~"))
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        match self.try_run(script) {
            Ok(printed) => printed,
            Err(error) => panic!("{script}\nfailed: {error}"),
        }
    }

    /// Asserts that each script prints what stands beside it.
    #[track_caller]
    pub fn check(&self, cases: &[(&str, &str)]) {
        self.compare(cases, |outcome, expected| {
            outcome.as_deref().is_ok_and(|printed| printed == expected)
        });
    }

    /// Asserts that each script fails with a message that holds what stands beside it.
    #[track_caller]
    pub fn check_errors(&self, cases: &[(&str, &str)]) {
        self.compare(cases, |outcome, part| {
            outcome
                .as_ref()
                .is_err_and(|message| message.contains(part))
        });
    }

    #[track_caller]
    fn compare(
        &self,
        cases: &[(&str, &str)],
        agrees: impl Fn(&Result<String, String>, &str) -> bool,
    ) {
        let mut wrong = String::new();
        for (script, expected) in cases {
            let outcome = self.try_run(script).map_err(|error| {
                error
                    .to_string()
                    .replace(self.folder.to_str().unwrap(), "~")
            });
            if !agrees(&outcome, expected) {
                wrong += &format!("\n{script}\n  expected {expected:?}\n  got {outcome:?}");
            }
        }
        assert!(wrong.is_empty(), "{wrong}");
    }
}

pub fn lines(batch: &RecordBatch) -> String {
    let options = FormatOptions::new().with_null("NULL");
    let columns = batch
        .columns()
        .iter()
        .map(|column| ArrayFormatter::try_new(column, &options).unwrap());
    let columns: Vec<_> = columns.collect();
    let line = |row| {
        columns
            .iter()
            .map(|column| column.value(row).to_string())
            .collect::<Vec<_>>()
            .join("|")
            + "\n"
    };
    (0..batch.num_rows()).map(line).collect()
}
