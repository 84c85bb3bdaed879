//! Which project is which. Misfiling hides a memory, so nothing here guesses.

mod locate;
pub mod manage;
mod scope;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use protocol::{ProjectId, Time};

use super::entry::{Entry, Kind, Location};
pub use locate::{Located, usable_name};
pub use scope::{RECENTLY, Scope};

/// The id that stands for a project after merges, or `None` for the unfiled entries.
pub type ProjectKey = Option<ProjectId>;

/// The projects that the bookkeeping entries describe.
#[derive(Clone, Default)]
pub struct Projects {
    /// Oldest first.
    entries: Vec<Entry>,
    /// For a project that was joined to others, a lesser id among them.
    joined_to: HashMap<ProjectId, ProjectId>,
    by_root: BTreeMap<ProjectId, Project>,
}

#[derive(Clone, Default)]
pub struct Project {
    pub name: String,
    /// Every name that it has had, folded.
    names: Vec<String>,
    /// Oldest first. Empty when it was created by name alone.
    pub locations: Vec<(Time, Location)>,
    /// When a person last named it.
    pub named: Option<Time>,
}

impl Projects {
    pub(super) fn are_described_by(entry: &Entry) -> bool {
        matches!(entry.kind, Kind::Project | Kind::Naming | Kind::Merge | Kind::Adoption)
    }

    pub(super) fn learn(&mut self, entries: Vec<Entry>) {
        self.entries.extend(entries);
        self.entries.sort_by_key(Entry::order);
        self.join();
        self.describe();
    }

    /// The roots, as they were and as they are, of the projects that were joined since `earlier`.
    pub(super) fn regrouped_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = ProjectId> {
        let joined = self.joined_to.keys().chain(earlier.joined_to.keys());
        joined.map(|&id| [earlier.root(id), self.root(id)]).filter(|[was, is]| was != is).flatten()
    }

    fn join(&mut self) {
        self.joined_to.clear();
        let mut adopted = HashSet::default();
        for entry in &self.entries {
            let (Some(one), Some(other)) = (entry.project, entry.other) else { continue };
            if entry.kind == Kind::Merge || (entry.kind == Kind::Adoption && adopted.insert(other))
            {
                let (one, other) = (self.root(one), self.root(other));
                if one != other {
                    self.joined_to.insert(one.max(other), one.min(other));
                }
            }
        }
    }

    fn describe(&mut self) {
        let mut by_root = BTreeMap::<ProjectId, Project>::new();
        for entry in self.entries.iter().filter(|entry| !entry.text.is_empty()) {
            if let Some(id) = entry.project {
                by_root.entry(self.root(id)).or_default().learn(entry);
            }
        }
        self.by_root = by_root;
    }

    /// The one id that stands for a project and all that were joined to it.
    pub fn root(&self, mut id: ProjectId) -> ProjectId {
        while let Some(&lesser) = self.joined_to.get(&id) {
            id = lesser;
        }
        id
    }

    pub fn get(&self, id: ProjectId) -> Option<&Project> {
        self.by_root.get(&self.root(id))
    }

    /// A project whose introduction has not arrived yet goes by its id.
    pub fn name(&self, id: ProjectId) -> String {
        self.get(id).map_or_else(|| id.short(), |project| project.name.clone())
    }

    pub fn all(&self) -> impl Iterator<Item = (ProjectId, &Project)> {
        self.by_root.iter().map(|(&id, project)| (id, project))
    }
}

impl Project {
    /// A person's name for it wins, then that of its latest remote, then its first directory's.
    fn learn(&mut self, entry: &Entry) {
        let says_more = match &entry.place {
            Some(place) => place.remote.is_some() || self.locations.is_empty(),
            None => self.name.is_empty(),
        };
        if entry.kind == Kind::Naming {
            self.named = Some(entry.time);
        }
        if entry.kind == Kind::Naming || (self.named.is_none() && says_more) {
            self.name.clone_from(&entry.text);
        }
        self.names.push(super::fold(&entry.text));
        self.locations.extend(entry.place.as_deref().map(|place| (entry.time, place.clone())));
    }

    /// Its remotes and paths, newest first.
    pub fn places(&self) -> Vec<String> {
        let seen = || self.locations.iter().rev().map(|(_, location)| location);
        let all = seen()
            .filter_map(|seen| seen.remote.clone())
            .chain(seen().map(|seen| seen.path.clone()));
        let mut listed = HashSet::default();
        all.filter(|place| listed.insert(place.clone())).collect()
    }
}
