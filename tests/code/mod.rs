//! The record follows the code: renames, deletions, branches, and the check for a change.

mod branches;
mod check;
mod files;
mod spellings;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{Client, Ran, Sandbox};

/// A repository with a few files, and the steps that tests take in it.
struct Repo {
    sandbox: Sandbox,
    root: PathBuf,
}

impl Repo {
    fn new(files: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let repo = Self { root: sandbox.repository("shop"), sandbox };
        files.iter().for_each(|file| repo.commit(file));
        repo
    }

    #[track_caller]
    fn git(&self, command: &str) -> String {
        self.git_in(&self.root, command)
    }

    #[track_caller]
    fn git_in(&self, directory: &Path, command: &str) -> String {
        self.sandbox.git(directory, &Vec::from_iter(command.split(' '))).trim().to_owned()
    }

    fn commit(&self, file: &str) {
        self.commit_in(&self.root, file);
    }

    /// Adds lines to `file` that no other file has.
    fn commit_in(&self, directory: &Path, file: &str) {
        let path = directory.join(file);
        let mut text = fs::read_to_string(&path).unwrap_or_default();
        text.extend((0..5).map(|_| format!("{}\n", protocol::EntryId::random())));
        write(&path, &text);
        self.git_in(directory, "add -A");
        self.git_in(directory, "commit -qm work");
    }

    fn client(&self) -> Client {
        self.sandbox.code(&self.root)
    }

    fn decide(&self, decision: &str, files: &[&str]) -> String {
        self.client().decide_with(decision, json!({"files": files}))
    }

    fn broker(&self, args: &[&str]) -> Ran {
        self.sandbox.broker_in(&self.root, args)
    }

    /// `check` waits for a look at the checkout, so that a slow machine cannot make an answer stale.
    fn look(&self) {
        self.broker(&["check"]).ok();
    }

    fn context(&self) -> Value {
        self.look();
        self.client().context()
    }

    fn entry(&self, id: &str) -> Value {
        self.look();
        self.broker(&["show", id, "--json"]).json()
    }

    /// What the hook says before an edit, in a new conversation that started in `directory`.
    fn recall_from(&self, directory: &Path, file: &Path) -> String {
        let event = json!({
            "hook_event_name": "PreToolUse",
            "session_id": protocol::EntryId::random(),
            "cwd": directory,
            "tool_name": "Edit",
            "tool_input": {"file_path": file},
        });
        self.sandbox.hook(&event).unwrap_or_default()
    }

    fn recall(&self, file: &str) -> String {
        self.look();
        self.recall_from(&self.root, &self.root.join(file))
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
