use wasm_udf::{TextWriter, udf};

struct Point;

#[udf]
fn takes_usize(x: usize) -> bool { x > 0 } // misuse

#[udf]
fn takes_points(points: Vec<Point>) -> bool { points.is_empty() } // misuse

#[udf]
fn takes_usizes(#[udf(variadic)] all: &[usize]) -> bool { all.is_empty() } // misuse

#[udf]
fn returns_usize(text: &str) -> usize { text.len() } // misuse

#[udf]
fn returns_point(_x: i32) -> Option<Point> { None } // misuse

#[udf]
fn returns_rows(n: i32) -> impl Iterator<Item = i32> { 0..n } // misuse

#[udf(table)]
fn table_of_one(n: i32) -> i32 { n } // misuse

#[udf]
fn writes_a_string(out: &mut String) { out.clear() } // misuse

#[udf]
fn writes_and_returns(out: &mut TextWriter) -> bool { out.is_empty() } // misuse

#[udf]
fn wrong_default(#[udf(default = 1.5)] x: i32) -> i32 { x } // misuse

#[udf]
fn wrong_preparation(#[udf(prepare = str::len)] x: &bool) -> bool { *x } // misuse

#[udf(columns)]
fn column_of_one(x: i32) -> Vec<i32> { vec![x] } // misuse

#[udf(columns)]
fn column_to_one(x: &[i32]) -> i32 { x[0] } // misuse

struct NeverMade;

#[udf]
impl NeverMade { // misuse
    fn evaluate(&self, x: i32) -> i32 { x }
}

struct BadConstant;

#[udf]
impl BadConstant {
    fn initialize(_size: usize) -> Self { Self } // misuse
    fn evaluate(&self, x: i32) -> i32 { x }
}

struct MakesAnother;

#[udf]
impl MakesAnother {
    fn initialize() -> Option<Self> { None } // misuse
    fn evaluate(&self, x: i32) -> i32 { x }
}

struct Unsaved(i64);

#[udf(aggregate)]
impl Unsaved { // misuse
    fn update(&mut self, x: i64) { self.0 += x }
    fn merge(&mut self, other: Self) { self.0 += other.0 }
    fn finish(&self) -> i64 { self.0 }
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct MergesANumber(i64);

#[udf(aggregate)]
impl MergesANumber {
    fn update(&mut self, x: i64) { self.0 += x }
    fn merge(&mut self, other: i64) { self.0 += other } // misuse
    fn finish(&self) -> i64 { self.0 }
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct CountsInUsize(usize);

#[udf(aggregate)]
impl CountsInUsize {
    fn update(&mut self) { self.0 += 1 }
    fn merge(&mut self, other: Self) { self.0 += other.0 }
    fn finish(&self) -> usize { self.0 } // misuse
}

#[udf(table)]
fn rows_of_usize(n: u8) -> impl Iterator<Item = usize> { 0..n.into() } // misuse

wasm_udf::export!(
    takes_usize, takes_points, takes_usizes, returns_usize, returns_point, returns_rows, table_of_one,
    writes_a_string, writes_and_returns, wrong_default, wrong_preparation, column_of_one,
    column_to_one, NeverMade, BadConstant, MakesAnother, Unsaved, MergesANumber,
    CountsInUsize, rows_of_usize,
);

fn main() {}
