//! Signals, handled on a thread of their own, since guests may hold every other.

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use crate::output::discard_unfinished;

/// From now on, a signal that ends the process first deletes any unfinished output.
pub fn exit_cleanly() -> Result<()> {
    on_ctrl_c(|| exit(SignalKind::interrupt()))
}

/// As [`exit_cleanly`], but Ctrl-C calls `action` instead.
pub fn on_ctrl_c(action: impl Fn() + Send + 'static) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    let entered = runtime.enter();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    drop(entered);
    std::thread::spawn(move || {
        runtime.block_on(async {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => action(),
                    _ = terminate.recv() => exit(SignalKind::terminate()),
                }
            }
        })
    });
    Ok(())
}

/// Ends with the status that shells give to a process that this signal killed.
pub fn exit(signal: SignalKind) -> ! {
    let _no_more_output = discard_unfinished();
    std::process::exit(128 + signal.as_raw_value())
}
