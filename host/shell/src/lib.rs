//! Hive's statements and a local warehouse, as a thin layer over DataFusion.
//!
//! ```
//! use wasm_udf_host::Runtime;
//! use wasm_udf_shell::{Options, Output, Session, split};
//!
//! # #[tokio::main] async fn main() -> wasm_udf_shell::Result<()> {
//! let session = Session::new(Runtime::new(), Options::default())?;
//! for statement in split("SET hive.cli.print.header=true; SELECT size(array(1, 2));") {
//!     match session.execute(&statement.text).await? {
//!         Output::Rows(rows) => assert_eq!(rows.schema().field(0).name(), "_c0"),
//!         Output::Text(text) => print!("{text}"),
//!         Output::Done(note) => eprint!("{note}"),
//!     }
//! }
//! # Ok(()) }
//! ```
#![warn(missing_docs)]

mod cancel;
mod error;
mod query;
mod script;
mod session;
mod statements;
mod storage;
mod syntax;
mod types;
mod warehouse;

pub use error::{Error, ErrorKind, Result};
pub use script::{Statement, is_complete, split};
pub use session::{Options, Output, Session};
pub use syntax::{quote_name, quote_string};
