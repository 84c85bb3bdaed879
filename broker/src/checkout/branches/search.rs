//! Looks for a branch's work in the commits of other branches.

use anyhow::Result;
use foldhash::HashMap;

use super::{Evidence, trail::End, work::Work};
use crate::checkout::{
    graph::{Commit, Commits, Graph},
    repository::Repository,
};

/// A squash holds all of the work, less what review changed. Unrelated commits hold next to none.
const MERGED_SHARE: f32 = 0.5;
/// Between the two shares we cannot tell.
const CHANCE_SHARE: f32 = 0.1;
/// Work is not looked for in more commits than this, and its fate is then unknown.
const MOST_COMMITS_SEARCHED: usize = 5000;

pub struct Search {
    /// What the default branch holds, locally or on a remote.
    pub on_default: Commits,
    /// The default branch's own line, which follows first parents.
    pub on_default_line: Commits,
    /// What the default branch or the reader's head holds.
    pub merged: Commits,
    /// That, and what any other branch holds.
    pub on_any_branch: Commits,
    may_have_landed: HashMap<Commit, bool>,
    is_lost: HashMap<(Commit, End), bool>,
}

impl Search {
    pub fn new(repository: &Repository, default_branch: &str) -> Self {
        let (graph, defaults) = (&repository.graph, repository.tips_of(default_branch));
        let mut on_default_line = Commits::new();
        on_default_line.extend(defaults.iter().flat_map(|&tip| graph.first_parents(tip)));
        Self {
            on_default_line,
            on_default: graph.reached_from(defaults.iter().copied()),
            merged: graph.reached_from(defaults.into_iter().chain(repository.head())),
            on_any_branch: graph.reached_from(repository.tips().filter_map(|tip| graph.find(tip))),
            may_have_landed: HashMap::default(),
            is_lost: HashMap::default(),
        }
    }

    /// Whether the work up to `tip` is merged under other commits, or we cannot tell.
    pub fn may_have_landed(&mut self, evidence: &mut Evidence, tip: Commit) -> Result<bool> {
        if let Some(&known) = self.may_have_landed.get(&tip) {
            return Ok(known);
        }
        // This stays if git fails, so that it is not run again for each entry.
        self.may_have_landed.insert(tip, true);
        let Evidence { repository, cache, .. } = evidence;
        let (name, before) =
            (repository.graph.name(tip).to_owned(), repository.graph.ancestors(tip));
        if cache.landed.contains(&name) {
            return Ok(true);
        }
        let Some(work) = self.work(repository, tip)? else { return Ok(true) };
        let is_in = |commits: &Commits| -> Result<Option<bool>> {
            let Some(later) = names_beyond(&repository.graph, commits, &before) else {
                return Ok(None);
            };
            Ok(Some(work.overlap_in_its_files(&repository.git, &later)?.share >= MERGED_SHARE))
        };
        let mut has_landed = is_in(&self.on_default)?;
        if has_landed == Some(true) {
            cache.has_changed |= cache.landed.insert(name);
        } else if self.merged != self.on_default {
            has_landed = is_in(&self.merged)?;
        }
        let answer = has_landed.unwrap_or(true);
        self.may_have_landed.insert(tip, answer);
        Ok(answer)
    }

    /// Whether no branch holds any of the work up to `tip`, or anything like it.
    pub fn is_lost(&mut self, evidence: &mut Evidence, tip: Commit, end: End) -> Result<bool> {
        if let Some(&known) = self.is_lost.get(&(tip, end)) {
            return Ok(known);
        }
        self.is_lost.insert((tip, end), false);
        let Evidence { repository, cache, .. } = evidence;
        let Some(work) = self.work(repository, tip)? else { return Ok(false) };
        let (graph, git) = (&repository.graph, &repository.git);
        // The work may yet arrive, so the commits that came since the last search are searched too.
        let searched = cache.searched.get(graph.name(tip)).into_iter().flatten();
        let searched =
            graph.reached_from(searched.filter_map(|name| graph.find(name)).chain([tip]));
        let Some(later) = names_beyond(graph, &self.on_any_branch, &searched) else {
            return Ok(false);
        };
        let overlap = work.overlap_anywhere(git, &later)?;
        // What the branch became is not known, so any change to its files may be its own.
        let may_have_grown = end == End::Unknown && overlap.touches_its_files;
        if overlap.share >= CHANCE_SHARE
            || overlap.has_lookalike
            || may_have_grown
            || work.is_named_by(git, &later)?
        {
            return Ok(false);
        }
        if !later.is_empty() {
            cache.searched.insert(graph.name(tip).to_owned(), repository.tips().cloned().collect());
            cache.has_changed = true;
        }
        self.is_lost.insert((tip, end), true);
        Ok(true)
    }

    /// `None` when the branch changed nothing, or shares no history with the default branch.
    fn work(&self, repository: &mut Repository, tip: Commit) -> Result<Option<Work>> {
        let ancestors = repository.graph.ancestors(tip);
        let Some(base) = ancestors.intersection(&self.on_default).next() else { return Ok(None) };
        let graph = &repository.graph;
        let work = Work::between(&repository.git, graph.name(base), graph.name(tip))?;
        Ok((!work.is_empty()).then_some(work))
    }
}

/// The names of the `commits` that are not `known`. `None` when they are too many to search.
fn names_beyond<'a>(graph: &'a Graph, commits: &Commits, known: &Commits) -> Option<Vec<&'a str>> {
    let names: Vec<_> = commits.difference(known).map(|commit| graph.name(commit)).collect();
    (names.len() <= MOST_COMMITS_SEARCHED).then_some(names)
}
