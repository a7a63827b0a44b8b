//! Arrow arrays to and from the contract's columns.

mod decode;
mod encode;
mod gather;
mod part;
mod returned;
mod size;
mod strings;
mod unchecked;
mod views;

pub(crate) use decode::{Decoder, Origin};
pub(crate) use encode::Encoded;
pub(crate) use returned::returned_strings;
pub(crate) use size::size;
pub(crate) use strings::Strings;
