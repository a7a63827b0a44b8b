mod aggregates;
mod excluded_rows;
mod lifetime;
mod registering;
mod scalars;
mod session;
mod tables;
mod windows;
