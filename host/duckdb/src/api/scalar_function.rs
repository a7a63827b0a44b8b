//! Scalar functions in DuckDB's catalog.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Result, ensure};
use arrow_array::ArrayRef;
use arrow_schema::DataType;
use libduckdb_sys as sys;
use wasm_udf_host::Type;

use super::context::Context;
use super::database::Connection;
use super::handle::{Handle, give, guard, release, take_error};
use super::logical_type::{LogicalType, Overload};
use super::read;
use super::vector::{Vector, arrow_type, take_value};

/// One overload. It sees NULL arguments too.
pub trait ScalarFunction: Send + Sync + 'static {
    /// One call in a statement. A prepared statement keeps it from one execution to the next.
    type Site: Send + Sync + 'static;
    /// One thread's work on a site in one execution.
    type Worker: Send + 'static;

    fn overload(&self) -> &Overload;
    fn is_volatile(&self) -> bool;
    fn bind(&self, context: &Context, arguments: &[Expression<'_>]) -> Result<Self::Site>;
    fn start(&self, context: Context) -> Self::Worker;
    fn evaluate(
        &self,
        site: &Self::Site,
        worker: &mut Self::Worker,
        input: &Chunk<'_>,
    ) -> Result<ArrayRef>;
    /// Names the function in an error that arose while handing its result to DuckDB.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error;
}

/// An argument as the binder sees it.
pub struct Expression<'a> {
    handle: Handle<sys::_duckdb_expression>,
    context: &'a Context,
}

impl Expression<'_> {
    pub fn data_type(&self) -> Result<DataType> {
        // SAFETY: the expression is alive, and the type is ours.
        arrow_type(&unsafe {
            LogicalType::from_raw(sys::duckdb_expression_return_type(self.handle.raw()))
        }?)
    }

    /// Its one value, if it is a constant.
    pub fn constant(&self) -> Option<Result<ArrayRef>> {
        // SAFETY: the expression and the context are alive; the value or the error is ours.
        unsafe {
            sys::duckdb_expression_is_foldable(self.handle.raw()).then(|| {
                let mut value = null_mut();
                let error =
                    sys::duckdb_expression_fold(self.context.raw(), self.handle.raw(), &mut value);
                ensure!(error.is_null(), take_error(error));
                take_value(value)
            })
        }
    }
}

/// Rows of arguments.
pub struct Chunk<'a>(sys::duckdb_data_chunk, PhantomData<&'a ()>);

impl Chunk<'_> {
    /// # Safety
    /// The chunk outlives `Self`, and its vectors are flat.
    pub(super) unsafe fn new(chunk: sys::duckdb_data_chunk) -> Self {
        Self(chunk, PhantomData)
    }

    pub fn rows(&self) -> usize {
        // SAFETY: `new`'s contract.
        unsafe { sys::duckdb_data_chunk_get_size(self.0) as usize }
    }

    pub fn width(&self) -> usize {
        // SAFETY: `new`'s contract.
        unsafe { sys::duckdb_data_chunk_get_column_count(self.0) as usize }
    }

    pub fn column(&self, index: usize) -> Result<ArrayRef> {
        assert!(index < self.width());
        // SAFETY: `new`'s contract, and the column exists.
        unsafe {
            read::column(
                sys::duckdb_data_chunk_get_vector(self.0, index as u64),
                self.rows(),
            )
        }
    }
}

