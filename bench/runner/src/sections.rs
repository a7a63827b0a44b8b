//! Time for a row, against native Rust and against arrow-udf.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::Int32Type;
use wasm_udf_host::arrow_array::{Array, ArrayRef, DictionaryArray, StringArray, StringViewArray};

use crate::kernel::{arguments, native};
use crate::timing::{figure, geometric_mean, heading, keep, race};
use crate::{Sides, bind, columns, data, peer, query};

const BATCH: usize = 8192;

pub fn kernels(sides: &Sides) -> Result<()> {
    heading(
        "The same kernels, in nanoseconds a row",
        &[
            "Kernel",
            "Rows",
            "Native",
            "Ours",
            "arrow-udf",
            "arrow-udf / ours",
            "Ours / native",
        ],
    );
    let (mut singles, mut batches) = (Vec::new(), Vec::new());
    for kernel in ["grace", "gcd", "strip", "camel", "mask"] {
        singles.push(compare(sides, kernel, 1)?);
        batches.extend([
            compare(sides, kernel, 1024)?,
            compare(sides, kernel, BATCH)?,
        ]);
    }
    for kernel in ["total", "words"] {
        compare(sides, kernel, 1024)?;
        compare(sides, kernel, BATCH)?;
    }
    let (batches, singles) = (geometric_mean(&batches), geometric_mean(&singles));
    println!(
        "\nGeometric mean of arrow-udf / ours over the first five: {batches:.2} in batches, {singles:.1} on one row."
    );
    Ok(())
}

fn compare(sides: &Sides, kernel: &str, rows: usize) -> Result<f64> {
    let arguments = arguments(kernel, rows);
    let expected = native(kernel, &arguments).into_array();
    let peer = peer::Call::new(&sides.peer, kernel, &arguments)?;
    ensure!(
        *peer.answer()? == *expected,
        "arrow-udf's {kernel} is wrong"
    );

    let ours: Box<dyn Fn()> = if kernel == "words" {
        let table = sides
            .ours
            .function(kernel)?
            .bind_table(&columns(&arguments), &query(0))?;
        ensure!(
            **table.evaluate_lists(&arguments, rows)?.values() == *expected,
            "our {kernel} is wrong"
        );
        let arguments = &arguments;
        Box::new(move || {
            let mut output = table.evaluate(arguments, rows).unwrap();
            std::iter::from_fn(|| output.next(BATCH).unwrap()).for_each(keep);
        })
    } else {
        let (scalar, arguments) = (bind(&sides.ours, kernel, &arguments)?, &arguments);
        ensure!(
            *scalar.evaluate(arguments, rows)? == *expected,
            "our {kernel} is wrong"
        );
        Box::new(move || keep(scalar.evaluate(arguments, rows).unwrap()))
    };
    let [native, ours, peer] = race([&|| keep(native(kernel, &arguments)), &ours, &|| {
        keep(peer.run().unwrap())
    }]);
    let cells = [
        native / rows as f64,
        ours / rows as f64,
        peer / rows as f64,
        peer / ours,
        ours / native,
    ];
    println!("| {kernel} | {rows} | {} |", cells.map(figure).join(" | "));
    Ok(peer / ours)
}

pub fn shipped(sides: &Sides) -> Result<()> {
    heading(
        "Shipped functions against the plain kernels under arrow-udf, in nanoseconds a row",
        &["Function", "Ours", "arrow-udf", "arrow-udf / ours"],
    );
    let (text, keywords) = (crate::shipped("text")?, crate::shipped("keywords")?);
    let arguments = [data::short_lines(BATCH)];
    for (plugin, name, kernel) in [
        (&text, "strip", "strip"),
        (&text, "camel_case", "camel"),
        (&keywords, "cleaner", "mask"),
    ] {
        let (scalar, peer) = (
            bind(plugin, name, &arguments)?,
            peer::Call::new(&sides.peer, kernel, &arguments)?,
        );
        ensure!(
            *scalar.evaluate(&arguments, BATCH)? == *peer.answer()?,
            "{name} differs from {kernel}"
        );
        let [ours, peer] = race([
            &|| keep(scalar.evaluate(&arguments, BATCH).unwrap()),
            &|| keep(peer.run().unwrap()),
        ]);
        println!(
            "| {name} | {} |",
            [ours / BATCH as f64, peer / BATCH as f64, peer / ours]
                .map(figure)
                .join(" | ")
        );
    }
    Ok(())
}

pub fn shapes(sides: &Sides) -> Result<()> {
    heading(
        "Other inputs: our time over native Rust's on plain strings",
        &["Input", "strip", "camel", "mask"],
    );
    let short = data::lines(BATCH, 8, data::ENGLISH);
    let mut random = SmallRng::seed_from_u64(3);
    let half_null: StringArray = short
        .iter()
        .map(|line| line.filter(|_| random.random()))
        .collect();
    let repeated: StringArray = (0..BATCH)
        .map(|_| Some(short.value(random.random_range(0..100))))
        .collect();
    let as_is = |lines: StringArray| (Arc::new(lines.clone()) as ArrayRef, lines);
    let inputs = [
        ("One word", as_is(data::lines(BATCH, 1, data::ENGLISH))),
        (
            "10 KB strings",
            as_is(data::lines(256, 2000, data::ENGLISH)),
        ),
        ("Not ASCII", as_is(data::lines(BATCH, 8, data::NOT_ASCII))),
        ("Half NULL", as_is(half_null)),
        (
            "Views",
            (Arc::new(StringViewArray::from_iter(&short)), short.clone()),
        ),
        (
            "Dictionary of 100",
            (
                Arc::new(DictionaryArray::<Int32Type>::from_iter(&repeated)),
                repeated,
            ),
        ),
    ];
    for (name, (encoded, plain)) in inputs {
        let (encoded, rows, plain) = ([encoded], plain.len(), [Arc::new(plain) as ArrayRef]);
        print!("| {name} |");
        for kernel in ["strip", "camel", "mask"] {
            let scalar = bind(&sides.ours, kernel, &encoded)?;
            let (ours, expected) = (
                scalar.evaluate(&encoded, rows)?,
                native(kernel, &plain).into_array(),
            );
            let expected = expected
                .as_string_view()
                .iter()
                .enumerate()
                .map(|(row, text)| text.filter(|_| plain[0].is_valid(row)));
            ensure!(
                ours.as_string_view().iter().eq(expected),
                "our {kernel} is wrong on: {name}"
            );
            let [native, ours] = race([&|| keep(native(kernel, &plain)), &|| {
                keep(scalar.evaluate(&encoded, rows).unwrap())
            }]);
            print!(" {} |", figure(ours / native));
        }
        println!();
    }
    Ok(())
}
