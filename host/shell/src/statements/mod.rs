//! What each of Hive's statements does.

mod describe;
mod functions;
mod insert;
mod paths;
mod tables;

pub use functions::Functions;
pub use paths::list_directories;
