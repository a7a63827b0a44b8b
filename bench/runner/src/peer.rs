//! Calls arrow-udf's runtime, which has an older Arrow, in its default configuration: no limits.

use std::sync::Arc;

use anyhow::Result;
use arrow_udf_runtime::wasm::{FunctionHandle, Runtime, TableFunctionHandle};
use peer_array::cast::AsArray as _;
use peer_array::types as peer_types;
use peer_array::{Array as _, RecordBatch};
use peer_schema::DataType;
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::Int32Type;
use wasm_udf_host::arrow_array::{ArrayRef, Int32Array, Int64Array, StringViewArray};

pub struct Call<'a> {
    runtime: &'a Runtime,
    function: Function,
    input: RecordBatch,
}

enum Function {
    Scalar(FunctionHandle),
    Table(TableFunctionHandle),
}

impl<'a> Call<'a> {
    pub fn new(runtime: &'a Runtime, kernel: &str, arguments: &[ArrayRef]) -> Result<Self> {
        let arrays: Vec<_> = arguments.iter().map(to_peer).collect();
        let types: Vec<_> = arrays
            .iter()
            .map(|array| array.data_type().clone())
            .collect();
        let returns = if kernel == "total" {
            DataType::Int64
        } else {
            types[0].clone()
        };
        let function = match kernel {
            "words" => Function::Table(runtime.find_table_function(kernel, types, returns)?),
            _ => Function::Scalar(runtime.find_function(kernel, types, returns)?),
        };
        Ok(Self {
            runtime,
            function,
            input: RecordBatch::try_from_iter(["a", "b"].into_iter().zip(arrays))?,
        })
    }

    pub fn run(&self) -> Result<Vec<RecordBatch>> {
        match &self.function {
            Function::Scalar(function) => Ok(vec![self.runtime.call(function, &self.input)?]),
            Function::Table(function) => self
                .runtime
                .call_table_function(function, &self.input)?
                .collect(),
        }
    }

    /// Its results, in the layout of ours.
    pub fn answer(&self) -> Result<ArrayRef> {
        let batches = self.run()?;
        // A table function's first column numbers the input rows.
        let column = usize::from(matches!(self.function, Function::Table(_)));
        let parts = || batches.iter().map(|batch| batch.column(column));
        Ok(match batches[0].column(column).data_type() {
            DataType::Int32 => Arc::new(Int32Array::from_iter(
                parts().flat_map(|part| part.as_primitive::<peer_types::Int32Type>()),
            )),
            DataType::Int64 => Arc::new(Int64Array::from_iter(
                parts().flat_map(|part| part.as_primitive::<peer_types::Int64Type>()),
            )),
            _ => Arc::new(StringViewArray::from_iter(
                parts().flat_map(|part| part.as_string::<i32>()),
            )),
        })
    }
}

fn to_peer(array: &ArrayRef) -> peer_array::ArrayRef {
    if let Some(integers) = array.as_primitive_opt::<Int32Type>() {
        return Arc::new(peer_array::Int32Array::from_iter(integers));
    }
    if let Some(lists) = array.as_list_opt::<i32>() {
        let lists = lists.iter().map(|list| {
            list.map(|items| items.as_primitive::<Int32Type>().iter().collect::<Vec<_>>())
        });
        return Arc::new(peer_array::ListArray::from_iter_primitive::<
            peer_types::Int32Type,
            _,
            _,
        >(lists));
    }
    Arc::new(peer_array::StringArray::from_iter(array.as_string::<i32>()))
}
