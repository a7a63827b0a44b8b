//! Describing functions and running them over batches. The `udf` macro supplies a [`Definition`]
//! and closures that call the author's code for one row; every loop is here.

mod aggregate;
mod batch;
mod call;
mod columns;
mod definition;
mod failure;
mod outcome;
mod prepared;
mod scalar;
mod table;

pub use aggregate::{State, aggregate};
pub use batch::{Batch, value, values};
pub(crate) use call::fill_variables;
pub use call::{Call, Instance, argument_types, fixed_file};
pub use columns::column_writer_type;
pub use columns::{Column, Results, columns, whole, whole_result_type, write_column, write_rows};
pub use definition::{Definition, Kind, Name, Named, Parameter, Plugin, Udf, definition_named};
pub use definition::{never, result_type, writer_type};
pub(crate) use outcome::message_of;
pub use outcome::{Same, fallible, fresh, nothing, write, write_into};
pub use prepared::Prepared;
pub use scalar::{rows, scalar};
pub use table::{expand, row_type, table};

#[cfg(target_arch = "wasm32")]
pub(crate) use {
    batch::Site,
    call::{Argument, ArgumentValue, start},
    definition::{Overload, Source, overloads},
    failure::{Failure, current_row},
};
