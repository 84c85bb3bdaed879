//! The figures, as a Markdown table with a column for each size.

use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Table {
    sizes: Vec<usize>,
    rows: Vec<(String, Vec<String>)>,
}

impl Table {
    pub fn start_column(&mut self, size: usize) {
        self.sizes.push(size);
    }

    pub fn add(&mut self, what: &str, figure: String) {
        if !self.rows.iter().any(|(row, _)| row == what) {
            self.rows.push((what.to_owned(), Vec::new()));
        }
        let (_, figures) = self.rows.iter_mut().find(|(row, _)| row == what).unwrap();
        figures.resize(self.sizes.len() - 1, String::new());
        figures.push(figure);
    }

    pub fn print(mut self) {
        let sizes: Vec<_> = self.sizes.iter().map(usize::to_string).collect();
        println!("| Entries | {} |\n|---|{}", sizes.join(" | "), "---|".repeat(sizes.len()));
        for (what, figures) in &mut self.rows {
            figures.resize(sizes.len(), String::new());
            println!("| {what} | {} |", figures.join(" | "));
        }
    }
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples[samples.len() / 2]
}

pub fn millis(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*}", if millis < 10.0 { 2 } else { 0 })
}

/// A process's resident set in MB, where the system has `/proc`.
pub fn resident(pid: u32) -> String {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kib.map_or("not measured".into(), |kib| format!("{:.1}", kib * 1024.0 / 1e6))
}
