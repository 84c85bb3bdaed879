//! A throwaway home with one checkout, and what its programs spend on a piece of work.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
    process::Stdio,
    thread,
    time::Duration,
};

use serde_json::Value;

use crate::{
    cost::{self, Cost},
    pipe::Pipe,
    support::Sandbox,
};

/// Longer than the journal waits before it follows a write.
const QUIET: Duration = Duration::from_millis(1200);
/// A broker that uses less than this in that time has nothing left to do.
const IDLE_SECONDS: f64 = 0.005;

pub struct Machine {
    pub sandbox: Sandbox,
    checkout: PathBuf,
}

impl Machine {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        Self { checkout: sandbox.repository("project"), sandbox }
    }

    /// Entries that name no project are filed in the checkout's. No broker runs afterwards.
    pub fn holding(entries: impl IntoIterator<Item = Value>) -> Self {
        let machine = Self::new();
        machine.import(&machine.file_of(entries.into_iter().map(|entry| entry.to_string())));
        machine.stop();
        machine
    }

    pub fn path(&self, name: &str) -> String {
        self.sandbox.home.join(name).to_str().unwrap().into()
    }

    pub fn file_of(&self, lines: impl Iterator<Item = String>) -> String {
        let path = self.path("entries.jsonl");
        let mut file = BufWriter::new(File::create(&path).unwrap());
        lines.for_each(|line| writeln!(file, "{line}").unwrap());
        file.flush().unwrap();
        path
    }

    /// Gives the command's peak memory.
    pub fn import(&self, file: &str) -> f64 {
        self.run(&["import", file, "--project", self.checkout.to_str().unwrap()])
    }

    /// Runs `broker` in the checkout, and gives the command's peak memory.
    pub fn run(&self, args: &[&str]) -> f64 {
        let mut command = self.sandbox.broker_command(args);
        command.current_dir(&self.checkout).stdin(Stdio::null()).stdout(Stdio::null());
        let (mut child, mut peak) = (command.spawn().unwrap(), 0.0);
        // The peak that `wait4` reports is never below that of the parent.
        while child.try_wait().unwrap().is_none() {
            peak = cost::peak_megabytes(child.id()).max(peak);
            thread::sleep(Duration::from_millis(2));
        }
        assert!(child.wait().unwrap().success(), "broker {args:?} failed");
        peak
    }

    pub fn connect(&self) -> Pipe {
        let mut command = self.sandbox.shim_command();
        command.current_dir(&self.checkout);
        Pipe::open(command)
    }

    /// A search starts the indexing, which may take longer than a client waits.
    pub fn build_index(&self) {
        self.sandbox.broker_in(&self.checkout, &["search", "use"]);
        self.wait_until_idle();
    }

    pub fn stop(&self) {
        self.run(&["stop"]);
    }

    pub fn broker_peak(&self) -> f64 {
        cost::peak_megabytes(self.sandbox.broker_pid().unwrap())
    }

    /// What the broker, and the programs that `work` runs to their end, spend meanwhile.
    pub fn cost_of<T>(&self, work: impl FnOnce() -> T) -> (Cost, T) {
        let spent = || cost::seconds_of_commands() + self.broker_seconds();
        let before = spent();
        let outcome = work();
        (Cost { seconds: spent() - before, peak_megabytes: None }, outcome)
    }

    /// As [`Self::cost_of`], with all that `work` leaves to the background.
    pub fn whole_cost_of<T>(&self, work: impl FnOnce() -> T) -> (Cost, T) {
        self.cost_of(|| {
            let outcome = work();
            self.wait_until_idle();
            outcome
        })
    }

    pub fn wait_until_idle(&self) {
        while self.cost_of(|| thread::sleep(QUIET)).0.seconds > IDLE_SECONDS {}
    }

    fn broker_seconds(&self) -> f64 {
        self.sandbox.broker_pid().map_or(0.0, cost::seconds_of)
    }
}
