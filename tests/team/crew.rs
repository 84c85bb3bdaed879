//! A team's two remotes, its members' machines, and ways to look at what they hold.
// Some of it serves only tests that run on Unix.
#![allow(dead_code)]

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use protocol::{EntryId, Time};
use serde_json::{Value, json};

use crate::{
    support::{Client, Ran, Sandbox, text},
    sync::hub::{self, Hub, files_under},
};

/// The name of the code's repository, and so of the project.
pub const PROJECT: &str = "trails";

pub struct Team {
    /// The bare repository that carries the team's memory.
    pub remote: Hub,
    /// The bare repository that everyone has cloned the code from.
    pub origin: PathBuf,
    host: Sandbox,
}

/// One machine of one person.
pub struct Member {
    pub machine: Sandbox,
    /// Its clone of the code.
    pub checkout: PathBuf,
    /// Git's `user.name`.
    pub person: String,
    /// What it gives to `share --remote`.
    pub url: String,
}

impl Team {
    pub fn new() -> Self {
        let host = Sandbox::new();
        let (first, origin) = (host.repository("first"), host.directory(&format!("{PROJECT}.git")));
        host.git(&first, &["clone", "-q", "--bare", ".", origin.to_str().unwrap()]);
        Self { remote: Hub::new(), origin, host }
    }

    /// A machine that has not joined yet, and syncs only when told to.
    pub fn member(&self, person: &str) -> Member {
        self.member_with(person, "[sync]\nauto = false\n")
    }

    pub fn joined(&self, person: &str) -> Member {
        let member = self.member(person);
        member.join();
        member
    }

    /// Like [`Self::member`], for a person whose whole memory syncs through `own`.
    pub fn member_on(&self, person: &str, own: &Hub) -> Member {
        self.member_with(person, &format!("[sync]\nremote = '{}'\nauto = false\n", own.url()))
    }

    /// `settings` is the whole of `config.toml`.
    pub fn member_with(&self, person: &str, settings: &str) -> Member {
        let machine = Sandbox::new();
        machine.configure(settings);
        let checkout = machine.directory(PROJECT);
        machine.git(&checkout, &["clone", "-q", self.origin.to_str().unwrap(), "."]);
        let member = Member { machine, checkout, person: person.into(), url: self.remote.url() };
        member.configure_git("");
        member
    }

    /// The name of every ref on the remote and the bytes of every object, reachable or not.
    pub fn objects(&self) -> String {
        self.remote.git(&["for-each-ref"]) + &self.remote.git(ALL_OBJECTS)
    }

    /// The one branch that carries a project.
    #[track_caller]
    pub fn branch(&self) -> String {
        let pattern = "refs/heads/thinking-partner-team";
        let branches = self.remote.git(&["for-each-ref", "--format=%(refname:short)", pattern]);
        assert_eq!(branches.lines().count(), 1, "{branches}");
        branches.trim().to_owned()
    }

    /// The id of the branch's newest commit.
    pub fn tip(&self) -> String {
        self.remote.git(&["rev-parse", &self.branch()]).trim().to_owned()
    }

    /// Every line of the `.jsonl` files that the branch holds now.
    pub fn lines(&self) -> String {
        let branch = self.branch();
        let paths = self.remote.git(&["ls-tree", "-r", "--name-only", &branch]);
        let paths = paths.lines().filter(|path| path.ends_with(".jsonl"));
        let files: Vec<_> = paths.map(|path| format!("{branch}:{path}")).collect();
        if files.is_empty() {
            return String::new();
        }
        let files = files.iter().map(String::as_str);
        self.remote.git(&["show"].into_iter().chain(files).collect::<Vec<_>>())
    }

    /// Pushes a file to the team's branch by hand.
    pub fn push_file(&self, name: &str, contents: &str) {
        self.remote.edit(&self.branch(), |clone| fs::write(clone.join(name), contents).unwrap());
    }

    /// Pushes these lines by hand, in a file of their own.
    pub fn push_lines(&self, lines: &[Value]) {
        let contents: String = lines.iter().map(|line| format!("{line}\n")).collect();
        self.push_file(&format!("{}.jsonl", EntryId::random().short()), &contents);
    }

    pub fn refuse_force_pushes(&self) {
        self.remote.git(&["config", "receive.denyNonFastForwards", "true"]);
    }
}

impl Member {
    /// Runs `broker` in the checkout.
    pub fn broker(&self, args: &[&str]) -> Ran {
        self.machine.broker_in(&self.checkout, args)
    }

    /// A client like Claude Code, in the checkout.
    pub fn code(&self) -> Client {
        self.machine.code(&self.checkout)
    }

    /// Shares the project, or joins its team, and gives what the command printed.
    #[track_caller]
    pub fn join(&self) -> String {
        self.broker(&["share", "--remote", &self.url, "--yes"]).ok()
    }

