use std::cell::OnceCell;
use std::time::{Duration, Instant};

const QUICK: Duration = Duration::from_micros(5);
const QUICK_CALLS_A_READING: u8 = 16;

/// Times one call after another. Reading the clock is a twentieth of a call for one row, so while
/// those are quick, most are taken to last as long as the one before.
#[derive(Default)]
pub(super) struct Stopwatch {
    began: OnceCell<Instant>,
    last: Duration,
    unread: u8,
}

impl Stopwatch {
    #[inline]
    pub fn start(&mut self, is_one_row: bool) {
        if is_one_row && self.unread > 0 {
            self.unread -= 1;
        } else {
            self.began = Instant::now().into();
        }
    }

    /// A call that began without a reading counts from when this is first asked, within a tick.
    pub fn elapsed(&self) -> Duration {
        self.began.get_or_init(Instant::now).elapsed()
    }

    #[inline]
    pub fn stop(&mut self) -> Duration {
        if let Some(began) = self.began.take() {
            self.last = began.elapsed();
            self.unread = u8::from(self.last < QUICK) * (QUICK_CALLS_A_READING - 1);
        }
        self.last
    }

    pub fn last(&self) -> Duration {
        self.last
    }
}
