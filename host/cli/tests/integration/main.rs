//! Runs the `wasm-udf` binary as a user would.

mod bad_input;
mod cases;
mod delimited;
mod formats;
mod inspect;
mod manual;
mod output;
mod released;
mod run;
mod scaffold;
mod scripts;
mod support;
mod terminal;