impl Connection {
    pub fn register_scalar<F: ScalarFunction>(&self, name: &str, overloads: Vec<F>) -> Result<()> {
        let c_name = CString::new(name)?;
        // SAFETY: each setter copies the live name or type that it is given. The callbacks are
        // those for `F`, which is the type of the extra info.
        unsafe {
            let set = sys::duckdb_create_scalar_function_set(c_name.as_ptr());
            let set = Handle::new(set, sys::duckdb_destroy_scalar_function_set)?;
            for function in overloads {
                let handle = sys::duckdb_create_scalar_function();
                let handle = Handle::new(handle, sys::duckdb_destroy_scalar_function)?;
                let raw = handle.raw();
                let overload = function.overload();
                sys::duckdb_scalar_function_set_name(raw, c_name.as_ptr());
                for parameter in &overload.parameters {
                    sys::duckdb_scalar_function_add_parameter(
                        raw,
                        LogicalType::new(parameter)?.raw(),
                    );
                }
                if overload.open_ended {
                    sys::duckdb_scalar_function_set_varargs(
                        raw,
                        LogicalType::new(&Type::Variable(0))?.raw(),
                    );
                }
                sys::duckdb_scalar_function_set_return_type(
                    raw,
                    LogicalType::new(&overload.returns)?.raw(),
                );
                if function.is_volatile() {
                    sys::duckdb_scalar_function_set_volatile(raw);
                }
                sys::duckdb_scalar_function_set_special_handling(raw);
                sys::duckdb_scalar_function_set_bind(raw, Some(bind::<F>));
                sys::duckdb_scalar_function_set_init(raw, Some(start::<F>));
                sys::duckdb_scalar_function_set_function(raw, Some(evaluate::<F>));
                sys::duckdb_scalar_function_set_extra_info(raw, give(function), Some(release::<F>));
                sys::duckdb_add_scalar_function_to_set(set.raw(), raw);
            }
            let state = sys::duckdb_register_scalar_function_set(self.raw(), set.raw());
            ensure!(
                state == sys::DuckDBSuccess,
                "DuckDB refused to register the function {name}"
            );
        }
        Ok(())
    }
}

unsafe extern "C" fn bind<F: ScalarFunction>(info: sys::duckdb_bind_info) {
    // SAFETY: `info` is valid for this call, its extra info is an `F`, and each argument is ours.
    unsafe {
        let site = guard(|| {
            let function = &*sys::duckdb_scalar_function_bind_get_extra_info(info).cast::<F>();
            let context = &Context::of(info, sys::duckdb_scalar_function_get_client_context)?;
            let mut arguments = Vec::new();
            for index in 0..sys::duckdb_scalar_function_bind_get_argument_count(info) {
                let raw = sys::duckdb_scalar_function_bind_get_argument(info, index);
                let handle = Handle::new(raw, sys::duckdb_destroy_expression)?;
                arguments.push(Expression { handle, context });
            }
            function.bind(context, &arguments).map(Arc::new)
        });
        match site {
            Ok(site) => {
                sys::duckdb_scalar_function_set_bind_data(
                    info,
                    give(site),
                    Some(release::<Arc<F::Site>>),
                );
                sys::duckdb_scalar_function_set_bind_data_copy(info, Some(copy_site::<F>));
            }
            Err(message) => sys::duckdb_scalar_function_bind_set_error(info, message.as_ptr()),
        }
    }
}

unsafe extern "C" fn copy_site<F: ScalarFunction>(site: *mut c_void) -> *mut c_void {
    // SAFETY: this is the bind data that `bind` set.
    give(Arc::clone(unsafe { &*site.cast::<Arc<F::Site>>() }))
}

unsafe extern "C" fn start<F: ScalarFunction>(info: sys::duckdb_init_info) {
    // SAFETY: `info` is valid for this call, and its extra info is an `F`.
    unsafe {
        let worker = guard(|| {
            let function = &*sys::duckdb_scalar_function_init_get_extra_info(info).cast::<F>();
            let context = Context::of(info, sys::duckdb_scalar_function_init_get_client_context)?;
            Ok(function.start(context))
        });
        match worker {
            Ok(worker) => sys::duckdb_scalar_function_init_set_state(
                info,
                give(worker),
                Some(release::<F::Worker>),
            ),
            Err(message) => sys::duckdb_scalar_function_init_set_error(info, message.as_ptr()),
        }
    }
}

unsafe extern "C" fn evaluate<F: ScalarFunction>(
    info: sys::duckdb_function_info,
    input: sys::duckdb_data_chunk,
    output: sys::duckdb_vector,
) {
    // SAFETY: `info` is valid for this call, and holds what the callbacks above set; the state is
    // this thread's alone. DuckDB flattens the input, and the output has the registered type.
    unsafe {
        let result = guard(|| {
            let function = &*sys::duckdb_scalar_function_get_extra_info(info).cast::<F>();
            let site = &*sys::duckdb_scalar_function_get_bind_data(info).cast::<Arc<F::Site>>();
            let worker = &mut *sys::duckdb_scalar_function_get_state(info).cast::<F::Worker>();
            let input = Chunk::new(input);
            let array = function.evaluate(site, worker, &input)?;
            Vector::from_array(&array, &function.overload().returns, input.rows())
                .map_err(|error| function.explain(error))
        });
        match result {
            Ok(vector) => vector.hand_over(output),
            Err(message) => sys::duckdb_scalar_function_set_error(info, message.as_ptr()),
        }
    }
}
