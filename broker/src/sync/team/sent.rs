//! Which of the user's entries a team has had. The branch cannot say so once it has been reset,
//! or has moved to another remote, and teammates must still hear of a withdrawal.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use protocol::{EntryId, ProjectId};
use serde::{Deserialize, Serialize};

use crate::{
    files,
    memory::{Catalog, team},
};

const FILE: &str = "sent.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Sent {
    /// Withdrawn ones too.
    pub ever: BTreeSet<EntryId>,
    /// Those whose text the team has now.
    standing: BTreeSet<EntryId>,
}

impl Sent {
    /// Without the file, the next round learns what it can from the branch.
    pub fn load(folder: &Path) -> Self {
        let saved = fs::read(file(folder)).ok();
        saved.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// Notes entries that are on the branch, each with whether its text is, and saves any change.
    pub fn record(
        mut self,
        lines: impl Iterator<Item = (EntryId, bool)>,
        folder: &Path,
    ) -> Result<()> {
        let mut has_changed = false;
        for (id, has_text) in lines {
            has_changed |= self.ever.insert(id);
            has_changed |=
                if has_text { self.standing.insert(id) } else { self.standing.remove(&id) };
        }
        if has_changed { self.save(folder) } else { Ok(()) }
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        files::replace(&file(folder), &serde_json::to_vec(self)?)
            .with_context(|| format!("cannot write {}", file(folder).display()))
    }

    /// Those that the team of `project` has, and should no longer.
    pub fn to_withdraw(&self, catalog: &Catalog, project: ProjectId) -> Vec<EntryId> {
        let stays = |&id: &EntryId| {
            catalog.stored_row(id).is_some_and(|row| !team::travels_to(catalog, row, project))
        };
        self.standing.iter().copied().filter(stays).collect()
    }
}

fn file(folder: &Path) -> PathBuf {
    folder.join(FILE)
}
