//! The smallest plugin.

use wasm_udf::udf;

/// _FUNC_(marks) lifts 31 and 32 to the pass mark, 33.
///
/// All other marks stay as they are.
#[udf(alias = "com.sushil.Give1OR2GraceMarks")]
fn grace(marks: i32) -> i32 {
    if matches!(marks, 31 | 32) { 33 } else { marks }
}

wasm_udf::export!(grace);

#[test]
fn lifts_only_the_near_misses() {
    assert_eq!([30, 31, 32, 33, 34].map(grace), [30, 33, 33, 33, 34]);
}
