use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 25;
const ROUND: Duration = Duration::from_millis(3);

/// The best nanoseconds a run for each contender, over rounds in which they take turns.
pub fn race<const N: usize>(contenders: [&dyn Fn(); N]) -> [f64; N] {
    let time = |run: &dyn Fn(), times: u32| {
        let start = Instant::now();
        (0..times).for_each(|_| run());
        start.elapsed() / times
    };
    let repeats = contenders.map(|run| {
        // The first runs warm up caches and instances.
        time(run, 3);
        ROUND.div_duration_f64(time(run, 1)).ceil() as u32
    });
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for ((best, run), repeats) in best.iter_mut().zip(contenders).zip(repeats) {
            *best = best.min(time(run, repeats).as_nanos() as f64);
        }
    }
    best
}

/// Stops the compiler from leaving out the work that made `value`.
pub fn keep<T>(value: T) {
    black_box(value);
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|---{}|",
        columns.join(" | "),
        "|--:".repeat(columns.len() - 1)
    );
}

/// About three significant digits.
pub fn figure(value: f64) -> String {
    let places = (2.0 - value.log10().floor()).clamp(0.0, 2.0) as usize;
    format!("{value:.places$}")
}
