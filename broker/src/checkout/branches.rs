//! Whether the branch that an entry was written on is merged, still open, or abandoned.
//!
//! Calling a merged branch abandoned would hide true decisions, so that takes proof of three
//! things: the branch is gone, the default branch has moved on since, and the work is nowhere.

use std::{path::Path, time::SystemTime};

use anyhow::Result;
use foldhash::HashMap;
use protocol::Time;

use super::{
    cache::Cache,
    graph::{Commit, Commits},
    reflog::{BranchLog, Reflog},
    repository::{self, Repository, modified},
    work::Work,
};
use crate::memory::{code::BranchState, entry::Entry};

/// A squash holds all of the work, less what review changed. Unrelated commits hold next to none.
const MERGED_SHARE: f32 = 0.5;
/// Between the two shares we cannot tell.
const CHANCE_SHARE: f32 = 0.1;
/// Work is not looked for in more commits than this, and its fate is then unknown.
const MOST_COMMITS_SEARCHED: usize = 5000;

/// The answers for one state of the references.
pub struct Branches {
    reflog: Reflog,
    default_branch: String,
    /// What the default branch holds, locally or on a remote.
    on_default: Commits,
    /// That, and what the reader's head holds.
    merged: Commits,
    has_landed: HashMap<Commit, Option<bool>>,
    is_lost: HashMap<Commit, bool>,
}

/// An entry's branch, with the evidence that bears on it.
struct Case<'a> {
    name: &'a str,
    written: i64,
    written_at: Option<Commit>,
    is_written_here: bool,
}

impl Branches {
    /// Notes where these branches stand, and returns the commits that the graph must then hold.
    pub fn remember(
        repository: &Repository,
        reflog: &Reflog,
        cache: &mut Cache,
        names: &[&str],
    ) -> Vec<String> {
        let mut commits = Vec::new();
        for &written_on in names {
            for name in [written_on, reflog.latest_name(written_on)] {
                let log = reflog.branches.get(name);
                cache.update_branch(name, |seen| {
                    seen.commits.extend(log.iter().flat_map(|log| &log.commits).cloned());
                    if let Some((_, tip)) = repository.references_of(name).next() {
                        seen.tip.take_if(|(known, _)| known != tip);
                        seen.tip.get_or_insert_with(|| (tip.clone(), seconds(Time::now())));
                        (seen.default_when_gone, seen.default_has_moved_on) = (None, false);
                    }
                    commits.extend(seen.tip.iter().map(|(tip, _)| tip.clone()));
                });
                commits.extend(log.iter().flat_map(|log| &log.left).map(|(_, tip)| tip.clone()));
            }
        }
        commits
    }

    /// `None` when there is no default branch to have been merged into.
    pub fn new(repository: &Repository, reflog: Reflog) -> Option<Self> {
        let default_branch = repository.default_branch.clone()?;
        let defaults = repository.tips_of(&default_branch);
        Some(Self {
            reflog,
            default_branch,
            on_default: repository.graph.reached_from(defaults.iter().copied()),
            merged: repository.graph.reached_from(defaults.into_iter().chain(repository.head())),
            has_landed: HashMap::default(),
            is_lost: HashMap::default(),
        })
    }

    pub fn into_reflog(self) -> Reflog {
        self.reflog
    }

    /// `None` when it is merged, the reader's own, or unknown.
    pub fn state(
        &mut self,
        repository: &mut Repository,
        cache: &mut Cache,
        entry: &Entry,
        reader: &Reader,
    ) -> Result<Option<BranchState>> {
        let mut name = entry.author.branch.clone();
        if repository.references_of(&name).next().is_none() {
            name = self.reflog.latest_name(&name).to_owned();
        }
        if name == self.default_branch || Some(&name) == reader.branch.as_ref() {
            return Ok(None);
        }
        let case = Case {
            name: &name,
            written: seconds(entry.time),
            written_at: repository.graph.find(&entry.author.commit),
            is_written_here: entry.author.device == reader.device,
        };
        if !repository.has_whole_history() || self.was_merged_as_it_is(repository, cache, &case) {
            return Ok(None);
        }
        let live = repository.tips_of(&name);
        let mut tips = self.earlier_tips(repository, cache, &case, &entry.author.branch);
        tips.extend(live.iter().rev());
        tips.retain(|&tip| !self.merged.contains(tip));
        for &tip in &tips {
            if self.has_landed(repository, cache, tip)? != Some(false) {
                return Ok(None);
            }
        }

        if !live.is_empty() {
            let created = self.log(&name).and_then(|log| log.created);
            // With no commit to go by, a younger branch may only have the same name.
            let is_namesake =
                case.written_at.is_none() && created.is_some_and(|at| at > case.written);
            let has_open_work = live.iter().any(|&tip| !self.merged.contains(tip));
            let is_unstarted = created.is_some_and(|at| at <= case.written)
                && cache.branches.get(&name).is_none_or(|seen| seen.commits.is_empty())
                && live.iter().all(|&tip| Some(tip) == case.written_at)
                && live.len() == 1;
            let is_open = (has_open_work && !is_namesake) || is_unstarted;
            return Ok(is_open.then_some(BranchState::Unmerged));
        }
        let Some(&last) = tips.last() else { return Ok(None) };
        let alive = repository.references.values().filter_map(|name| repository.graph.find(name));
        let alive = repository.graph.reached_from(alive.chain(repository.head()));
        // It lives on in another branch: renamed, or merged into one that is itself still open.
        if tips.iter().any(|&tip| alive.contains(tip)) {
            return Ok(Some(BranchState::Unmerged));
        }
        let mut is_abandoned = self.default_has_moved_on(repository, cache, &name, last);
        for &tip in &tips {
            is_abandoned = is_abandoned && self.is_lost(repository, cache, tip, &alive)?;
        }
        Ok(is_abandoned.then_some(BranchState::Abandoned))
    }

