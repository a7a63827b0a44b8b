mod amplification;
mod cache;
mod conversions;
mod faults;
mod lies;
mod loading;
mod process;
mod support;
