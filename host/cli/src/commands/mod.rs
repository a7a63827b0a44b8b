//! One module for each command, with its `Arguments` and its `execute`.

pub mod build;
pub mod inspect;
pub mod jar;
pub mod new;
pub mod run;
pub mod sql;
pub mod test;

mod plan;
mod prompt;
mod statement;
