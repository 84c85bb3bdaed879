//! The teams that this machine has joined. Each has a folder, a thread and a branch of its own.
//! `memory::team` has the rules for what is sent and taken.

mod joining;
mod member;
mod naming;
mod progress;
mod round;
mod sent;

use std::{fs, io, sync::Arc};

use parking_lot::Mutex;
use protocol::{Home, ProjectId};

pub use self::{
    joining::{Applicant, Offer},
    member::Team,
};
use super::environment::Environment;
use crate::store::Store;

pub struct Teams {
    home: Home,
    store: Arc<Store>,
    environment: Arc<Environment>,
    joined: Mutex<Vec<Arc<Team>>>,
    /// Why a team's folder could not be read at the start.
    pub faults: Vec<String>,
}

impl Teams {
    pub fn start(home: &Home, store: &Arc<Store>, environment: &Arc<Environment>) -> Self {
        let (home, store, environment) = (home.clone(), store.clone(), environment.clone());
        let mut teams = Self { home, store, environment, joined: Mutex::default(), faults: vec![] };
        let mut folders: Vec<_> = fs::read_dir(teams.folder()).into_iter().flatten().collect();
        folders.sort_by_key(|folder| folder.as_ref().map(|folder| folder.path()).ok());
        for folder in folders.into_iter().flatten().map(|folder| folder.path()) {
            match Team::open(&teams, &folder) {
                Ok(team) => teams.joined.lock().push(team),
                // A join or a stop was cut short, or a file manager has left a file here.
                Err(cause) if is_absent(&cause) => drop(fs::remove_dir_all(folder)),
                Err(cause) => teams.faults.push(format!(
                    "a team is not synced, because {} cannot be read ({cause}); delete that \
                     folder, and run `broker share` again",
                    folder.display()
                )),
            }
        }
        teams
    }

    pub fn all(&self) -> Vec<Arc<Team>> {
        self.joined.lock().iter().filter(|team| !team.has_left()).cloned().collect()
    }

    pub fn of(&self, project: ProjectId) -> Vec<Arc<Team>> {
        let projects = self.store.catalog().projects().clone();
        let mut teams = self.all();
        teams.retain(|team| projects.root(team.project()) == projects.root(project));
        teams
    }

    /// Leaves the teams whose sharing has ended, here or on another of the user's machines, and
    /// that are owed nothing.
    pub fn leave_ended(&self) {
        self.all().iter().filter(|team| team.is_finished()).for_each(|team| team.leave());
    }

    fn folder(&self) -> std::path::PathBuf {
        self.home.path().join("teams")
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
