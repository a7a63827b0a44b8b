use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::{ArrayRef, Int64Array, StringArray};
use wasm_udf_host::{Argument, Error, Limits, Plugin, Query, Result, Runtime, Scalar};

pub const MEMORY: u64 = 32 << 20;
pub const SHORT_TIME: Duration = Duration::from_millis(200);
/// Far above what any refusal takes on a loaded machine, and far below the default time limit.
const PATIENCE: Duration = Duration::from_secs(15);

pub fn runtime() -> Runtime {
    let cache = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("compiled");
    Runtime::new().with_cache(Some(cache)).with_log(|_| {})
}

pub fn limited(change: impl FnOnce(&mut Limits)) -> Runtime {
    let mut limits = Limits::default();
    change(&mut limits);
    runtime().with_limits(limits)
}

pub fn load(runtime: &Runtime, name: &str) -> Plugin {
    runtime.load_file(wasm_udf_testing::plugin(name)).unwrap()
}

/// A runtime whose log lines can be read back.
pub fn logging(runtime: Runtime) -> (Runtime, Arc<Mutex<Vec<String>>>) {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&lines);
    (
        runtime.with_log(move |line| sink.lock().unwrap().push(line.to_string())),
        lines,
    )
}

pub static HOSTILE: LazyLock<Plugin> =
    LazyLock::new(|| load(&limited(|limits| limits.memory = MEMORY), "hostile"));

pub static CONFORMANCE: LazyLock<Plugin> = LazyLock::new(|| load(&runtime(), "conformance"));

/// The hostile plugin's file, set to misbehave before any function is called.
pub fn hostile_at_load(setting: &str) -> Vec<u8> {
    const MARKER: &[u8] = b"misbehave at load:";
    let mut bytes = std::fs::read(wasm_udf_testing::plugin("hostile")).unwrap();
    let end = bytes
        .windows(MARKER.len())
        .position(|window| window == MARKER)
        .unwrap()
        + MARKER.len();
    bytes[end..][..setting.len()].copy_from_slice(setting.as_bytes());
    bytes
}

pub fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

pub fn integers(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

pub fn nullable(values: &[Option<i64>]) -> ArrayRef {
    Arc::new(Int64Array::from(values.to_vec()))
}

/// Arrays of one value are bound as constants.
pub fn described(arguments: &[ArrayRef]) -> Vec<Argument> {
    let describe = |array: &ArrayRef| match array.len() {
        1 => Argument::Constant(array.clone()),
        _ => Argument::Column(array.data_type().clone()),
    };
    arguments.iter().map(describe).collect()
}

pub fn bind(plugin: &Plugin, name: &str, arguments: &[ArrayRef], query: &Query) -> Result<Scalar> {
    plugin
        .function(name)?
        .bind_scalar(&described(arguments), query)
}

pub fn call_in(
    query: &Query,
    plugin: &Plugin,
    name: &str,
    arguments: &[ArrayRef],
) -> Result<ArrayRef> {
    let rows = arguments
        .iter()
        .map(|array| array.len())
        .find(|&rows| rows != 1)
        .unwrap_or(1);
    bind(plugin, name, arguments, query)?.evaluate(arguments, rows)
}

pub fn call(plugin: &Plugin, name: &str, arguments: &[ArrayRef]) -> Result<ArrayRef> {
    call_in(&Query::new(), plugin, name, arguments)
}

/// The hostile plugin's arguments.
pub fn scripted(rows: &[&str], script: &Value) -> [ArrayRef; 2] {
    [texts(rows), texts(&[&script.to_string()])]
}

#[track_caller]
pub fn assert_next_query_works(hostile: &Plugin) {
    let echoed = call(hostile, "scalar", &scripted(&["one", "two"], &json!({}))).unwrap();
    assert_eq!(
        echoed.as_string::<i32>(),
        &StringArray::from(vec!["one", "two"])
    );
}

/// Checks that `work` fails soon, with a message that holds `part`, and that the host's heap stays small.
#[track_caller]
pub fn assert_refused<T: Debug>(part: &str, work: impl FnOnce() -> Result<T>) -> Error {
    // Building and compiling these is no part of any refusal.
    for plugin in [&HOSTILE, &CONFORMANCE] {
        LazyLock::force(plugin);
    }
    let (started, heap) = (Instant::now(), HEAP.get());
    PEAK.set(heap);
    let error = work().expect_err(part);
    let (time, grown, message) = (started.elapsed(), PEAK.get() - heap, error.to_string());
    assert!(message.contains(part), "{part:?} is not in {message:?}");
    assert!(
        !message.contains(|c: char| c.is_control() && c != '\n'),
        "{message:?}"
    );
    assert!(time < PATIENCE, "{message}: took {time:?}");
    assert!(
        grown < 2 * MEMORY as isize,
        "{message}: the host's heap grew by {grown} bytes"
    );
    error
}

/// Runs the calling test again, alone in a new process, and there runs `test`.
pub fn in_own_process(test: impl FnOnce()) {
    const ALONE: &str = "WASM_UDF_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    let output = command
        .args(["--exact", &name, "--nocapture"])
        .env(ALONE, "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && printed.contains("1 passed"),
        "{printed}"
    );
    print!("{printed}");
}

thread_local! {
    static HEAP: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Counts each thread's heap, since tests run side by side.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes each request on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set(HEAP.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HEAP.get()));
        // SAFETY: the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set(HEAP.get() - layout.size() as isize);
        // SAFETY: the caller's.
        unsafe { System.dealloc(pointer, layout) }
    }
}
