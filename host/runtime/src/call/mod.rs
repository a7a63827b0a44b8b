//! Bound functions: one use of a function in one query, and the instances that serve it.

mod aggregate;
mod binding;
mod groups;
mod input;
mod output;
mod pace;
mod pool;
mod repeats;
mod scalar;
mod table;

pub use aggregate::{Aggregate, State};
pub use binding::Argument;
pub use groups::Groups;
pub use scalar::Scalar;
pub use table::{Rows, Table, TableRows};
