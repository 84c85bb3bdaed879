//! The environment that git runs in, which must not depend on who started the broker.
//!
//! A command's round runs in that terminal's environment. In the background each remote keeps the
//! environment that works for it, and after a failure tries the others that the broker has seen.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, VecDeque},
    env, fs,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;
use protocol::{Home, git_variables};

use super::{git::Git, remote::Remote};
use crate::{files, memory::redaction, settings::Settings};

pub type Variables = BTreeMap<String, String>;

const PATH: &str = "PATH";
const MOST_CLIENTS: usize = 4;

pub struct Environment {
    file: PathBuf,
    /// Commands take turns, since each has its own environment.
    command_turn: Mutex<()>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// That of the terminal whose command is running now.
    terminal: Option<Variables>,
    /// That of the last terminal in which every remote worked.
    proven: Option<Variables>,
    /// The part of it that holds no secret, and outlasts the broker.
    saved: Variables,
    /// What clients have passed on, the latest first.
    clients: VecDeque<Variables>,
    /// By our repository for each remote.
    trials: HashMap<PathBuf, Trials>,
}

#[derive(Default)]
struct Trials {
    working: Option<Variables>,
    failed: Vec<Variables>,
}

/// A branch of a remote, and our cache of it.
pub struct Target {
    pub remote: Remote,
    pub branch: String,
    pub repository: PathBuf,
}

/// What git gets in place of the broker's own environment, or on top of it.
#[derive(Clone)]
pub enum GitEnvironment {
    Terminal(Variables),
    Background(Variables),
}

impl Environment {
    pub fn load(home: &Home) -> Self {
        let file = home.path().join("sync-environment.json");
        let saved = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let clients = [Variables::from_iter(git_variables::for_git())].into();
        let known = Known { saved: saved.unwrap_or_default(), clients, ..Known::default() };
        Self { file, command_turn: Mutex::default(), known: Mutex::new(known) }
    }

    pub fn git(&self, target: Target, settings: Settings, stopping: &Arc<AtomicBool>) -> Git {
        let Target { remote, branch, repository } = target;
        let known = self.known.lock();
        let environment = match &known.terminal {
            Some(terminal) => GitEnvironment::Terminal(terminal.clone()),
            None => GitEnvironment::Background(known.next_for(&repository).unwrap_or_default()),
        };
        let (settings, stopping) = (settings.sync, stopping.clone());
        Git { repository, remote, branch, settings, environment, stopping }
    }

    /// Takes a round's outcome. Returns whether another environment is yet to be tried.
    pub fn note_round(&self, git: &Git, has_worked: bool) -> bool {
        let GitEnvironment::Background(used) = git.environment.clone() else { return false };
        let mut known = self.known.lock();
        let trials = known.trials.entry(git.repository.clone()).or_default();
        if has_worked {
            *trials = Trials { working: Some(used), failed: Vec::new() };
            return false;
        }
        trials.working = None;
        trials.failed.push(used);
        let is_any_left = known.next_for(&git.repository).is_some();
        if !is_any_left {
            known.trials.remove(&git.repository);
        }
        is_any_left
    }

    /// Returns whether the client brought anything new, which may cure a failure.
    pub fn take_from_client(&self, variables: &[(String, String)]) -> bool {
        let variables = Variables::from_iter(variables.iter().cloned());
        let clients = &mut self.known.lock().clients;
        let is_new = !clients.contains(&variables);
        clients.retain(|known| *known != variables);
        clients.push_front(variables);
        clients.truncate(MOST_CLIENTS);
        is_new
    }

    /// Runs `rounds` in a terminal's environment, and keeps that if it `has_worked`.
    pub fn in_terminal<T>(
        &self,
        terminal: Variables,
        rounds: impl FnOnce() -> T,
        has_worked: impl FnOnce() -> bool,
    ) -> T {
        let _turn = self.command_turn.lock();
        self.known.lock().terminal = Some(terminal.clone());
        let outcome = rounds();
        self.known.lock().terminal = None;
        if has_worked() {
            self.keep(terminal);
        }
        outcome
    }

    fn keep(&self, terminal: Variables) {
        let harmless = Variables::from_iter(terminal.clone().into_iter().filter(may_be_saved));
        let json = serde_json::to_vec_pretty(&harmless).expect("the keys are strings");
        let mut known = self.known.lock();
        known.proven = Some(terminal);
        known.trials.clear();
        let has_changed = std::mem::replace(&mut known.saved, harmless) != known.saved;
        drop(known);
        if has_changed && let Err(cause) = files::replace(&self.file, &json) {
            tracing::warn!("cannot write {}: {cause}", self.file.display());
        }
    }
}

impl Known {
    fn next_for(&self, repository: &Path) -> Option<Variables> {
        let trials = self.trials.get(repository);
        if let Some(working) = trials.and_then(|trials| trials.working.clone()) {
            return Some(working);
        }
        let has_failed = |tried: &_| trials.is_some_and(|trials| trials.failed.contains(tried));
        self.candidates().find(|candidate| !has_failed(candidate))
    }

    /// The likeliest first. A terminal's client passes on more than a desktop program does.
    fn candidates(&self) -> impl Iterator<Item = Variables> {
        let mut clients = Vec::from_iter(self.clients.iter().cloned());
        clients.sort_by_key(|client| Reverse(client.len()));
        let completed = Vec::from_iter(clients.iter().map(|client| self.over_saved(client)));
        self.proven.clone().into_iter().chain(completed).chain(clients)
    }

    fn over_saved(&self, client: &Variables) -> Variables {
        let mut variables = self.saved.clone();
        variables.extend(client.clone());
        if let (Some(saved), Some(own)) = (self.saved.get(PATH), client.get(PATH)) {
            variables.insert(PATH.into(), joined(saved, own));
        }
        variables
    }
}

/// One search path with the folders of both, each once.
fn joined(first: &str, second: &str) -> String {
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in env::split_paths(first).chain(env::split_paths(second)) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
}

/// A proxy's address may hold a password too.
fn may_be_saved((name, value): &(String, String)) -> bool {
    git_variables::is_lasting(name)
        && (name == PATH || !value.contains('@'))
        && redaction::redact(&mut value.clone()).is_empty()
}
