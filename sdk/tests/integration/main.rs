//! Plugins written with the SDK, built to wasm and run through the runtime.

mod aggregates;
mod borrowing;
mod columns;
mod examples;
mod failures;
mod generic;
mod nested;
mod parameters;
mod random_arrays;
mod round_trips;
mod support;
mod tables;
mod values;
