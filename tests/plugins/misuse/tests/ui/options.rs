use wasm_udf::udf;

#[udf(deterministic)] // misuse
fn unknown_option(x: i32) -> i32 { x }

#[udf(name = strip)] // misuse
fn name_without_quotes(x: i32) -> i32 { x }

#[udf(name = "my-function")] // misuse
fn bad_name(x: i32) -> i32 { x }

#[udf(name = "a", name = "b")] // misuse
fn two_names(x: i32) -> i32 { x }

#[udf(alias = "com..Strip")] // misuse
fn bad_alias(x: i32) -> i32 { x }

#[udf(volatile = true)] // misuse
fn flag_with_value(x: i32) -> i32 { x }

#[udf(table, aggregate)] // misuse
fn two_kinds(x: i32) -> i32 { x }

#[udf(column = "x")] // misuse
fn column_of_a_scalar(x: i32) -> i32 { x }

#[udf] // misuse
struct NotAFunction;

wasm_udf::export!(
    unknown_option, name_without_quotes, bad_name, two_names, bad_alias, flag_with_value,
    two_kinds, column_of_a_scalar, NotAFunction,
);

fn main() {}
