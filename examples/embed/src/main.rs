//! Runs a plugin's function on an Arrow array: `embed target/plugins/text.wasm`.

use std::sync::Arc;
use wasm_udf_host::arrow_array::{ArrayRef, StringArray, cast::AsArray};
use wasm_udf_host::{Argument, Query, Runtime};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give text.wasm's path")?;
    let function = Runtime::new().load_file(path)?.function("camel_case")?;
    let titles: ArrayRef = Arc::new(StringArray::from(vec![Some("time limit"), None]));

    let column = Argument::Column(titles.data_type().clone());
    let camel_case = function.bind_scalar(&[column], &Query::new())?;
    let results = camel_case.evaluate(&[titles], 2)?;
    println!("{:?}", Vec::from_iter(results.as_string::<i32>()));
    Ok(())
}
