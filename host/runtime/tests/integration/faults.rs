//! Every way of not returning, in every entry point.

use std::time::{Duration, Instant};

use serde_json::json;
use wasm_udf_host::{CancelToken, ErrorKind, Plugin, Query, Result, Runtime};

use crate::support::*;

const FAULTS: [(&str, &str); 5] = [
    ("loop", "time limit of 200ms; raise the `timeout` setting"),
    ("panic", "it gave up"),
    (
        "trap",
        "it trapped: wasm `unreachable` instruction executed",
    ),
    ("recurse", "it recursed too deeply"),
    (
        "allocate",
        "memory limit of 32.0 MiB; raise the `memory` setting",
    ),
];

/// Only a loop gets the short time limit, so that a loaded machine cannot turn another fault into a timeout.
fn runtime_for(fault: &str) -> Runtime {
    limited(|limits| {
        limits.memory = MEMORY;
        if fault == "loop" {
            limits.timeout = SHORT_TIME;
        }
    })
}

fn exercise(plugin: &Plugin, entry: &str, fault: &str) -> Result<()> {
    let long = "x".repeat(3000);
    let arguments = scripted(&[&long], &json!({"at": entry, "fault": fault}));
    let (bound, query) = (described(&arguments), Query::new());
    match entry {
        "table-start" | "next" => {
            plugin
                .function("table")?
                .bind_table(&bound, &query)?
                .evaluate(&arguments, 1)?
                .next(10)?;
        }
        "update" | "save" | "merge" | "finish" | "clear" => {
            let mut groups = plugin
                .function("aggregate")?
                .bind_aggregate(&bound, &query)?
                .groups();
            groups.update(&arguments, &[0], None)?;
            let saved = groups.save(&[0])?;
            groups.merge(&saved, &[0])?;
            groups.finish(&[0])?;
            groups.clear(&[0])?;
        }
        _ => drop(call(plugin, "scalar", &arguments)?),
    }
    Ok(())
}

#[test]
fn a_fault_in_any_call_fails_that_query_alone() {
    let entries = "initialize evaluate table-start next update save merge finish clear allocator clean-up destructor";
    for (fault, message) in FAULTS {
        let plugin = load(&runtime_for(fault), "hostile");
        for entry in entries.split(' ') {
            // The component model lets neither of these call an import, so a panic's message is lost.
            let is_mute = fault == "panic" && matches!(entry, "allocator" | "clean-up");
            let message = if is_mute {
                "it trapped: cannot leave component instance"
            } else {
                message
            };
            let error = assert_refused(message, || exercise(&plugin, entry, fault));
            assert_eq!(error.plugin(), Some("hostile"), "{entry}");
            assert!(error.function().is_some(), "{entry}");
            assert_next_query_works(&plugin);
        }
        assert!(
            plugin
                .functions()
                .iter()
                .all(|function| function.stats().peak_memory <= MEMORY)
        );
    }
}

#[test]
fn a_fault_while_loading_refuses_the_plugin() {
    for entry in ["start", "describe"] {
        for (fault, message) in FAULTS {
            let bytes = hostile_at_load(&format!("{entry} {fault}"));
            // The first load may have to compile, which has no time limit.
            runtime_for(fault).load(&bytes).unwrap_err();
            assert_refused(message, || runtime_for(fault).load(&bytes));
        }
    }
    assert_next_query_works(&HOSTILE);
}

#[test]
fn discarding_an_instance_runs_no_destructor() {
    let (runtime, lines) = logging(limited(|limits| limits.timeout = Duration::from_secs(5)));
    exercise(&load(&runtime, "hostile"), "discard", "log").unwrap();
    assert_eq!(*lines.lock().unwrap(), [""; 0]);
}

#[test]
fn errors_have_kinds_that_need_no_parsing() {
    let kind = |fault| {
        exercise(&load(&runtime_for(fault), "hostile"), "evaluate", fault)
            .unwrap_err()
            .kind()
    };
    assert_eq!(kind("loop"), ErrorKind::Timeout { limit: SHORT_TIME });
    assert_eq!(kind("panic"), ErrorKind::Panic);
    assert_eq!(kind("trap"), ErrorKind::Trap);
    assert!(
        matches!(kind("allocate"), ErrorKind::Memory { limit: MEMORY, requested } if requested > MEMORY)
    );
}

#[test]
fn recursion_on_a_small_thread_is_an_error() {
    let bytes = hostile_at_load("describe recurse");
    let small = std::thread::Builder::new().stack_size(256 << 10);
    let work = move || {
        runtime().load(&bytes).unwrap_err();
        assert_refused("recursed too deeply", || runtime().load(&bytes));
        assert_refused("recursed too deeply", || {
            exercise(&HOSTILE, "evaluate", "recurse")
        });
        assert_next_query_works(&HOSTILE);
    };
    assert_next_query_works(&HOSTILE);
    small.spawn(work).unwrap().join().unwrap();
}

#[test]
fn cancelling_stops_an_endless_loop_within_100_ms() {
    let arguments = scripted(&["a"], &json!({"at": "evaluate", "fault": "loop"}));
    let attempt = |_| {
        let cancel = CancelToken::new();
        let scalar = bind(
            &HOSTILE,
            "scalar",
            &arguments,
            &Query::new().with_cancel(cancel.clone()),
        )
        .unwrap();
        std::thread::scope(|scope| {
            let running = scope.spawn(|| (scalar.evaluate(&arguments, 1), Instant::now()));
            std::thread::sleep(Duration::from_millis(30));
            let asked = Instant::now();
            cancel.cancel();
            let (outcome, stopped) = running.join().unwrap();
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
            stopped - asked
        })
    };
    // The median, since a loaded machine can stall any one attempt.
    let mut delays: Vec<_> = (0..9).map(attempt).collect();
    delays.sort();
    assert!(delays[4] < Duration::from_millis(100), "{delays:?}");
    assert_next_query_works(&HOSTILE);
}

#[test]
fn a_polling_token_stops_its_own_query_only() {
    let started = Instant::now();
    let query =
        Query::new().with_cancel(CancelToken::polling(move || started.elapsed() > SHORT_TIME));
    let arguments = scripted(&["a"], &json!({"at": "evaluate", "fault": "loop"}));
    assert_refused("cancelled", || {
        call_in(&query, &HOSTILE, "scalar", &arguments)
    });
    assert_next_query_works(&HOSTILE);
}

#[test]
fn a_stash_is_empty_in_the_next_query() {
    let script = json!({"at": "output", "fault": "stash"});
    let (secret, probe) = (
        scripted(&["secret"], &script),
        scripted(&["probe"], &script),
    );
    let first = bind(&HOSTILE, "scalar", &secret, &Query::new()).unwrap();
    first.evaluate(&secret, 1).unwrap();
    assert_eq!(&call(&HOSTILE, "scalar", &probe).unwrap(), &texts(&[""]));
    // The stash does work within the query that made it.
    assert_eq!(&first.evaluate(&probe, 1).unwrap(), &texts(&["secret"]));
}
