//! Each kernel's input, and the kernel run natively over a whole column.

use std::sync::{Arc, LazyLock};

use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::Int32Type;
use wasm_udf_host::arrow_array::{
    Array, ArrayRef, Int32Array, Int64Array, StringArray, StringViewArray,
};

use crate::data;

static MASKER: LazyLock<kernels::Masker> = LazyLock::new(kernels::Masker::default);

pub fn arguments(kernel: &str, rows: usize) -> Vec<ArrayRef> {
    match kernel {
        "grace" => vec![data::integers(rows, 100)],
        "gcd" => vec![data::integers(rows, 100), data::integers(rows, 1_000_000)],
        "total" => vec![data::lists(rows)],
        _ => vec![data::short_lines(rows)],
    }
}

/// What plain Rust would leave, so that the native side pays for no Arrow arrays.
pub enum Native<'a> {
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Borrowed(Vec<&'a str>),
    Written(Vec<u32>, String),
}

pub fn native<'a>(kernel: &str, arguments: &'a [ArrayRef]) -> Native<'a> {
    let integers = |index: usize| {
        arguments[index]
            .as_primitive::<Int32Type>()
            .values()
            .iter()
            .copied()
    };
    let texts = || {
        let texts = arguments[0].as_string::<i32>();
        (0..texts.len()).map(|row| texts.value(row))
    };
    match kernel {
        "grace" => Native::Int32(integers(0).map(kernels::grace).collect()),
        "gcd" => Native::Int32(
            integers(0)
                .zip(integers(1))
                .map(|(first, second)| kernels::gcd(first, second))
                .collect(),
        ),
        "total" => {
            let lists = arguments[0].as_list::<i32>();
            let items = lists.values().as_primitive::<Int32Type>().values();
            Native::Int64(
                lists
                    .offsets()
                    .windows(2)
                    .map(|ends| kernels::total(&items[ends[0] as usize..ends[1] as usize]))
                    .collect(),
            )
        }
        "strip" => Native::Borrowed(texts().map(kernels::strip).collect()),
        "words" => Native::Borrowed(texts().flat_map(kernels::words).collect()),
        "camel" => written(arguments[0].as_string(), kernels::camel),
        "mask" => written(arguments[0].as_string(), |text, out| MASKER.mask(text, out)),
        _ => unreachable!("no kernel is named {kernel}"),
    }
}

fn written(texts: &StringArray, kernel: impl Fn(&str, &mut String)) -> Native<'static> {
    let mut out = String::with_capacity(texts.value_data().len());
    let ends = (0..texts.len()).map(|row| {
        kernel(texts.value(row), &mut out);
        out.len() as u32
    });
    Native::Written(ends.collect(), out)
}

impl Native<'_> {
    /// In the layout of our results.
    pub fn into_array(self) -> ArrayRef {
        match self {
            Self::Int32(values) => Arc::new(Int32Array::from(values)),
            Self::Int64(values) => Arc::new(Int64Array::from(values)),
            Self::Borrowed(values) => Arc::new(StringViewArray::from(values)),
            Self::Written(ends, text) => {
                let parts = [0]
                    .iter()
                    .chain(&ends)
                    .zip(&ends)
                    .map(|(&start, &end)| &text[start as usize..end as usize]);
                Arc::new(StringViewArray::from_iter_values(parts))
            }
        }
    }
}
