//! What ten times the input costs, through real processes:
//! `cargo bench --bench growth -- [CASE] [--scale 0.1]`. It reads `/proc`, so it needs Linux.

#[path = "../../tests/support/mod.rs"]
mod support;

#[allow(dead_code)]
#[path = "../speed/corpus.rs"]
mod corpus;
#[allow(dead_code)]
#[path = "../speed/pipe.rs"]
mod pipe;

mod cases;
mod cost;
mod entries;
mod machine;

use clap::Parser;

use cases::CASES;
use cost::Cost;

#[derive(Parser)]
struct Args {
    /// Run only the cases whose name holds this
    #[arg(default_value = "")]
    case: String,
    /// Multiplies every size
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    if !cfg!(target_os = "linux") {
        return eprintln!("this benchmark needs Linux");
    }
    let chosen = Vec::from_iter(CASES.iter().filter(|case| case.name.contains(&args.case)));
    if chosen.is_empty() {
        let names = Vec::from_iter(CASES.iter().map(|case| case.name));
        eprintln!("the cases are: {}", names.join(", "));
        std::process::exit(2);
    }
    println!("| Case | Input | CPU s | Ratio | Peak MB | Ratio |\n|---|---|---|---|---|---|");
    for case in chosen {
        let size = ((case.size as f64 * args.scale) as usize).max(1);
        let [small, large] = [size, 10 * size].map(|size| (case.measure)(size, args.scale));
        for ((what, small), (_, large)) in small.into_iter().zip(large) {
            let input = format!("{size} and {} {}", 10 * size, case.unit);
            println!("| {what} | {input} | {} |", figures(small, large));
        }
    }
}

fn figures(small: Cost, large: Cost) -> String {
    let pair = |small: f64, large: f64, digits: usize| {
        format!("{small:.digits$} and {large:.digits$} | {:.1}", large / small)
    };
    let memory = small.peak_megabytes.zip(large.peak_megabytes);
    let memory = memory.map_or(" | ".into(), |(small, large)| pair(small, large, 0));
    let digits = if small.seconds < 0.1 { 4 } else { 2 };
    format!("{} | {memory}", pair(small.seconds, large.seconds, digits))
}