    fn log(&self, name: &str) -> Option<&BranchLog> {
        self.reflog.branches.get(name)
    }

    /// Whether a commit of the branch that is no older than the entry is merged, by a merge commit
    /// or a fast-forward. The branch may have gone on since.
    fn was_merged_as_it_is(&self, repository: &mut Repository, cache: &Cache, case: &Case) -> bool {
        let graph = &mut repository.graph;
        let own = cache.branches.get(case.name).into_iter().flat_map(|seen| &seen.commits);
        let mut merged: Vec<Commit> = own.filter_map(|name| graph.find(name)).collect();
        merged.retain(|&commit| self.merged.contains(commit));
        let Some(written_at) = case.written_at else {
            return !merged.is_empty();
        };
        let before = graph.ancestors(written_at);
        if merged.iter().any(|&commit| commit == written_at || !before.contains(commit)) {
            return true;
        }
        // Another clone made the commits. One beside the default's own line came in by a merge.
        let is_known_here = self.log(case.name).is_some();
        let is_on_the_line =
            |&tip: &Commit| repository.graph.first_parents(tip).any(|on| on == written_at);
        !is_known_here
            && self.on_default.contains(written_at)
            && !repository.tips_of(&self.default_branch).iter().any(is_on_the_line)
    }

    /// Where the branch has stood since the entry was written, as far as this clone knows, the
    /// latest last.
    fn earlier_tips(
        &self,
        repository: &Repository,
        cache: &Cache,
        case: &Case,
        first_name: &str,
    ) -> Vec<Commit> {
        let logs = [first_name, case.name].map(|name| self.log(name)).into_iter().flatten();
        let left = logs.flat_map(|log| &log.left).filter(|(time, _)| *time >= case.written);
        let mut since: Vec<(i64, &String)> = left.map(|(time, tip)| (*time, tip)).collect();
        let seen = cache.branches.get(case.name).and_then(|seen| seen.tip.as_ref());
        // A tip that was seen before the entry may be that of an earlier branch of this name.
        since
            .extend(seen.filter(|(_, time)| *time >= case.written).map(|(tip, time)| (*time, tip)));
        since.sort();
        let ends = since.first().into_iter().chain(since.last());
        let mut tips: Vec<Commit> =
            ends.filter_map(|(_, tip)| repository.graph.find(tip)).collect();

        tips.retain(|&tip| !self.merged.contains(tip));
        let was_had = case.is_written_here || seen.is_some() || !tips.is_empty();
        let is_its_own = |commit: &Commit| {
            // Before its first commit, a branch stands on the work of the branch that it left.
            let made = cache.branches.get(case.name).map(|seen| &seen.commits);
            let is_made_on_it =
                made.is_some_and(|made| made.contains(repository.graph.name(*commit)));
            is_made_on_it || tips.is_empty()
        };
        if let Some(written_at) = case.written_at.filter(|commit| was_had && is_its_own(commit)) {
            tips.insert(0, written_at);
        }
        tips
    }

