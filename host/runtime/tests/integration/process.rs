//! What holds for a whole process: forks, the shared memory budget, and memory over time.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use wasm_udf_host::{ErrorKind, Query};

use crate::support::*;

#[test]
fn limits_hold_in_a_forked_child() {
    in_own_process(|| {
        let runtime = limited(|limits| (limits.timeout, limits.memory) = (5 * SHORT_TIME, MEMORY))
            .with_cache(None);
        let plugin = load(&runtime, "hostile");
        let faulty = |fault| scripted(&["a"], &json!({"at": "evaluate", "fault": fault}));
        let bound_before = bind(&plugin, "scalar", &faulty("loop"), &Query::new()).unwrap();

        // SAFETY: the only other threads are asleep and hold no lock.
        let child = unsafe { libc::fork() };
        if child == 0 {
            // SAFETY: ends a child that hangs.
            unsafe { libc::alarm(60) };
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                assert_refused("time limit", || bound_before.evaluate(&faulty("loop"), 1));
                let compiled_here = runtime.load(plugin.bytes()).unwrap();
                assert_refused("memory limit", || {
                    call(&compiled_here, "scalar", &faulty("allocate"))
                });
                assert_refused("recursed", || {
                    call(&compiled_here, "scalar", &faulty("recurse"))
                });
                assert_next_query_works(&plugin);
            }));
            // SAFETY: the child must not return to the test harness.
            unsafe { libc::_exit(outcome.is_err().into()) };
        }
        let mut status = -1;
        // SAFETY: `status` is writable.
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!(status, 0);
    });
}

#[test]
fn near_the_memory_budget_threads_wait_instead_of_failing() {
    in_own_process(|| {
        assert_next_query_works(&HOSTILE);
        let one_instance = HOSTILE.function("scalar").unwrap().stats().peak_memory;
        // Room for two fresh instances, but not once both have taken in a batch.
        let budget = one_instance * 5 / 2;
        let plugin = load(&limited(|limits| limits.total_memory = budget), "hostile");
        let row = "x".repeat(1000);
        let arguments = scripted(&vec![row.as_str(); 2000], &json!({}));
        let scalar = bind(&plugin, "scalar", &arguments, &Query::new()).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    (0..20).for_each(|_| {
                        assert_eq!(&scalar.evaluate(&arguments, 2000).unwrap(), &arguments[0])
                    })
                });
            }
        });
        drop(scalar);

        let greedy = scripted(&["a"], &json!({"at": "evaluate", "fault": "allocate"}));
        let error = assert_refused("raise the `total_memory` setting", || {
            call(&plugin, "scalar", &greedy)
        });
        assert!(matches!(error.kind(), ErrorKind::Memory { limit, .. } if limit == budget));
        assert_next_query_works(&plugin);
    });
}

fn resident_bytes() -> u64 {
    let me = sysinfo::get_current_pid().unwrap();
    let mut system = sysinfo::System::new().unwrap();
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[me]), false);
    system.process(me).unwrap().memory()
}

#[test]
fn memory_is_flat_over_100_000_queries_on_8_threads() {
    in_own_process(|| {
        let failing = ["trap", "panic", "recurse", "allocate"]
            .map(|fault| scripted(&["a"], &json!({"at": "evaluate", "fault": fault})));
        let sound = scripted(&["a"], &json!({}));
        let run = |queries: usize| {
            let next = AtomicUsize::new(0);
            let work = || loop {
                match next.fetch_add(1, Ordering::Relaxed) {
                    query if query >= queries => break,
                    query if query % 10 == 0 => {
                        drop(call(&HOSTILE, "scalar", &failing[query / 10 % 4]).unwrap_err())
                    }
                    _ => assert_eq!(&call(&HOSTILE, "scalar", &sound).unwrap(), &sound[0]),
                }
            };
            std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(work)));
            resident_bytes()
        };
        let (early, late) = (run(10_000), run(90_000));
        println!("resident after 10,000 queries: {early}; after 100,000: {late}");
        // A leak of 50 bytes a query would show.
        assert!(late < early + (4 << 20));
    });
}
