//! Which project is which. Misfiling hides a memory, so nothing here guesses.

mod history;
mod joins;
mod locate;
pub mod manage;
mod scope;
mod sharing;
mod split;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use protocol::{ProjectId, Time};

use super::{
    Node,
    entry::{Entry, Kind, Location},
};
use joins::Joins;
pub use locate::{Located, clone_label, usable_name};
pub use scope::{Newest, RECENTLY, Scope};
pub use sharing::Sharing;

/// The id that stands for a project after merges, or `None` for the unfiled entries.
pub type ProjectKey = Option<ProjectId>;

/// The projects that the bookkeeping entries describe.
#[derive(Clone, Default)]
pub struct Projects {
    /// Oldest first.
    entries: Vec<Entry>,
    joins: Joins,
    /// The identities of each repository, by the key that the spellings of its remote share.
    by_repository: HashMap<String, Vec<ProjectId>>,
    by_root: BTreeMap<ProjectId, Project>,
    /// Those in force, oldest first.
    sharings: Vec<Sharing>,
}

#[derive(Clone, Default)]
pub struct Project {
    pub name: String,
    /// The identity that gave it that name.
    name_bearer: Option<ProjectId>,
    /// Every name that it has had, folded, with the identity that had it. Oldest first.
    names: Vec<(String, ProjectId)>,
    /// Oldest first. Empty when it was created by name alone.
    pub locations: Vec<(ProjectId, Location)>,
    /// When a person last named it.
    pub named: Option<Time>,
}

impl Projects {
    pub(super) fn are_described_by(kind: Kind) -> bool {
        matches!(
            kind,
            Kind::Project
                | Kind::Naming
                | Kind::Merge
                | Kind::Adoption
                | Kind::Split
                | Kind::Sharing
        )
    }

    pub(super) fn learn(&mut self, entries: Vec<Entry>) {
        self.entries.extend(entries);
        self.entries.sort_by_key(Entry::order);
        self.joins = Joins::of(&self.entries);
        self.sharings = sharing::in_force(&self.entries);
        self.describe();
    }

    /// The roots, as they were and as they are, of the projects that were joined or split since `earlier`.
    pub(super) fn regrouped_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = ProjectId> {
        let joined = self.joins.groups.joined().chain(earlier.joins.groups.joined());
        joined.map(|id| [earlier.root(id), self.root(id)]).filter(|[was, is]| was != is).flatten()
    }

    fn describe(&mut self) {
        let mut by_root = BTreeMap::<ProjectId, Project>::new();
        for entry in self.entries.iter().filter(|entry| !entry.text.is_empty()) {
            if let Some(id) = entry.project {
                by_root.entry(self.root(id)).or_default().learn(entry);
            }
        }
        self.by_root = by_root;

        let mut by_repository = HashMap::<String, Vec<ProjectId>>::default();
        for (id, location) in self.sightings() {
            for key in history::repository_keys(location) {
                by_repository.entry(key).or_default().push(id);
            }
        }
        self.by_repository = by_repository;
    }

    /// The one id that stands for a project and all that were joined to it.
    pub fn root(&self, id: ProjectId) -> ProjectId {
        self.joins.groups.root(id)
    }

    /// Where to write what belongs with `node`, so that a split leaves the two together.
    pub fn beside(&self, node: &Node) -> Option<Located> {
        let root = node.project?;
        let written_in = node.row.head.project.filter(|&id| self.root(id) == root);
        Some(self.known(written_in.or_else(|| self.get(root)?.name_bearer).unwrap_or(root)))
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
        let Some(id) = entry.project else { return };
        let says_more = match &entry.place {
            Some(place) => place.remote.is_some() || self.locations.is_empty(),
            None => self.name.is_empty(),
        };
        if entry.kind == Kind::Naming {
            self.named = Some(entry.time);
        }
        if entry.kind == Kind::Naming || (self.named.is_none() && says_more) {
            self.name.clone_from(&entry.text);
            self.name_bearer = Some(id);
        }
        self.names.push((super::fold(&entry.text), id));
        self.locations.extend(entry.place.as_deref().map(|place| (id, place.clone())));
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
