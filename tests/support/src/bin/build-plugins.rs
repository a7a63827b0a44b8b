//! `build-plugins [--shipped | NAME...]` builds those plugins, or all, and prints where they are.

use std::error::Error;
use std::process::ExitCode;

use wasm_udf_testing::{build, find, is_shipped, plugin_crates};

fn build_named(names: &[String]) -> Result<(), Box<dyn Error>> {
    let sources: Vec<_> = match names {
        [] => plugin_crates().iter().collect(),
        [flag] if flag == "--shipped" => plugin_crates()
            .iter()
            .filter(|source| is_shipped(source))
            .collect(),
        names => names
            .iter()
            .map(|name| find(name))
            .collect::<Result<_, _>>()?,
    };
    for source in sources {
        println!("{}", build(source)?.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).collect();
    match build_named(&names) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
