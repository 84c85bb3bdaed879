//! A large project's entries stay on disk after a start, and its word index is kept from the last
//! broker. Neither may show in an answer, nor keep what was purged.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each};

/// More than a broker reads at once, or indexes anew at each start.
const ENTRIES: usize = 4200;

struct Large {
    machine: Sandbox,
    project: PathBuf,
    /// The oldest decision.
    queue: String,
}

impl Large {
    /// No broker is running, and the last one has saved the word index.
    fn new() -> Self {
        let machine = Sandbox::new();
        let project = machine.repository("large");
        fs::write(project.join("queue.rs"), "fn queue() {}").unwrap();
        let more = json!({"alternatives": ["Zookeeperless Kafka"], "files": ["queue.rs"]});
        let queue = machine.code(&project).decide_with("Run the queue on Postgres", more);
        let filler = |number| json!({"kind": "decision", "text": format!("Filler {number}")});
        machine.backdate(project.to_str(), &Vec::from_iter((0..ENTRIES).map(filler)));
        let large = Self { machine, project, queue };
        assert_eq!(large.search("postgres"), [large.queue.as_str()]);
        large.stop();
        assert_eq!(large.saved().len(), 1);
        large
    }

    fn stop(&self) {
        self.machine.broker(&["stop"]).ok();
    }

    fn search(&self, query: &str) -> Vec<String> {
        self.machine.code(&self.project).search(query)
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.machine.code(&self.project).call(tool, arguments)
    }

    fn saved(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.machine.data.join("store.cache"));
        files.into_iter().flatten().map(|file| file.unwrap().path()).collect()
    }

    fn saved_at(&self) -> std::time::SystemTime {
        self.saved()[0].metadata().unwrap().modified().unwrap()
    }

    fn has_saved(&self, word: &str) -> bool {
        let holds =
            |file| memchr::memmem::find(&fs::read(file).unwrap(), word.as_bytes()).is_some();
        self.saved().iter().any(holds)
    }
}

#[test]
fn the_first_calls_know_the_oldest_decision_and_what_changed_since_the_index_was_saved() {
    let large = Large::new();
    let saved_at = large.saved_at();
    let again = json!({"decision": "Run the queue on Zookeeperless Kafka", "reasoning": "Scale"});
    let written = large.call("log_design_decision", again);
    assert_eq!(each(&written["rejectedBefore"], "id"), [&large.queue]);
    large.machine.broker(&["amend", &large.queue, "--text", "Run the queue on MySQL"]).ok();
    large.stop();

    assert!(large.search("postgres").is_empty());
    assert_eq!(large.search("mysql"), [large.queue.as_str()]);
    assert_eq!(large.search("scale").len(), 1);
    assert_eq!(large.search("4199").len(), 1);
    large.stop();
    assert_eq!(large.saved_at(), saved_at, "the index was built anew");
}

#[test]
fn an_entry_that_is_still_on_disk_follows_its_file() {
    let large = Large::new();
    let git = |arguments: &[&str]| large.machine.git(&large.project, arguments);
    git(&["add", "."]);
    git(&["commit", "-qm", "Add the queue"]);
    git(&["mv", "queue.rs", "jobs.rs"]);
    git(&["commit", "-qm", "Rename the queue"]);
    // It waits for the look at the checkout, however slow the machine.
    large.machine.broker_in(&large.project, &["check"]).ok();
    let governing = large.call("get_context", json!({"files": ["jobs.rs"]}));
    assert_contains(&governing.to_string(), &large.queue);
}

#[test]
fn a_purge_leaves_no_word_in_a_saved_index() {
    let large = Large::new();
    assert!(large.has_saved("zookeeperless"));
    assert_eq!(large.search("postgres"), [large.queue.as_str()]);
    large.machine.broker(&["purge", &large.queue, "--yes"]).ok();
    assert!(large.saved().is_empty());

    assert!(large.search("postgres").is_empty());
    large.stop();
    assert!(large.has_saved("filler") && !large.has_saved("zookeeperless"));
    let index = fs::read(large.machine.data.join("store.index")).unwrap();
    assert!(memchr::memmem::find(&index, b"queue.rs").is_none());
}

#[test]
fn a_saved_index_that_is_damaged_or_from_before_a_crash_is_not_believed() {
    let large = Large::new();
    let file = large.saved().remove(0);
    let mut bytes = fs::read(&file).unwrap();
    let end = bytes.len();
    bytes[end - 2000..].fill(1);
    fs::write(&file, &bytes).unwrap();
    assert_eq!(large.search("postgres"), [large.queue.as_str()]);
    large.stop();
    assert!(fs::read(&file).unwrap() != bytes, "the damaged index was not built anew");

    assert_eq!(large.search("postgres"), [large.queue.as_str()]);
    large.machine.kill_broker();
    assert_eq!(large.search("postgres"), [large.queue.as_str()]);
    assert!(large.saved().is_empty());
}
