use wasm_udf::{SideFile, TextWriter, udf};

#[udf]
async fn waits(x: i32) -> i32 { x } // misuse

#[udf]
unsafe fn trusts(x: i32) -> i32 { x } // misuse

#[udf]
fn generic<T>(x: T) -> T { x } // misuse

#[udf]
fn opaque(x: impl AsRef<str>) -> bool { x.as_ref().is_empty() } // misuse

#[udf]
fn no_result(_x: i32) {} // misuse

#[udf]
fn forever(x: &'static str) -> bool { x.is_empty() } // misuse

#[udf]
fn file_for_each_row(file: SideFile) -> bool { file.bytes().is_empty() } // misuse

#[udf]
fn default_first(#[udf(default = 1)] a: i32, b: i32) -> i32 { a + b } // misuse

#[udf]
fn unknown_mark(#[udf(constant)] x: i32) -> i32 { x } // misuse

#[udf]
fn variadic_vec(#[udf(variadic)] all: Vec<i32>) -> i32 { all[0] } // misuse

#[udf]
fn variadic_first(#[udf(variadic)] all: &[i32], last: i32) -> i32 { all[0] + last } // misuse

#[udf]
fn variadic_default(#[udf(default = 1)] a: i32, #[udf(variadic)] b: &[i32]) -> i32 { a + b[0] } // misuse

#[udf]
fn prepared_by_value(#[udf(prepare = str::len)] len: usize) -> bool { len > 0 } // misuse

#[udf]
fn two_writers(_a: &mut TextWriter, _b: &mut TextWriter) {} // misuse

#[udf(table)]
fn table_with_writer(_out: &mut TextWriter) {} // misuse

#[udf(aggregate)]
fn lone_aggregate(x: i32) -> i32 { x } // misuse

wasm_udf::export!(
    waits, trusts, generic, opaque, no_result, forever, file_for_each_row, default_first,
    unknown_mark, variadic_vec, variadic_first, variadic_default, prepared_by_value, two_writers,
    table_with_writer, lone_aggregate,
);

fn main() {}
