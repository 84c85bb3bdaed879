//! Which projects are shared with a team. It is on record so that all of a person's machines know,
//! while the remote's address stays with each machine that has joined.

use foldhash::HashSet;
use protocol::{EntryId, ProjectId};
use serde::{Deserialize, Serialize};

use super::{Located, Projects, joins::ends};
use crate::memory::{
    Draft, Memory, Refusal,
    entry::{Entry, Kind, Rel},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    /// The entry that says so.
    pub id: EntryId,
    /// The identity that was shared. Teammates' entries stay with it through a split.
    pub project: ProjectId,
}

pub(super) fn in_force(entries: &[Entry]) -> Vec<Sharing> {
    let sharings = || entries.iter().filter(|entry| entry.kind == Kind::Sharing);
    let ended: HashSet<EntryId> = sharings().flat_map(|end| end.linked(Rel::Undoes)).collect();
    let standing = sharings().filter(|entry| entry.links.is_empty() && !ended.contains(&entry.id));
    standing.filter_map(|entry| Some(Sharing { id: entry.id, project: entry.project? })).collect()
}

impl Projects {
    /// Oldest first. There are several when two machines shared it before they had synced.
    pub fn sharings_of(&self, project: ProjectId) -> impl Iterator<Item = Sharing> {
        let root = self.root(project);
        self.sharings.iter().copied().filter(move |sharing| self.root(sharing.project) == root)
    }

    pub fn sharings(&self) -> &[Sharing] {
        &self.sharings
    }

    pub fn is_shared(&self, project: ProjectId) -> bool {
        self.sharings_of(project).next().is_some()
    }

    pub fn was_ever_shared(&self, project: ProjectId) -> bool {
        let mut sharings = self.entries.iter().filter(|entry| entry.kind == Kind::Sharing);
        sharings.any(|entry| entry.project.map(|id| self.root(id)) == Some(self.root(project)))
    }

    /// Whether this identity had only a name until a repository adopted it.
    pub fn is_adopted(&self, identity: ProjectId) -> bool {
        self.joins.adopted.contains(&identity)
    }

    /// The merges, adoptions and splits that have made these projects what they are.
    pub fn joins_around(&self, projects: [ProjectId; 2]) -> impl Iterator<Item = EntryId> {
        let roots = projects.map(|project| self.root(project));
        let is_around = move |ends: [ProjectId; 2]| {
            ends.iter().any(|&identity| roots.contains(&self.root(identity)))
        };
        let around = self.entries.iter().filter(move |entry| ends(entry).is_some_and(is_around));
        around.map(|entry| entry.id)
    }
}

impl Located {
    /// Puts on record that the project is shared, unless it is already.
    pub fn share(&self, memory: &Memory, id: EntryId, draft: &mut Draft) -> Sharing {
        self.settle(memory, draft);
        self.sharings(memory.projects()).next().unwrap_or_else(|| {
            let blank = draft.entry(id, Kind::Sharing);
            draft.entries.push(Entry { project: Some(self.id), ..blank });
            Sharing { id, project: self.id }
        })
    }

    pub fn stop_sharing(
        &self,
        projects: &Projects,
        id: EntryId,
        draft: &mut Draft,
    ) -> Result<(), Refusal> {
        let links: Vec<_> =
            self.sharings(projects).map(|sharing| Rel::Undoes.to(sharing.id)).collect();
        if links.is_empty() {
            return Err(Refusal::NotShared(self.name.clone()));
        }
        let blank = draft.entry(id, Kind::Sharing);
        draft.entries.push(Entry { project: Some(self.id), links, ..blank });
        Ok(())
    }

    pub fn sharings(&self, projects: &Projects) -> impl Iterator<Item = Sharing> {
        self.identities().flat_map(|identity| projects.sharings_of(identity))
    }
}
