use std::sync::OnceLock;
use std::time::SystemTime;

use crate::TimestampTz;

pub(crate) static QUERY_START: OnceLock<TimestampTz> = OnceLock::new();

/// When the query began, to the microsecond: the same for every row, as SQL's `now()` is.
///
/// A plugin has no other clock, so use this in place of `SystemTime::now` or chrono's `Utc::now`,
/// and declare the function `volatile`. In native tests it is the time of its first use.
///
/// ```
/// use wasm_udf::{TimestampTz, now, udf};
///
/// #[udf(volatile)]
/// fn is_past(time: TimestampTz) -> bool {
///     time < now()
/// }
///
/// assert!(is_past(TimestampTz::from_micros(0)));
/// ```
pub fn now() -> TimestampTz {
    if cfg!(target_arch = "wasm32") {
        return QUERY_START.get().copied().unwrap_or_default();
    }
    *QUERY_START.get_or_init(|| {
        let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        TimestampTz::from_micros(elapsed.as_micros() as i64)
    })
}
