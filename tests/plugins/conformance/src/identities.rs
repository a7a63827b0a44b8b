//! For each type, a function that returns its argument.

use wasm_udf::{Date, Decimal, Interval, Time, Timestamp, TimestampTz, udf};

macro_rules! identities {
    ($($name:ident: $rust:ty,)*) => {$(
        /// _FUNC_(value) returns its argument.
        #[udf]
        fn $name(value: $rust) -> $rust {
            value
        }
    )*};
}

identities! {
    cf_boolean: bool,
    cf_int8: i8,
    cf_int16: i16,
    cf_int32: i32,
    cf_int64: i64,
    cf_uint8: u8,
    cf_uint16: u16,
    cf_uint32: u32,
    cf_uint64: u64,
    cf_float32: f32,
    cf_float64: f64,
    cf_decimal: Decimal<10, 2>,
    cf_wide_decimal: Decimal<38, 10>,
    cf_text: String,
    cf_binary: Vec<u8>,
    cf_date: Date,
    cf_time: Time,
    cf_timestamp: Timestamp,
    cf_timestamptz: TimestampTz,
    cf_interval: Interval,
}