    /// Whether the work up to `tip` is merged under other commits. `None` when we cannot tell.
    fn has_landed(
        &mut self,
        repository: &mut Repository,
        cache: &mut Cache,
        tip: Commit,
    ) -> Result<Option<bool>> {
        let name = repository.graph.name(tip).to_owned();
        if cache.landed.contains(&name) {
            return Ok(Some(true));
        }
        if let Some(&known) = self.has_landed.get(&tip) {
            return Ok(known);
        }
        let mut answer = None;
        if let Some(work) = self.work(repository, tip)? {
            let holds = |repository: &mut Repository, commits: &Commits| -> Result<Option<bool>> {
                let before = repository.graph.ancestors(tip);
                let Some(later) = names_beyond(repository, commits, &before) else {
                    return Ok(None);
                };
                Ok(Some(work.overlap_in_its_files(&repository.git, &later)?.share >= MERGED_SHARE))
            };
            answer = holds(repository, &self.on_default)?;
            if answer == Some(true) {
                cache.has_changed |= cache.landed.insert(name);
            } else if self.merged != self.on_default {
                answer = holds(repository, &self.merged)?;
            }
        }
        self.has_landed.insert(tip, answer);
        Ok(answer)
    }

    /// Whether no branch that is `alive` holds any of the work up to `tip`, or anything like it.
    fn is_lost(
        &mut self,
        repository: &mut Repository,
        cache: &mut Cache,
        tip: Commit,
        alive: &Commits,
    ) -> Result<bool> {
        let name = repository.graph.name(tip).to_owned();
        if cache.lost.contains(&name) {
            return Ok(true);
        }
        if let Some(&known) = self.is_lost.get(&tip) {
            return Ok(known);
        }
        let (work, before) = (self.work(repository, tip)?, repository.graph.ancestors(tip));
        let mut is_lost = false;
        if let (Some(work), Some(later)) = (work, names_beyond(repository, alive, &before)) {
            let overlap = work.overlap_anywhere(&repository.git, &later)?;
            is_lost = overlap.share < CHANCE_SHARE && !overlap.has_lookalike;
        }
        cache.has_changed |= is_lost && cache.lost.insert(name);
        self.is_lost.insert(tip, is_lost);
        Ok(is_lost)
    }

    /// `None` when the branch changed nothing, or shares no history with the default branch.
    fn work(&self, repository: &mut Repository, tip: Commit) -> Result<Option<Work>> {
        let ancestors = repository.graph.ancestors(tip);
        let Some(base) = ancestors.intersection(&self.on_default).next() else { return Ok(None) };
        let graph = &repository.graph;
        let work = Work::between(&repository.git, graph.name(base), graph.name(tip))?;
        Ok((!work.is_empty()).then_some(work))
    }

    /// A branch may have been merged on a host, so with a remote only news from there counts, and
    /// only news from after the branch went.
    fn default_has_moved_on(
        &self,
        repository: &mut Repository,
        cache: &mut Cache,
        name: &str,
        tip: Commit,
    ) -> bool {
        let before = repository.graph.ancestors(tip);
        let tip_time = repository.graph.time(tip);
        let mut later = self.on_default.difference(&before);
        let has_later_commit = later.any(|commit| repository.graph.time(commit) >= tip_time);
        let mut references = repository.references_of(&self.default_branch);
        let Some((remote, commit)) = references.find(|(name, _)| repository::is_remote(name))
        else {
            return has_later_commit;
        };
        let logs = repository.dirs.shared.join("logs");
        cache.update_branch(name, |seen| {
            let when_gone = seen.default_when_gone.get_or_insert_with(|| commit.clone());
            let heard = modified(&logs.join(remote));
            let has_heard_since = heard.is_some() && heard >= gone_by(&logs, remote, name);
            seen.default_has_moved_on |= when_gone != commit || has_heard_since;
        });
        has_later_commit && cache.branches[name].default_has_moved_on
    }
}

/// Who is looking.
pub struct Reader {
    pub branch: Option<String>,
    pub device: String,
}

/// Deleting a branch deletes its reflog, which touches the folder that held that.
fn gone_by(logs: &Path, remote_default: &str, branch: &str) -> Option<SystemTime> {
    let remote = remote_default.split('/').take(3).collect::<Vec<_>>().join("/");
    let touched = |references: &str| {
        let log = logs.join(references).join(branch);
        log.ancestors().skip(1).find_map(modified)
    };
    touched("refs/heads").max(touched(&remote))
}

/// The names of the `commits` that are not `known`. `None` when they are too many to search.
fn names_beyond<'a>(
    repository: &'a Repository,
    commits: &Commits,
    known: &Commits,
) -> Option<Vec<&'a str>> {
    let names: Vec<_> =
        commits.difference(known).map(|commit| repository.graph.name(commit)).collect();
    (names.len() <= MOST_COMMITS_SEARCHED).then_some(names)
}

pub fn seconds(time: Time) -> i64 {
    time.millis().div_euclid(1000)
}
