//! What git is run with: the settings as they are now, and what clients have passed on.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;

use super::{git::Git, remote::Remote};
use crate::settings::Settings;

#[derive(Default)]
pub struct Environment {
    /// That of the client which connected last.
    pub ssh_agent: Mutex<Option<String>>,
}

/// A branch of a remote, and our cache of it.
pub struct Target {
    pub remote: Remote,
    pub branch: String,
    pub repository: PathBuf,
}

impl Environment {
    pub fn git(&self, target: Target, settings: Settings, stopping: &Arc<AtomicBool>) -> Git {
        let Target { remote, branch, repository } = target;
        Git {
            repository,
            remote,
            branch,
            settings: settings.sync,
            ssh_agent: self.ssh_agent.lock().clone(),
            stopping: stopping.clone(),
        }
    }
}
