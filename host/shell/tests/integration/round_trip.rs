//! Whatever a text table accepts, it gives back unchanged.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use wasm_udf_shell::{ErrorKind, quote_string};

use crate::shell::Shell;

/// A random type, and a random value of it, as SQL.
fn sample(random: &mut StdRng, depth: usize) -> (String, String) {
    let text = |random: &mut StdRng| {
        let pieces = [
            "a", "é", "", "N", "n", "\\", "\\N", ",", ";", ":", "\n", "\r", "\x04", " ",
        ];
        quote_string(
            &(0..random.random_range(0..3))
                .map(|_| *pieces.choose(random).unwrap())
                .collect::<String>(),
        )
    };
    let (data_type, value) = match random.random_range(0..if depth == 0 { 3 } else { 6 }) {
        0 => (
            "DOUBLE".into(),
            format!("{:e}", random.random_range(-1e9..1e9)),
        ),
        1 | 2 => ("STRING".into(), text(random)),
        3 => {
            let (item, value) = sample(random, depth - 1);
            (
                format!("ARRAY<{item}>"),
                format!(
                    "array({})",
                    vec![value; random.random_range(0..3)].join(", ")
                ),
            )
        }
        4 => {
            let (item, value) = sample(random, depth - 1);
            (
                format!("MAP<STRING,{item}>"),
                format!("map({}, {value}, 'other', {value})", text(random)),
            )
        }
        _ => {
            let ((a, first), (b, second)) = (sample(random, depth - 1), sample(random, depth - 1));
            (
                format!("STRUCT<a:{a},b:{b}>"),
                format!("named_struct('a', {first}, 'b', {second})"),
            )
        }
    };
    let value = if random.random_ratio(1, 8) {
        "NULL".into()
    } else {
        value
    };
    let cast = format!("CAST({value} AS {data_type})");
    (data_type, cast)
}

#[test]
fn written_values_read_back_or_are_refused() {
    let (shell, mut random) = (Shell::new(), StdRng::seed_from_u64(3));
    let (mut kept, mut refused) = (0, 0);
    for round in 0..120 {
        let escape = if round % 3 == 0 {
            ""
        } else {
            r"ESCAPED BY '\\'"
        };
        let row = format!(
            "SELECT {} a, {} b",
            sample(&mut random, 3).1,
            sample(&mut random, 1).1
        );
        let create = format!(
            "CREATE TABLE t{round} ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' {escape}
             COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY ':' AS {row}"
        );
        if let Err(error) = shell.try_run(&create) {
            let is_ambiguous = error.to_string().contains("would read back");
            assert!(
                error.kind() == ErrorKind::Data && (escape.is_empty() || is_ambiguous),
                "{create}: {error}"
            );
            refused += 1;
        } else {
            assert_eq!(
                shell.run(&format!("SELECT * FROM t{round}")),
                shell.run(&row),
                "{create}"
            );
            kept += 1;
        }
    }
    assert!(kept > 60 && refused > 5, "{kept} kept, {refused} refused");
}
