//! Whether the branch that an entry was written on is merged, still open, or abandoned.
//!
//! Calling a merged branch abandoned would hide true decisions, so that takes proof of three
//! things: the branch is gone (`trail`), the default branch has moved on since (`moving_on`), and
//! the work is nowhere (`search`).

mod moving_on;
mod reflog;
mod search;
mod trail;
mod work;

use anyhow::Result;
use foldhash::HashMap;
use protocol::EntryId;

pub use reflog::Reflog;
use search::Search;
use trail::Trail;
pub use trail::remember;

use super::{cache::Cache, repository::Repository};
use crate::memory::{code::BranchState, subjects::OnBranch};

/// The answers for one reader and one commit graph.
pub struct Branches {
    default_branch: String,
    search: Search,
    states: HashMap<EntryId, Option<BranchState>>,
}

/// Who is looking.
#[derive(Clone, PartialEq)]
pub struct Reader {
    pub branch: Option<String>,
    pub device: String,
}

/// All that is known of a repository.
pub struct Evidence<'a> {
    pub repository: &'a mut Repository,
    pub reflog: &'a Reflog,
    pub cache: &'a mut Cache,
}

impl Branches {
    /// `None` when there is no default branch to have been merged into, or history is missing.
    pub fn new(repository: &Repository) -> Option<Self> {
        if !repository.has_whole_history() {
            return None;
        }
        let default_branch = repository.default_branch.clone()?;
        let search = Search::new(repository, &default_branch);
        Some(Self { default_branch, search, states: HashMap::default() })
    }

    /// `None` when it is merged, the reader's own, or unknown.
    pub fn state(
        &mut self,
        evidence: &mut Evidence,
        entry: &OnBranch,
        reader: &Reader,
    ) -> Option<BranchState> {
        if let Some(&known) = self.states.get(&entry.id) {
            return known;
        }
        // A git command that fails leaves one entry's state unknown, and no other's.
        let state = self.judge(evidence, entry, reader).unwrap_or_default();
        self.states.insert(entry.id, state);
        state
    }

    fn judge(
        &mut self,
        evidence: &mut Evidence,
        entry: &OnBranch,
        reader: &Reader,
    ) -> Result<Option<BranchState>> {
        let trail = Trail::of(evidence, entry, &reader.device);
        let Self { default_branch, search, .. } = self;
        if trail.name == *default_branch
            || Some(&trail.name) == reader.branch.as_ref()
            || trail.has_a_merged_commit(evidence, &search.merged)
            || trail.was_merged_from_another_clone(evidence.reflog, search)
        {
            return Ok(None);
        }

        let tips = trail.unmerged_tips(evidence, &search.merged);
        for &tip in &tips {
            if search.may_have_landed(evidence, tip)? {
                return Ok(None);
            }
        }
        if trail.exists() {
            return Ok(trail.is_open(evidence, &search.merged).then_some(BranchState::Unmerged));
        }
        let Some(&last) = tips.last() else { return Ok(None) };
        // It lives on in another branch: renamed, or merged into one that is itself still open.
        if tips.iter().any(|&tip| search.on_any_branch.contains(tip)) {
            return Ok(Some(BranchState::Unmerged));
        }

        if trail.ended_on_newer_merged_work(evidence, &search.merged)
            || !moving_on::has_later_commit(evidence.repository, &search.on_default, last)
            || !moving_on::has_heard_from_remotes(evidence, default_branch, &trail.name)
        {
            return Ok(None);
        }
        for &tip in &tips {
            if !search.is_lost(evidence, tip, trail.end())? {
                return Ok(None);
            }
        }
        Ok(Some(BranchState::Abandoned))
    }
}
