#[wasm_udf::udf]
fn marked(x: i32) -> i32 { x }

fn plain(x: i32) -> i32 { x }

struct Plain;

wasm_udf::export!(); // misuse

wasm_udf::export!("marked"); // misuse

wasm_udf::export!(marked, marked); // misuse

wasm_udf::export!(
    plain, // misuse
    Plain, // misuse
);

fn main() {}
