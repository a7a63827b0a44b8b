//! Stopping a statement, and the stream that it returned, from another thread.

use datafusion::execution::SendableRecordBatchStream;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use futures::{TryStreamExt, stream};
use tokio::sync::watch;

use crate::{Error, Result};

/// Hears the cancellations that come after it was made, so a stale one stops nothing.
pub struct Cancellation(watch::Receiver<()>);

impl Cancellation {
    pub fn new(signal: &watch::Sender<()>) -> Self {
        Self(signal.subscribe())
    }

    /// Runs `work` until it ends or is cancelled. It is dropped only where it awaits, so a commit,
    /// which never does, is not torn.
    pub async fn run<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            Ok(()) = self.0.changed() => Err(Error::cancelled()),
            result = work => result,
        }
    }

    pub fn guard(self, rows: SendableRecordBatchStream) -> SendableRecordBatchStream {
        let schema = rows.schema();
        let guarded = stream::try_unfold((self, rows), |(mut cancellation, mut rows)| async {
            let batch = cancellation
                .run(async { Ok(rows.try_next().await?) })
                .await?;
            Ok(batch.map(|batch| (batch, (cancellation, rows))))
        });
        Box::pin(RecordBatchStreamAdapter::new(schema, guarded))
    }
}
