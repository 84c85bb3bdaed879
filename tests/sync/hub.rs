//! A bare repository that machines sync through, and ways to look at what they hold.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use protocol::EntryId;
use serde_json::{Value, json};

use crate::support::{Sandbox, text};

pub const BRANCH: &str = "thinking-partner";

pub struct Hub {
    pub path: PathBuf,
    owner: Sandbox,
}

impl Hub {
    pub fn new() -> Self {
        Self::with_hash("sha1")
    }

    pub fn with_hash(hash: &str) -> Self {
        let owner = Sandbox::new();
        let path = owner.directory("hub.git");
        owner.git(&path, &["init", "-q", "--bare", "-b", "main", "--object-format", hash]);
        Self { path, owner }
    }

    pub fn url(&self) -> String {
        self.path.to_str().unwrap().replace('\\', "/")
    }

    /// A machine that syncs only when told to.
    pub fn machine(&self) -> Sandbox {
        self.machine_with("auto = false")
    }

    /// `settings` follow the remote under `[sync]`.
    pub fn machine_with(&self, settings: &str) -> Sandbox {
        let machine = Sandbox::new();
        machine.configure(&format!("[sync]\nremote = '{}'\n{settings}\n", self.url()));
        machine
    }

    /// Takes the hub out of one machine's reach, or brings it back.
    pub fn set_reachable(&self, machine: &Sandbox, is_reachable: bool) {
        let detour = format!("[url \"{0}-away\"]\ninsteadOf = {0}\n", self.url());
        configure_git(machine, if is_reachable { "" } else { &detour });
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.owner.git(&self.path, args)
    }

    /// All that any branch holds or once held.
    pub fn history(&self) -> String {
        self.git(&["log", "--all", "--patch", "--text"])
    }

    pub fn commits(&self) -> usize {
        self.git(&["rev-list", "--count", BRANCH]).trim().parse().unwrap()
    }

    /// Changes a branch as a person with a clone would.
    pub fn edit(&self, branch: &str, change: impl FnOnce(&Path)) {
        let clone = self.owner.directory(&EntryId::random().short());
        let git = |args: &[&str]| self.owner.git(&clone, args);
        git(&["init", "-q", "-b", branch]);
        if !self.git(&["branch", "--list", branch]).is_empty() {
            git(&["pull", "-q", &self.url(), branch]);
        }
        change(&clone);
        git(&["add", "--all"]);
        git(&["commit", "-q", "-m", "By hand"]);
        git(&["push", "-q", &self.url(), branch]);
    }

    pub fn add_file(&self, name: &str, contents: &str) {
        self.edit(BRANCH, |clone| fs::write(clone.join(name), contents).unwrap());
    }

    /// Has `machine` sync just before the next push to the hub takes effect.
    #[cfg(unix)]
    pub fn let_overtake(&self, machine: &Sandbox) {
        let (home, broker) = (machine.home.display(), crate::support::BROKER);
        let body = format!("rm \"$0\"\nenv -i PATH=\"$PATH\" HOME='{home}' '{broker}' sync >&2");
        script(&self.path.join("hooks/pre-receive"), &body);
    }
}

/// Runs one round, and gives how many entries were received and sent.
#[track_caller]
pub fn sync(machine: &Sandbox) -> (u64, u64) {
    let synced = machine.broker(&["sync", "--json"]).json();
    (synced["received"].as_u64().unwrap(), synced["sent"].as_u64().unwrap())
}

/// Every stored line.
pub fn lines(machine: &Sandbox) -> BTreeSet<String> {
    machine.broker(&["export"]).ok().lines().map(str::to_owned).collect()
}

#[track_caller]
pub fn holds(machine: &Sandbox, words: &str) -> bool {
    machine.broker(&["export"]).ok().contains(words)
}

#[track_caller]
pub fn last_error(machine: &Sandbox) -> Option<String> {
    machine.status()["sync"]["lastError"].as_str().map(str::to_owned)
}

/// A stored decision, as another machine would have written it.
pub fn decision(words: &str, time: &str) -> Value {
    json!({"v": 1, "id": EntryId::random(), "kind": "decision", "time": time, "text": words})
}

pub fn short_id(entry: &Value) -> &str {
    &text(&entry["id"])[..10]
}

/// Replaces the machine's global git configuration.
pub fn configure_git(machine: &Sandbox, configuration: &str) {
    fs::write(machine.home.join(".gitconfig"), configuration).unwrap();
}

/// The files under `directory`, with their contents.
pub fn files_under(directory: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for path in fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()) {
        files.extend(files_under(&path));
        files.extend(fs::read(&path).ok().map(|contents| (path, contents)));
    }
    files.sort();
    files
}

pub fn copy_tree(from: &Path, to: &Path) {
    for (path, contents) in files_under(from) {
        let copy = to.join(path.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, contents).unwrap();
    }
}

/// Where in a machine's data directory `words` can be found, git's compressed objects included.
pub fn traces(machine: &Sandbox, words: &str) -> Vec<PathBuf> {
    let mut files = files_under(&machine.data);
    let repository = machine.data.join("sync.git");
    if repository.exists() {
        let objects = machine.git(&repository, &["cat-file", "--batch-all-objects", "--batch"]);
        files.push((repository, objects.into_bytes()));
    }
    files.retain(|(_, contents)| String::from_utf8_lossy(contents).contains(words));
    files.into_iter().map(|(path, _)| path).collect()
}

#[cfg(unix)]
pub fn script(path: &Path, body: &str) {
    // Written by a child, because a file that this process has open for writing cannot be run.
    let mut write = std::process::Command::new("sh");
    write.args(["-c", r#"mkdir -p "${0%/*}" && cat > "$0" && chmod +x "$0""#]).arg(path);
    crate::support::Ran::of(&mut write, format!("#!/bin/sh\n{body}\n").as_bytes()).ok();
}
