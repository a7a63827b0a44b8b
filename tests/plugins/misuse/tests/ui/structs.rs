use wasm_udf::{Struct, udf};

#[derive(Struct)]
struct Unnamed(i32); // misuse

#[derive(Struct)]
enum Choice { One } // misuse

#[derive(Struct)]
struct Twice {
    a: i32,
    #[udf(name = "A")]
    b: i32, // misuse
}

#[derive(Struct)]
struct Sized { size: usize }

#[udf]
fn unnamed(value: Unnamed) -> Unnamed { value }

#[udf]
fn sized(text: &str) -> Sized { Sized { size: text.len() } } // misuse

wasm_udf::export!(unnamed, sized);

fn main() {}
