use serde::{Deserialize, Serialize};
use wasm_udf::{SideFile, udf};

macro_rules! types {
    ($($name:ident)*) => {$(
        #[derive(Default, Serialize, Deserialize)]
        struct $name;
    )*};
}

types!(NoEvaluate OnMethod Consumes InitializeOnSelf PathAsFile Unmarked NoMerge FinishConsumes ConstantInState MergeAlone);

#[udf]
impl NoEvaluate { // misuse
    pub fn eval(&self, x: i32) -> i32 { x }
}

impl OnMethod {
    #[udf]
    fn evaluate(&self, x: i32) -> i32 { x } // misuse
}

#[udf]
impl Consumes {
    fn evaluate(self, x: i32) -> i32 { x } // misuse
}

#[udf]
impl InitializeOnSelf {
    fn initialize(&mut self) {} // misuse
    fn evaluate(&self, x: i32) -> i32 { x }
}

#[udf]
impl PathAsFile {
    fn initialize(#[udf(file = "data/terms.txt")] _terms: SideFile) -> Self { Self } // misuse
    fn evaluate(&self, x: i32) -> i32 { x }
}

#[udf]
impl Unmarked {
    fn update(&mut self, _x: i32) {} // misuse
}

#[udf(aggregate)]
impl NoMerge { // misuse
    fn update(&mut self, _x: i32) {}
    fn finish(&self) -> i32 { 0 }
}

#[udf(aggregate)]
impl FinishConsumes {
    fn update(&mut self, _x: i32) {}
    fn merge(&mut self, _other: Self) {}
    fn finish(self) -> i32 { 0 } // misuse
}

#[udf(aggregate)]
impl ConstantInState {
    fn initialize(_fraction: f64) -> Self { Self } // misuse
    fn update(&mut self, _x: i32) {}
    fn merge(&mut self, _other: Self) {}
    fn finish(&self) -> i32 { 0 }
}

#[udf(aggregate)]
impl MergeAlone {
    fn update(&mut self, _x: i32) {}
    fn merge(&mut self) {} // misuse
    fn finish(&self) -> i32 { 0 }
}

wasm_udf::export!(
    NoEvaluate, Consumes, InitializeOnSelf, PathAsFile, Unmarked, NoMerge, FinishConsumes,
    ConstantInState, MergeAlone,
);

fn main() {}
