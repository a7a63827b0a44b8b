//! Aggregate functions.

mod bound;
mod buffered;
mod function;
mod groups;
mod rows;
mod single;
mod sliding;

pub(crate) use bound::BoundAggregate;
pub(crate) use function::{AggregateFunction, NoteArguments};
