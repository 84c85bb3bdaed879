//! What is known of one worktree for as long as its references and its branch stay as they are.
//! Each part is asked of git when it is first needed.

use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use protocol::{EntryId, GitDirs};

use super::{
    branches::{self, Branches, Evidence, Reader, Reflog},
    cache::Cache,
    departures::{Departures, Fate, Follower, inside},
    git::Git,
    repository::{Repository, Stamp},
    uncommitted::Uncommitted,
};
use crate::memory::{
    code::{BranchState, Files},
    subjects::{OnBranch, Subject},
};

/// While one of these exists the worktree is between two states, and a missing file means nothing.
const IN_PROGRESS: [&str; 4] = ["rebase-merge", "rebase-apply", "BISECT_LOG", "index.lock"];

/// Why a path is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    FromDisk,
    /// A directory that has moved stays on disk if it held ignored files, such as `__pycache__`.
    /// It may as well hold new ones, so it is never called gone.
    FromHead,
}

pub struct Session {
    stamp: Stamp,
    reader: Reader,
    repository: Repository,
    /// Absent while no entry is from a branch other than the default.
    reflog: Option<Reflog>,
    /// The branches that the cache has been told of.
    remembered: HashSet<String>,
    /// These two hold positions in the graph, and go when that is loaded anew.
    branches: Option<Branches>,
    departures: Option<Departures>,
    uncommitted: Uncommitted,
    /// The paths that git failed to follow, as it does in a partial clone.
    unknown_paths: HashSet<String>,
}

impl Session {
    /// The `last` session if it still holds, and otherwise a new one.
    pub fn resume(last: Option<Self>, root: &Path, dirs: GitDirs, reader: Reader) -> Result<Self> {
        let stamp = Stamp::of(&dirs);
        if let Some(last) = last.filter(|last| last.stamp == stamp && last.reader == reader) {
            return Ok(last);
        }
        Ok(Self {
            stamp,
            reader,
            repository: Repository::open(Git::at(root), dirs)?,
            reflog: None,
            remembered: HashSet::default(),
            branches: None,
            departures: None,
            uncommitted: Uncommitted::default(),
            unknown_paths: HashSet::default(),
        })
    }

    /// Whether the head holds nothing in `directory`, not even as a submodule.
    pub fn is_untracked(&mut self, directory: &str) -> bool {
        self.repository.files_at_head().is_ok_and(|files| {
            !files.contains(directory) && files.range(inside(directory)).next().is_none()
        })
    }

    pub fn is_default(&self, branch: &str) -> bool {
        self.repository.default_branch.as_deref() == Some(branch)
    }

    /// Makes the graph hold the commits that these subjects need.
    pub fn load_commits(
        &mut self,
        on_branches: &[OnBranch],
        with_missing: &[Subject],
        cache: &mut Cache,
    ) -> Result<()> {
        let mut tips = Vec::new();
        for subject in on_branches {
            tips.extend(self.remember(&subject.whereabouts.branch, cache)?);
        }
        if self.reflog.is_none() && with_missing.is_empty() {
            return Ok(());
        }
        let written_at = on_branches.iter().map(|subject| &subject.whereabouts.commit);
        let anchors = with_missing.iter().map(|subject| &subject.anchor.commit);
        let commits = written_at.chain(anchors).chain(&tips).chain(&cache.landed);
        if self.repository.load_graph(commits)? {
            (self.branches, self.departures) = (None, None);
        }
        Ok(())
    }

    /// As [`branches::remember`], once for each branch.
    fn remember(&mut self, branch: &String, cache: &mut Cache) -> Result<Vec<String>> {
        if self.remembered.contains(branch) {
            return Ok(Vec::new());
        }
        let reflog = match &mut self.reflog {
            Some(reflog) => reflog,
            absent => absent.insert(Reflog::load(&self.repository.git)?),
        };
        self.remembered.insert(branch.clone());
        Ok(branches::remember(&self.repository, reflog, cache, branch))
    }

    /// The states of those subjects whose branch is unmerged or abandoned.
    pub fn branch_states(
        &mut self,
        subjects: &[OnBranch],
        cache: &mut Cache,
    ) -> HashMap<EntryId, BranchState> {
        let Some(reflog) = &self.reflog else { return HashMap::default() };
        self.branches = self.branches.take().or_else(|| Branches::new(&self.repository));
        let Some(branches) = &mut self.branches else { return HashMap::default() };

        let landed = cache.landed.len();
        let mut evidence = Evidence { repository: &mut self.repository, reflog, cache };
        let state = |entry: &OnBranch| {
            Some((entry.id, branches.state(&mut evidence, entry, &self.reader)?))
        };
        let states = subjects.iter().filter_map(state).collect();
        // A squash that was found adds its branch to the history.
        if cache.landed.len() > landed {
            self.departures = None;
        }
        states
    }

    /// The files of those subjects of which an `absent` path has moved or gone.
    pub fn files(
        &mut self,
        subjects: &[Subject],
        absent: &HashMap<&str, Absence>,
        cache: &mut Cache,
    ) -> HashMap<EntryId, Files> {
        let Self { repository, departures, uncommitted, unknown_paths, .. } = self;
        let is_in_progress = IN_PROGRESS.iter().any(|name| repository.dirs.own.join(name).exists());
        uncommitted.expire(repository);
        let departures = departures.get_or_insert_with(|| Departures::new(repository, cache));
        let mut follower = Follower { repository, departures, uncommitted, cache };

        let mut changed = HashMap::default();
        for Subject { entry, anchor } in subjects {
            let mut files = Files::of(entry);
            for path in &entry.files {
                let Some(&absence) = absent.get(path.as_str()) else { continue };
                if unknown_paths.contains(path) {
                    continue;
                }
                let can_be_gone = absence == Absence::FromDisk && !is_in_progress;
                match follower.fate(path, anchor) {
                    Ok(Fate::Moved(to)) => files.note_moved(path, to),
                    Ok(Fate::Gone(removal)) if can_be_gone => files.note_gone(path, removal),
                    Ok(Fate::Gone(_) | Fate::Unchanged) => {}
                    Err(_) => drop(unknown_paths.insert(path.clone())),
                }
            }
            if files.has_changed() {
                changed.insert(entry.id, files);
            }
        }
        changed
    }

    /// How many files the head has, or 0 if they have not been needed.
    pub fn files_listed(&self) -> usize {
        self.repository.files_listed()
    }
}
