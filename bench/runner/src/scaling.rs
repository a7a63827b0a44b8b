//! Starting up, more threads, and ten times the work.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::{Array, ArrayRef};
use wasm_udf_host::{Runtime, Scalar};

use crate::kernel::{arguments, native};
use crate::timing::{figure, heading, keep, race};
use crate::{Sides, bind, columns, data, peer, query};

pub fn all(sides: &Sides) -> Result<()> {
    heading(
        "Start-up and scaling",
        &["Measure", "First", "Second", "Second / first"],
    );
    first_row(sides)?;
    threads(sides)?;
    tenfold()?;
    tenfold_groups()
}

fn report(measure: &str, [first, second]: [f64; 2]) {
    println!(
        "| {measure} | {} ms | {} ms | {} |",
        figure(first / 1e6),
        figure(second / 1e6),
        figure(second / first)
    );
}

fn first_row(sides: &Sides) -> Result<()> {
    let arguments = arguments("grace", 1);
    let expected = native("grace", &arguments).into_array();
    let (cache, query) = (tempfile::tempdir()?, query(0));
    let runtime = Runtime::new().with_cache(Some(cache.path().into()));
    let load_and_call = || {
        let grace = runtime.load(sides.ours.bytes())?.function("grace")?;
        grace
            .bind_scalar(&columns(&arguments), &query)?
            .evaluate(&arguments, 1)
    };
    let start = Instant::now();
    ensure!(*load_and_call()? == *expected, "our grace is wrong");
    let cold = start.elapsed().as_nanos() as f64;
    let [cached] = race([&|| keep(load_and_call().unwrap())]);

    let mut peer = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        let runtime = arrow_udf_runtime::wasm::Runtime::new(&sides.peer_bytes)?;
        ensure!(
            *peer::Call::new(&runtime, "grace", &arguments)?.answer()? == *expected,
            "arrow-udf's grace is wrong"
        );
        peer = peer.min(start.elapsed().as_nanos() as f64);
    }
    report(
        "Load to first row: ours from the cache, then arrow-udf",
        [cached, peer],
    );
    report(
        "Load to first row: ours compiling, then arrow-udf",
        [cold, peer],
    );
    Ok(())
}

fn threads(sides: &Sides) -> Result<()> {
    const ROWS: usize = 8192;
    for (kernel, batches) in [("gcd", 200), ("strip", 200), ("camel", 40)] {
        let arguments = arguments(kernel, ROWS);
        let scalar = checked(bind(&sides.ours, kernel, &arguments)?, kernel, &arguments)?;
        let on = |threads: usize| {
            let work = || {
                (0..batches / threads)
                    .for_each(|_| keep(scalar.evaluate(&arguments, ROWS).unwrap()))
            };
            std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
        };
        report(
            &format!("{kernel}: two threads, then one"),
            race([&|| on(2), &|| on(1)]),
        );
    }
    Ok(())
}

fn tenfold() -> Result<()> {
    let (text, keywords) = (crate::shipped("text")?, crate::shipped("keywords")?);
    let lines = |rows, words| [Arc::new(data::lines(rows, words, data::ENGLISH)) as ArrayRef];
    let growths = [
        ("rows", [lines(20_000, 8), lines(200_000, 8)]),
        ("string length", [lines(200, 200), lines(200, 2000)]),
    ];
    for (what, inputs) in &growths {
        for (plugin, name, kernel) in [
            (&text, "camel_case", "camel"),
            (&keywords, "cleaner", "mask"),
        ] {
            let [small, large] = inputs
                .each_ref()
                .map(|input| checked(bind(plugin, name, input)?, kernel, input));
            let run = |scalar: &Scalar, input: &[ArrayRef]| {
                keep(scalar.evaluate(input, input[0].len()).unwrap())
            };
            let (small, large) = (small?, large?);
            report(
                &format!("{name}: 10x the {what}"),
                race([&|| run(&small, &inputs[0]), &|| run(&large, &inputs[1])]),
            );
        }
    }

    let (cleaner, input) = (keywords.function("cleaner")?, &growths[0].1[0]);
    let [few, many] = [kernels::TERMS, 10 * kernels::TERMS].map(query);
    let run = |query| {
        cleaner
            .bind_scalar(&columns(input), query)?
            .evaluate(input, input[0].len())
    };
    let expected = native("mask", input).into_array();
    for query in [&few, &many] {
        ensure!(
            run(query)?.as_string_view() == expected.as_string_view(),
            "cleaner differs from mask"
        );
    }
    report(
        "cleaner, with initialize: 10x the terms",
        race([&|| keep(run(&few).unwrap()), &|| keep(run(&many).unwrap())]),
    );
    Ok(())
}

/// Four rows a group, in batches as an engine gives them.
fn tenfold_groups() -> Result<()> {
    const BATCH: usize = 8000;
    let collect = crate::shipped("collections")?.function("collect")?;
    let values = [data::integers(BATCH, 100)];
    let run = |groups: usize| -> Result<usize> {
        let aggregate = collect.bind_aggregate(&columns(&values), &query(0))?;
        let (mut states, all) = (aggregate.groups(), Vec::from_iter(0..groups));
        for _ in 0..4 {
            for batch in all.chunks(BATCH) {
                states.update(&values, batch, None)?;
            }
        }
        let items = |batch| Ok(states.finish(batch)?.as_list::<i32>().values().len());
        all.chunks(BATCH).map(items).sum()
    };
    let [few, many] = [10 * BATCH, 100 * BATCH];
    ensure!(
        run(few)? == 4 * few && run(many)? == 4 * many,
        "collect is wrong"
    );
    report(
        "collect: 10x the groups",
        race([&|| keep(run(few).unwrap()), &|| keep(run(many).unwrap())]),
    );
    Ok(())
}

fn checked(scalar: Scalar, kernel: &str, arguments: &[ArrayRef]) -> Result<Scalar> {
    let results = scalar.evaluate(arguments, arguments[0].len())?;
    ensure!(
        *results == *native(kernel, arguments).into_array(),
        "our {kernel} is wrong"
    );
    Ok(scalar)
}