    /// Runs a round with every remote, and gives how many entries the team's received and sent.
    #[track_caller]
    pub fn sync(&self) -> (u64, u64) {
        let synced = self.broker(&["sync", "--json"]).json();
        let teams = synced["teams"].as_array().into_iter().flatten();
        let sum = |field: &str| teams.clone().map(|team| team[field].as_u64().unwrap()).sum();
        (sum("received"), sum("sent"))
    }

    /// What `status` says of its first team.
    pub fn team_status(&self) -> Value {
        self.machine.status()["teams"][0].take()
    }

    /// The project's entries as `log` lists them, newest first.
    #[track_caller]
    pub fn log(&self) -> Vec<Value> {
        let mut log = self.broker(&["log", "--json", "--limit", "5000"]).json();
        serde_json::from_value(log["entries"].take()).unwrap()
    }

    /// The texts of the project's entries, sorted.
    #[track_caller]
    pub fn texts(&self) -> Vec<String> {
        let mut texts: Vec<_> =
            self.log().iter().map(|entry| text(&entry["text"]).into()).collect();
        texts.sort();
        texts
    }

    /// The project's entries by short id. None may be listed twice.
    #[track_caller]
    pub fn entries(&self) -> BTreeMap<String, Value> {
        let mut entries = BTreeMap::new();
        for entry in self.log() {
            let twin = entries.insert(text(&entry["id"]).to_owned(), entry);
            assert_eq!(twin, None, "{} lists an entry twice", self.person);
        }
        entries
    }

    /// Whether any stored line has these words, shown or not.
    #[track_caller]
    pub fn holds(&self, words: &str) -> bool {
        hub::holds(&self.machine, words)
    }

    /// Each file in the data directory as text, and each git repository there with its objects.
    pub fn data(&self) -> Vec<(PathBuf, String)> {
        let mut data = Vec::new();
        for (path, contents) in files_under(&self.machine.data) {
            if let Some(repository) = repository_headed_by(&path) {
                data.push((repository.to_owned(), self.machine.git(repository, ALL_OBJECTS)));
            }
            data.push((path, String::from_utf8_lossy(&contents).into_owned()));
        }
        data
    }

    /// Stops the broker, and says where in the data directory `words` can be found.
    pub fn traces(&self, words: &str) -> Vec<PathBuf> {
        self.broker(&["stop"]).ok();
        let found = self.data().into_iter().filter(|(_, contents)| contents.contains(words));
        found.map(|(path, _)| path).collect()
    }

    /// Replaces the global git configuration, but for the person's name.
    pub fn configure_git(&self, more: &str) {
        hub::configure_git(&self.machine, &format!("[user]\nname = {}\n{more}", self.person));
    }

    /// Takes these remotes out of the machine's reach, and brings all others back.
    pub fn cut_off(&self, urls: &[&str]) {
        let detour = |url: &&str| format!("[url \"{url}-away\"]\ninsteadOf = {url}\n");
        self.configure_git(&urls.iter().map(detour).collect::<String>());
    }
}

pub fn pair() -> (Team, Member, Member) {
    let team = Team::new();
    let (author, reviewer) = (team.joined("Author"), team.joined("Reviewer"));
    (team, author, reviewer)
}

/// The decision is with both when this returns.
pub fn shared_decision(author: &Member, reviewer: &Member, decision: &str) -> String {
    let id = author.code().decide(decision);
    author.sync();
    reviewer.sync();
    id
}

/// A line of a team's branch, as `person`'s machine would have written it now.
pub fn line(kind: &str, words: &str, person: &str) -> Value {
    let author = json!({"client": "claude-code", "person": person});
    let (id, time) = (EntryId::random(), Time::now().to_string());
    json!({"v": 1, "id": id, "kind": kind, "time": time, "author": author, "text": words})
}

/// The seeds and the number of steps of a seeded test: `FIRST_SEED,SEEDS,STEPS` in this variable,
/// or else one seed of `steps`.
pub fn plan(variable: &str, steps: usize) -> (Range<u64>, usize) {
    let Ok(plan) = std::env::var(variable) else { return (1..2, steps) };
    let plan: Vec<u64> = plan.split(',').map(|number| number.parse().unwrap()).collect();
    let [first_seed, seeds, steps] = plan[..] else { panic!("give FIRST_SEED,SEEDS,STEPS") };
    (first_seed..first_seed + seeds, steps as usize)
}

const ALL_OBJECTS: &[&str] = &["cat-file", "--batch-all-objects", "--batch"];

fn repository_headed_by(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    let is_repository = ["objects", "refs"].iter().all(|part| folder.join(part).is_dir());
    (file.ends_with("HEAD") && is_repository).then_some(folder)
}
