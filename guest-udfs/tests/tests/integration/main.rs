//! What the case files beside each plugin cannot say: random and large inputs, files as people save
//! them, and the reference page.

mod json;
mod keywords;
mod reference;
mod side_files;
mod sketches;
mod text;
