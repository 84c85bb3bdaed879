//! The environment that git runs in, which must not depend on who started the broker.
//!
//! A command's round runs in that terminal's environment. Rounds in the background use the last
//! such environment that worked, over what every client has passed on, over the broker's own. Only
//! the part of it that holds no secret is written down.

use std::{
    collections::BTreeMap,
    env, fs,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;
use protocol::{Home, git_variables};

use super::{git::Git, remote::Remote};
use crate::{files, memory::redaction, settings::Settings};

pub type Variables = BTreeMap<String, String>;

const PATH: &str = "PATH";
/// It changes with each login, so the client that connected last knows best.
const SSH_AGENT: &str = "SSH_AUTH_SOCK";

pub struct Environment {
    file: PathBuf,
    layers: Mutex<Layers>,
}

#[derive(Default)]
struct Layers {
    /// That of the terminal whose command is running now.
    terminal: Option<Variables>,
    /// That of the last terminal in which every remote worked.
    proven: Variables,
    from_clients: Variables,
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
        let layers = Layers { proven: saved.unwrap_or_default(), ..Layers::default() };
        Self { file, layers: Mutex::new(layers) }
    }

    pub fn git(&self, target: Target, settings: Settings, stopping: &Arc<AtomicBool>) -> Git {
        let Target { remote, branch, repository } = target;
        let layers = self.layers.lock();
        let environment = match &layers.terminal {
            Some(terminal) => GitEnvironment::Terminal(terminal.clone()),
            None => GitEnvironment::Background(layers.background()),
        };
        let (settings, stopping) = (settings.sync, stopping.clone());
        Git { repository, remote, branch, settings, environment, stopping }
    }

    /// Returns whether the client brought anything new, which may cure a failure.
    pub fn take_from_client(&self, variables: &[(String, String)]) -> bool {
        let known = &mut self.layers.lock().from_clients;
        let mut has_changed = false;
        for (name, value) in variables {
            let value =
                if name == PATH { joined([known.get(PATH), Some(value)]) } else { value.clone() };
            has_changed |= known.insert(name.clone(), value.clone()) != Some(value);
        }
        has_changed
    }

    /// Runs `rounds` in a terminal's environment, and keeps that if it `has_worked`.
    pub fn in_terminal<T>(
        &self,
        terminal: Variables,
        rounds: impl FnOnce() -> T,
        has_worked: impl FnOnce(&T) -> bool,
    ) -> T {
        self.layers.lock().terminal = Some(terminal.clone());
        let outcome = rounds();
        self.layers.lock().terminal.take_if(|running| *running == terminal);
        if has_worked(&outcome) {
            self.keep(terminal);
        }
        outcome
    }

    fn keep(&self, terminal: Variables) {
        let harmless = |variables: &Variables| {
            Variables::from_iter(variables.clone().into_iter().filter(may_be_saved))
        };
        let mut layers = self.layers.lock();
        let (before, now) = (harmless(&layers.proven), harmless(&terminal));
        layers.proven = terminal;
        drop(layers);
        let json = serde_json::to_vec_pretty(&now).expect("the keys are strings");
        if now != before
            && let Err(cause) = files::replace(&self.file, &json)
        {
            tracing::warn!("cannot write {}: {cause}", self.file.display());
        }
    }
}

impl Layers {
    fn background(&self) -> Variables {
        let mut variables = self.from_clients.clone();
        variables.extend(self.proven.clone());
        let own_path = env::var(PATH).ok();
        let path = joined([self.proven.get(PATH), own_path.as_ref(), self.from_clients.get(PATH)]);
        variables.insert(PATH.into(), path);
        variables.extend(self.from_clients.get(SSH_AGENT).map(|at| (SSH_AGENT.into(), at.clone())));
        variables
    }
}

/// One search path with the folders of all these, each once.
fn joined<'a>(paths: impl IntoIterator<Item = Option<&'a String>>) -> String {
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in paths.into_iter().flatten().flat_map(env::split_paths) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
}

/// A proxy's address or an ssh command may hold a password too.
fn may_be_saved((name, value): &(String, String)) -> bool {
    let may_hold_login = value.contains('@') || value.contains("sshpass");
    git_variables::is_lasting(name)
        && (name == PATH || !may_hold_login)
        && redaction::redact(&mut value.clone()).is_empty()
}
