//! Where an entry's branch has stood since the entry was written. Git forgets a deleted branch, so
//! this is pieced together from the entry's commit, the reflog of `HEAD`, and earlier looks.

use protocol::Time;

use super::{Evidence, Reflog, search::Search};
use crate::{
    checkout::{
        cache::{Cache, SeenBranch},
        graph::{Commit, Commits, seconds},
        repository::Repository,
    },
    memory::subjects::OnBranch,
};

pub struct Trail {
    /// The name that the branch has now, or had last.
    pub name: String,
    /// When the entry was written, in seconds since 1970.
    written: i64,
    written_at: Option<Commit>,
    /// Where it has stood since, the latest last.
    earlier_tips: Vec<Commit>,
    /// Where it stands, the local branch first. Empty when it is gone.
    current_tips: Vec<Commit>,
    /// Whether this clone ever had it. The absence of one that it never had says nothing.
    was_here: bool,
    end: End,
}

/// Whether the reflog has where a branch stood when it was left. A worktree that is removed takes
/// its reflog along.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Logged,
    Unknown,
}

/// Notes where a branch stands, and returns the commits that the graph must then hold.
pub fn remember(
    repository: &Repository,
    reflog: &Reflog,
    cache: &mut Cache,
    branch: &str,
) -> Vec<String> {
    let mut commits = Vec::new();
    for name in [branch, reflog.latest_name(branch)] {
        let log = reflog.branches.get(name);
        cache.update_branch(name, |seen| {
            seen.commits.extend(log.iter().flat_map(|log| &log.commits).cloned());
            if let Some((_, tip)) = repository.references_of(name).next() {
                seen.tip.take_if(|(known, _)| known != tip);
                seen.tip.get_or_insert_with(|| (tip.clone(), seconds(Time::now())));
                seen.defaults_when_gone.clear();
                seen.heard_from.clear();
            }
            commits.extend(seen.tip.iter().map(|(tip, _)| tip.clone()));
        });
        commits.extend(log.iter().flat_map(|log| &log.left).map(|(_, tip)| tip.clone()));
    }
    commits
}

impl Trail {
    pub fn of(evidence: &Evidence, entry: &OnBranch, device: &str) -> Self {
        let Evidence { repository, reflog, cache } = evidence;
        let (first_name, written) = (entry.whereabouts.branch.as_str(), seconds(entry.time));
        let has_its_name = repository.references_of(first_name).next().is_some();
        let name = if has_its_name { first_name } else { reflog.latest_name(first_name) };

        // A tip from before the entry may be that of an earlier branch of this name.
        let logs = [first_name, name].into_iter().filter_map(|name| reflog.branches.get(name));
        let mut since: Vec<(i64, &String)> =
            logs.flat_map(|log| &log.left).map(|(time, tip)| (*time, tip)).collect();
        since.retain(|&(time, _)| time >= written);
        let written_at = repository.graph.find(&entry.whereabouts.commit);
        // A commit comes before its parents, so one further down may not hold the entry's work.
        let is_as_new = |tip: Commit| written_at.is_none_or(|written_at| tip <= written_at);
        let was_left =
            since.iter().filter_map(|(_, tip)| repository.graph.find(tip)).any(is_as_new);
        let seen = cache.branches.get(name).and_then(|seen| seen.tip.as_ref());
        since.extend(seen.map(|(tip, time)| (*time, tip)).filter(|&(time, _)| time >= written));
        // Stable, so that the reflog's order holds within one second.
        since.sort_by_key(|&(time, _)| time);
        let ends = since.first().into_iter().chain(since.last());

        Self {
            name: name.to_owned(),
            written,
            written_at,
            earlier_tips: ends.filter_map(|(_, tip)| repository.graph.find(tip)).collect(),
            current_tips: repository.tips_of(name),
            was_here: entry.whereabouts.device == device || seen.is_some() || was_left,
            end: if was_left { End::Logged } else { End::Unknown },
        }
    }

    pub fn exists(&self) -> bool {
        !self.current_tips.is_empty()
    }

    pub fn end(&self) -> End {
        self.end
    }

    /// Whether a commit of the branch that is no older than the entry is merged, by a merge commit
    /// or a fast-forward. The branch may have gone on since.
    pub fn has_a_merged_commit(&self, evidence: &mut Evidence, merged: &Commits) -> bool {
        let Some(seen) = self.seen(evidence.cache).filter(|seen| !seen.commits.is_empty()) else {
            return false;
        };
        let before = self.written_at.map(|commit| evidence.repository.graph.ancestors(commit));
        let is_older = |commit| {
            Some(commit) != self.written_at
                && before.as_ref().is_some_and(|all| all.contains(commit))
        };
        let mut own = seen.commits.iter().filter_map(|name| evidence.repository.graph.find(name));
        own.any(|commit| merged.contains(commit) && !is_older(commit))
    }

    /// A commit that the default branch holds beside its own line came in by a merge.
    pub fn was_merged_from_another_clone(&self, reflog: &Reflog, search: &Search) -> bool {
        let Some(written_at) = self.written_at else { return false };
        !reflog.branches.contains_key(&self.name)
            && search.on_default.contains(written_at)
            && !search.on_default_line.contains(written_at)
    }

    /// Whether it was last seen on a merged commit that is newer than the entry. A rebase may have
    /// put it there, with its work in a form that cannot be recognised.
    pub fn ended_on_newer_merged_work(&self, evidence: &mut Evidence, merged: &Commits) -> bool {
        let (Some(&last), Some(written_at)) = (self.earlier_tips.last(), self.written_at) else {
            return false;
        };
        merged.contains(last) && !evidence.repository.graph.ancestors(written_at).contains(last)
    }

    /// The commits that hold the branch's work as it has been since the entry, the latest last.
    pub fn unmerged_tips(&self, evidence: &Evidence, merged: &Commits) -> Vec<Commit> {
        let mut tips = self.earlier_tips.clone();
        tips.retain(|&tip| !merged.contains(tip));
        if let Some(written_at) = self.written_at {
            // Before its first commit, a branch stands on the work of the branch that it left.
            let name = evidence.repository.graph.name(written_at);
            let is_own = self.seen(evidence.cache).is_some_and(|seen| seen.commits.contains(name));
            if self.was_here && (is_own || tips.is_empty()) {
                tips.insert(0, written_at);
            }
        }
        tips.extend(self.current_tips.iter().rev());
        tips.retain(|&tip| !merged.contains(tip));
        tips
    }

    /// Whether a branch that exists has work to merge, or has yet to get its first commit.
    pub fn is_open(&self, evidence: &Evidence, merged: &Commits) -> bool {
        let created = evidence.reflog.branches.get(&self.name).and_then(|log| log.created);
        // With no commit to go by, a younger branch may only have the same name.
        let is_namesake = self.written_at.is_none() && created.is_some_and(|at| at > self.written);
        let has_open_work = self.current_tips.iter().any(|&tip| !merged.contains(tip));
        let is_unstarted = created.is_some_and(|at| at <= self.written)
            && self.seen(evidence.cache).is_none_or(|seen| seen.commits.is_empty())
            && self.current_tips == self.written_at.as_slice();
        (has_open_work && !is_namesake) || is_unstarted
    }

    fn seen<'a>(&self, cache: &'a Cache) -> Option<&'a SeenBranch> {
        cache.branches.get(&self.name)
    }
}
