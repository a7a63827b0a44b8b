//! Times plugin functions against DataFusion's own: `bench-datafusion PLUGIN... [CASE]`.
//!
//! `CASE` picks the cases whose name contains it. The largest case runs only when picked.
//! With `--serve` first, it [answers queries](serve::serve) instead.

mod serve;

use std::{env, error::Error, sync::Arc, time::Instant};

use datafusion::{
    arrow::array::RecordBatch,
    datasource::MemTable,
    prelude::{SessionConfig, SessionContext},
};
use wasm_udf_host::{Plugin, Runtime};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Case {
    name: &'static str,
    /// Fills the table `t`.
    table: String,
    /// Gives one row. `CALL` stands for each of the next two in turn.
    query: String,
    ours: &'static str,
    built_in: &'static str,
    rounds: usize,
}

/// Spreads `value` over `0..modulus` in no order.
fn scattered(modulus: u64) -> String {
    format!("(value * 2654435761 % 4294967291 % {modulus})")
}

fn mean(name: &'static str, rows: u64, key: &str, rounds: usize) -> Case {
    Case {
        name,
        table: format!("SELECT {key} AS k, CAST(value % 1000 AS DOUBLE) AS x FROM range({rows})"),
        query: "SELECT count(*), sum(CAST(m * 1000 AS BIGINT)) FROM (SELECT CALL AS m FROM t GROUP BY k)".into(),
        ours: "cf_mean(x)",
        built_in: "avg(x)",
        rounds,
    }
}

fn sliding_mean(name: &'static str, frame: u64) -> Case {
    let window = format!("PARTITION BY k % 8 ORDER BY k ROWS {} PRECEDING", frame - 1);
    Case {
        query: format!(
            "SELECT sum(CAST(m * 1000 AS BIGINT)) FROM (SELECT CALL OVER ({window}) AS m FROM t)"
        ),
        ..mean(name, 200_000, "value", 3)
    }
}

fn cases() -> Vec<Case> {
    let lines = |rows: u64| {
        let (padding, number) = (
            format!("repeat(' ', {})", scattered(4)),
            scattered(1_000_000),
        );
        format!(
            "SELECT arrow_cast({padding} || 'order ' || {number} || ' of the day' || {padding}, 'Utf8View') AS s
            FROM range({rows})"
        )
    };
    vec![
        mean("mean, 10M rows, 100 groups", 10_000_000, &scattered(100), 7),
        mean(
            "mean, 10M rows, 1M groups",
            10_000_000,
            &scattered(1_000_000),
            5,
        ),
        Case {
            name: "strip, 10M rows",
            table: lines(10_000_000),
            query: "SELECT sum(octet_length(CALL)) FROM t".into(),
            ours: "strip(s)",
            built_in: "btrim(s)",
            rounds: 5,
        },
        Case {
            name: "strip, 1 row",
            table: lines(1),
            query: "SELECT sum(octet_length(CALL)) FROM t".into(),
            ours: "strip(s)",
            built_in: "btrim(s)",
            rounds: 200,
        },
        Case {
            name: "split into words, 1M rows",
            table: lines(1_000_000),
            query: "SELECT count(*), sum(octet_length(word)) FROM CALL WHERE word <> ''".into(),
            ours: "t, LATERAL cf_words(s)",
            built_in: "(SELECT unnest(string_to_array(s, ' ')) AS word FROM t)",
            rounds: 5,
        },
        sliding_mean("mean over a sliding 7 rows, 200K rows", 7),
        sliding_mean("mean over a sliding 1,000 rows, 200K rows", 1000),
    ]
}

/// The least seconds that our query and the built-in one take, once they are seen to agree.
async fn time(case: &Case, plugins: &[Plugin], threads: usize) -> Result<[f64; 2]> {
    let context =
        SessionContext::new_with_config(SessionConfig::new().with_target_partitions(threads));
    for plugin in plugins {
        wasm_udf_datafusion::register(&context, plugin)?;
    }
    let table = context.sql(&case.table).await?;
    let schema = table.schema().inner().clone();
    let table = MemTable::try_new(schema, table.collect_partitioned().await?)?;
    context.register_table("t", Arc::new(table))?;

    let mut best = [f64::INFINITY; 2];
    for _ in 0..case.rounds {
        let mut answers = Vec::new();
        for (call, best) in [case.ours, case.built_in].into_iter().zip(&mut best) {
            let start = Instant::now();
            let batches = context
                .sql(&case.query.replace("CALL", call))
                .await?
                .collect()
                .await?;
            *best = best.min(start.elapsed().as_secs_f64());
            answers.push(
                batches
                    .iter()
                    .flat_map(RecordBatch::columns)
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        if answers[0] != answers[1] {
            return Err(format!("{}: the answers differ: {answers:?}", case.name).into());
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let Some(paths) = arguments.strip_prefix(&["--serve".to_owned()]) {
        return tokio::runtime::Runtime::new()?.block_on(serve::serve(paths));
    }
    let (paths, picked): (Vec<_>, Vec<_>) = arguments
        .into_iter()
        .partition(|word| word.ends_with(".wasm"));
    let plugins = paths.iter().map(|path| Ok(Runtime::new().load_file(path)?));
    let plugins = plugins.collect::<Result<Vec<_>>>()?;
    let mut cases = cases();
    if let Some(picked) = picked.first() {
        cases.push(mean("50M groups", 50_000_000, "value", 1));
        cases.retain(|case| case.name.contains(picked));
    }

    println!(
        "| DataFusion | Threads | Plugin, ms | Built-in, ms | Plugin / built-in | Plugin's speed-up |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for case in &cases {
        let mut on_one_thread = None;
        for threads in [1, 2] {
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(threads)
                .build()?;
            let [ours, built_in] = runtime.block_on(time(case, &plugins, threads))?;
            println!(
                "| {} | {threads} | {:.1} | {:.1} | {:.2} | {:.2} |",
                case.name,
                ours * 1e3,
                built_in * 1e3,
                ours / built_in,
                *on_one_thread.get_or_insert(ours) / ours,
            );
        }
    }
    Ok(())
}
