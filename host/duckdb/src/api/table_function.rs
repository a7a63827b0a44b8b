//! Table functions in DuckDB's catalog. They take constants only, and run on one thread.

use std::ffi::CString;

use anyhow::{Result, ensure};
use arrow_array::ArrayRef;
use libduckdb_sys as sys;
use wasm_udf_host::Type;

use super::CHUNK_ROWS;
use super::context::Context;
use super::database::Connection;
use super::handle::{Handle, give, guard, release};
use super::logical_type::{LogicalType, member_names};
use super::vector::{Vector, take_value};

/// Names with their types.
pub type Columns = Vec<(String, Type)>;

/// The C API allows a table function only one signature.
pub trait TableFunction: Send + Sync + 'static {
    /// One call in a statement. A prepared statement keeps it from one execution to the next.
    type Site: Send + Sync + 'static;
    /// One execution of a site.
    type Scan: Send + 'static;

    /// How many arguments it takes by position. They may have any type.
    fn positional(&self) -> usize;
    /// The arguments that it may take by name. DuckDB casts each, unless its type is a variable.
    fn named(&self) -> Columns;
    fn bind(&self, context: Context, arguments: TableArguments) -> Result<(Columns, Self::Site)>;
    fn start(&self, site: &Self::Site) -> Result<Self::Scan>;
    /// From 1 to `CHUNK_ROWS` more rows, or none at the end.
    fn next(&self, scan: &mut Self::Scan) -> Result<Option<Vec<ArrayRef>>>;
    /// Names the function in an error that arose while taking values from DuckDB or giving them.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        error
    }
}

/// Each argument is an array of one value.
pub struct TableArguments {
    pub positional: Vec<ArrayRef>,
    /// In the order of `TableFunction::named`.
    pub named: Vec<(String, Option<ArrayRef>)>,
}

type Bound<F> = (Columns, <F as TableFunction>::Site);

impl Connection {
    pub fn register_table<F: TableFunction>(&self, name: &str, function: F) -> Result<()> {
        // SAFETY: each setter copies the live name or type that it is given. The callbacks are
        // those for `F`, which is the type of the extra info.
        unsafe {
            let handle = sys::duckdb_create_table_function();
            let handle = Handle::new(handle, sys::duckdb_destroy_table_function)?;
            let raw = handle.raw();
            sys::duckdb_table_function_set_name(raw, CString::new(name)?.as_ptr());
            for _ in 0..function.positional() {
                sys::duckdb_table_function_add_parameter(
                    raw,
                    LogicalType::new(&Type::Variable(0))?.raw(),
                );
            }
            for (name, data_type) in function.named() {
                let (name, data_type) = (CString::new(name)?, LogicalType::new(&data_type)?);
                sys::duckdb_table_function_add_named_parameter(raw, name.as_ptr(), data_type.raw());
            }
            sys::duckdb_table_function_set_bind(raw, Some(bind::<F>));
            sys::duckdb_table_function_set_init(raw, Some(start::<F>));
            sys::duckdb_table_function_set_function(raw, Some(next::<F>));
            sys::duckdb_table_function_set_extra_info(raw, give(function), Some(release::<F>));
            let state = sys::duckdb_register_table_function(self.raw(), raw);
            ensure!(
                state == sys::DuckDBSuccess,
                "DuckDB refused to register the function {name}"
            );
        }
        Ok(())
    }
}

/// # Safety
/// `info` is that of a call of `function` that is being bound.
unsafe fn arguments(
    info: sys::duckdb_bind_info,
    function: &impl TableFunction,
) -> Result<TableArguments> {
    let mut arguments = TableArguments {
        positional: Vec::new(),
        named: Vec::new(),
    };
    // SAFETY: the caller's obligation; each value is ours.
    unsafe {
        for index in 0..sys::duckdb_bind_get_parameter_count(info) {
            arguments
                .positional
                .push(take_value(sys::duckdb_bind_get_parameter(info, index))?);
        }
        for (name, _) in function.named() {
            let value =
                sys::duckdb_bind_get_named_parameter(info, CString::new(name.as_str())?.as_ptr());
            let value = (!value.is_null()).then(|| take_value(value)).transpose()?;
            arguments.named.push((name, value));
        }
    }
    Ok(arguments)
}

unsafe extern "C" fn bind<F: TableFunction>(info: sys::duckdb_bind_info) {
    // SAFETY: `info` is valid for this call, and its extra info is an `F`.
    unsafe {
        let bound = guard(|| {
            let function = &*sys::duckdb_bind_get_extra_info(info).cast::<F>();
            let explain = |error| function.explain(error);
            let context = Context::of(info, sys::duckdb_table_function_get_client_context)?;
            let (columns, site) =
                function.bind(context, arguments(info, function).map_err(explain)?)?;
            for (name, (_, data_type)) in member_names(&columns)
                .map_err(explain)?
                .iter()
                .zip(&columns)
            {
                let data_type = LogicalType::new(data_type).map_err(explain)?;
                sys::duckdb_bind_add_result_column(info, name.as_ptr(), data_type.raw());
            }
            Ok((columns, site))
        });
        match bound {
            Ok(bound) => {
                sys::duckdb_bind_set_bind_data(info, give(bound), Some(release::<Bound<F>>))
            }
            Err(message) => sys::duckdb_bind_set_error(info, message.as_ptr()),
        }
    }
}

unsafe extern "C" fn start<F: TableFunction>(info: sys::duckdb_init_info) {
    // SAFETY: `info` is valid for this call, and holds what `register_table` and `bind` set.
    unsafe {
        let function = &*sys::duckdb_init_get_extra_info(info).cast::<F>();
        let (_, site) = &*sys::duckdb_init_get_bind_data(info).cast::<Bound<F>>();
        match guard(|| function.start(site)) {
            Ok(scan) => sys::duckdb_init_set_init_data(info, give(scan), Some(release::<F::Scan>)),
            Err(message) => sys::duckdb_init_set_error(info, message.as_ptr()),
        }
    }
}

unsafe extern "C" fn next<F: TableFunction>(
    info: sys::duckdb_function_info,
    output: sys::duckdb_data_chunk,
) {
    // SAFETY: `info` is valid for this call, and holds what the callbacks above set; one thread
    // scans at a time. Without projection pushdown, the output has the bound columns.
    unsafe {
        let function = &*sys::duckdb_function_get_extra_info(info).cast::<F>();
        let (columns, _) = &*sys::duckdb_function_get_bind_data(info).cast::<Bound<F>>();
        let scan = &mut *sys::duckdb_function_get_init_data(info).cast::<F::Scan>();
        let rows = guard(|| {
            let Some(arrays) = function.next(scan)? else {
                return Ok(0);
            };
            let rows = arrays[0].len();
            assert!(arrays.len() == columns.len() && rows <= CHUNK_ROWS);
            for (index, (array, (_, data_type))) in (0..).zip(arrays.iter().zip(columns)) {
                let vector =
                    Vector::from_array(array, data_type, rows).map_err(|e| function.explain(e))?;
                vector.hand_over(sys::duckdb_data_chunk_get_vector(output, index));
            }
            Ok(rows)
        });
        match rows {
            Ok(rows) => sys::duckdb_data_chunk_set_size(output, rows as u64),
            Err(message) => sys::duckdb_function_set_error(info, message.as_ptr()),
        }
    }
}
