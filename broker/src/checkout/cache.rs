//! What is kept of a repository between looks. It holds commits, branch names and paths from the
//! repository, and nothing of an entry. Losing it makes a look slower, and a few answers unknown.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use protocol::{Home, ProjectId};
use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cache {
    /// The files that each commit removed or renamed.
    pub departures: BTreeMap<String, Vec<Departure>>,
    pub branches: BTreeMap<String, SeenBranch>,
    /// The branch tips whose work was found on the default branch, though they are not in it.
    pub landed: BTreeSet<String>,
    /// The branch tips whose work was found on no branch, each with where the branches then stood.
    pub searched: BTreeMap<String, BTreeSet<String>>,
    #[serde(skip)]
    pub has_changed: bool,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(PartialEq, Clone, Serialize, Deserialize)]
pub struct Departure {
    pub from: String,
    /// Absent when it was deleted.
    pub to: Option<String>,
}

/// Git forgets all this when a branch is deleted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenBranch {
    /// Where it last stood, and when it was first seen there, in seconds since 1970.
    pub tip: Option<(String, i64)>,
    /// The commits that were made on it.
    pub commits: BTreeSet<String>,
    /// Where each remote's default branch stood when this one was first found gone.
    pub defaults_when_gone: BTreeMap<String, String>,
    /// The remotes whose default branch has moved since this one went.
    pub heard_from: BTreeSet<String>,
}

impl Cache {
    pub fn load(home: &Home, git_dir: &Path) -> Self {
        let name = ProjectId::derive(&["checkout", &git_dir.to_string_lossy()]);
        let path = home.path().join("checkouts").join(format!("{name}.json"));
        let saved = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Self { path, ..saved.unwrap_or_default() }
    }

    pub fn save(&mut self) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        // Not with its parents: a data directory that was deleted must stay so.
        let _ = fs::create_dir(self.path.parent().unwrap_or(&self.path));
        if let Ok(json) = serde_json::to_vec(self) {
            let _ = files::replace(&self.path, &json);
        }
    }

    pub fn update_branch(&mut self, name: &str, change: impl FnOnce(&mut SeenBranch)) {
        let seen = self.branches.entry(name.to_owned()).or_default();
        let before = seen.clone();
        change(seen);
        self.has_changed |= *seen != before;
    }
}
