//! Imports the `context.json` that the server we replace keeps on the remote's `main`.
//! That branch is only read, and none of it stays in our repository.

use anyhow::Result;
use protocol::text::count;
use serde::{Deserialize, Serialize};

use super::{
    git::{self, Git, Oid},
    lines,
};
use crate::{
    import::{self, Import},
    store::{Source, Store},
};

pub const BRANCH: &str = "main";
pub const FILE: &str = "context.json";

/// What the last look at that branch found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OldServer {
    tip: Option<Oid>,
    pub has_file: bool,
    pub problem: Option<String>,
}

impl OldServer {
    /// Returns how many entries were new. Trouble here never fails a round.
    pub fn import(&mut self, git: &Git, store: &Store) -> u32 {
        let git = Git { repository: git.repository.join("old-server"), ..git.clone() };
        let imported = self.import_if_changed(&git, store);
        let imported = git::discard(&git.repository).and(imported);
        imported.unwrap_or_else(|error| {
            self.problem = Some(format!("{FILE} on `{BRANCH}` was not imported: {error:#}"));
            0
        })
    }

    fn import_if_changed(&mut self, git: &Git, store: &Store) -> Result<u32> {
        let is_current = git.peek(BRANCH)? == self.tip && self.problem.is_none();
        if is_current {
            return Ok(0);
        }
        *self = Self { tip: git.fetch(BRANCH, &["--depth=1"])?, ..Self::default() };
        let Some(tip) = &self.tip else { return Ok(0) };
        let files = git.files(tip, Some(FILE))?;
        self.has_file = !files.is_empty();
        let mut added = 0;
        git.read(&files, |_, contents| {
            let Import { records, problems, .. } = import::old_context(contents?.to_vec())?;
            self.problem = (!problems.is_empty()).then(|| {
                let problems = count(problems.len(), "problem", "problems");
                format!("{FILE} on `{BRANCH}` has {problems}; `broker import` on a copy lists them")
            });
            let counts = store.absorb(records, Source::Unverified)?;
            added += counts.added;
            if !counts.conflicts.is_empty() && self.problem.is_none() {
                let ids = lines::list_ids(counts.conflicts.iter().map(|conflict| conflict.id));
                self.problem = Some(format!(
                    "{FILE} on `{BRANCH}` has other versions of {ids}; the stored ones were kept"
                ));
            }
            Ok(())
        })?;
        Ok(added)
    }
}
