//! Follows a missing path through the renames and deletions in the checkout's history.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use foldhash::HashMap;
use protocol::is_object_name;

use super::{
    cache::{Cache, Departure},
    git,
    graph::{Commit, Commits, seconds},
    repository::Repository,
    uncommitted::Uncommitted,
};
use crate::memory::{code::Removal, paths, subjects::Anchor};

/// Only the newest commits are read. What happened before them is unknown.
const MOST_COMMITS_READ: usize = 20_000;
/// Of the commits before an anchor that the head's history no longer has.
const MOST_REWRITTEN_READ: usize = 200;
/// A directory goes where most of these many files of it went.
const MOST_FILES_SAMPLED: usize = 200;
/// A file is not followed through more renames than this.
const MOST_RENAMES: usize = 64;
/// With git's usual limit, a commit that moves thousands of files would look like their deletion.
const RENAME_LIMIT: &str = "-l20000";

#[derive(Clone)]
pub enum Fate {
    /// It is there, was never there, or we cannot tell.
    Unchanged,
    Moved(String),
    Gone(Removal),
}

/// The departures of one graph's commits, by the path that left.
pub struct Departures {
    /// What the head holds, and the branches that were squashed into it.
    history: Commits,
    indexed: Commits,
    by_path: BTreeMap<String, Vec<(Commit, Option<String>)>>,
    /// The commits that came after each anchor.
    later: HashMap<Anchor, Commits>,
}

pub struct Follower<'a> {
    pub repository: &'a mut Repository,
    pub departures: &'a mut Departures,
    pub uncommitted: &'a mut Uncommitted,
    pub cache: &'a mut Cache,
}

impl Departures {
    pub fn new(repository: &mut Repository, cache: &Cache) -> Self {
        let graph = &repository.graph;
        let on_head = graph.reached_from(repository.head());
        // A file may have been added and renamed within a branch, of which a squash shows nothing.
        let squashed = cache.landed.iter().filter_map(|tip| graph.find(tip));
        let mut history = graph.reached_from(squashed);
        if let Some(default_branch) = &repository.default_branch {
            let on_default = graph.reached_from(repository.tips_of(default_branch));
            // A head that is behind the default branch may not have those squashes yet.
            if !on_default.is_subset(&on_head) {
                history.clear();
            }
        }
        history.union_with(&on_head);
        let indexed = Commits::with_capacity(history.len());
        Self { history, indexed, by_path: BTreeMap::new(), later: HashMap::default() }
    }
}

impl Follower<'_> {
    /// What has become of a stored file, directory or glob since `anchor`.
    pub fn fate(&mut self, stored: &str, anchor: &Anchor) -> Result<Fate> {
        let (path, pattern) = paths::split_glob(stored);
        self.read_commits_after(anchor)?;
        let fate = match self.follow(path, anchor, Commit::MAX, MOST_RENAMES)? {
            Fate::Unchanged => self.follow_directory(path, anchor)?,
            fate => fate,
        };
        Ok(match fate {
            Fate::Moved(to) => Fate::Moved(format!("{to}{pattern}")),
            fate => fate,
        })
    }

    /// Follows a file that is not on disk, through the commits that are newer than `after`.
    fn follow(&mut self, path: &str, anchor: &Anchor, after: Commit, hops: usize) -> Result<Fate> {
        if self.repository.files_at_head()?.contains(path) {
            return self.uncommitted.fate(self.repository, path);
        }
        let later = &self.departures.later[anchor];
        let mut departures = self.departures.by_path.get(path).cloned().unwrap_or_default();
        departures.retain(|&(commit, _)| commit < after && later.contains(commit));
        departures.sort();
        let mut fate = Fate::Unchanged;
        // The oldest is that of the file that the entry meant. Later ones count if it came back.
        for (commit, to) in departures.into_iter().rev() {
            let outcome = match to {
                None => {
                    let graph = &self.repository.graph;
                    let (commit, seconds) = (graph.name(commit).to_owned(), graph.time(commit));
                    Fate::Gone(Removal::Committed { commit, seconds })
                }
                Some(to) if exists(self.repository, &to) => Fate::Moved(to),
                Some(_) if hops == 0 => Fate::Unchanged,
                Some(to) => match self.follow(&to, anchor, commit, hops - 1)? {
                    // A sparse checkout has it, though not on disk.
                    Fate::Unchanged if self.repository.files_at_head()?.contains(&to) => {
                        Fate::Moved(to)
                    }
                    outcome => outcome,
                },
            };
            match outcome {
                Fate::Moved(_) => return Ok(outcome),
                Fate::Gone(_) => fate = outcome,
                Fate::Unchanged => {}
            }
        }
        Ok(fate)
    }

    /// A directory has moved where most of its remaining files have, and is gone when all are.
    fn follow_directory(&mut self, directory: &str, anchor: &Anchor) -> Result<Fate> {
        let inside = inside(directory);
        let later = &self.departures.later[anchor];
        let departed = self.departures.by_path.range(inside.clone());
        let departed =
            departed.filter(|(_, all)| all.iter().any(|&(commit, _)| later.contains(commit)));
        let at_head = self.repository.files_at_head()?.range(inside);
        let files = at_head.chain(departed.map(|(path, _)| path));
        let files: Vec<String> = files.take(MOST_FILES_SAMPLED).cloned().collect();

        let (mut destinations, mut remaining, mut removal) = (BTreeMap::new(), 0, None);
        for file in &files {
            match self.follow(file, anchor, Commit::MAX, MOST_RENAMES)? {
                Fate::Gone(latest) => removal = removal.max(Some(latest)),
                Fate::Unchanged => remaining += 1,
                Fate::Moved(to) => {
                    remaining += 1;
                    if let Some(destination) = to.strip_suffix(&file[directory.len()..]) {
                        *destinations.entry(destination.to_owned()).or_insert(0) += 1;
                    }
                }
            }
        }
        Ok(match (destinations.into_iter().max_by_key(|&(_, count)| count), removal) {
            (Some((destination, count)), _) if 2 * count > remaining => Fate::Moved(destination),
            (None, Some(removal)) if remaining == 0 && files.len() < MOST_FILES_SAMPLED => {
                Fate::Gone(removal)
            }
            _ => Fate::Unchanged,
        })
    }

    /// What left before an entry was written is not its file, so only later commits count.
    fn read_commits_after(&mut self, anchor: &Anchor) -> Result<()> {
        if self.departures.later.contains_key(anchor) {
            return Ok(());
        }
        let (graph, mut later) = (&mut self.repository.graph, self.departures.history.clone());
        let mut rewritten = Vec::new();
        match graph.find(&anchor.commit) {
            Some(commit) => {
                let earlier = graph.ancestors(commit);
                rewritten.extend(earlier.difference(&later).take(MOST_REWRITTEN_READ));
                later.difference_with(&earlier);
            }
            None => {
                let history = self.departures.history.ones();
                let earlier = history.filter(|&commit| graph.time(commit) < seconds(anchor.time));
                earlier.for_each(|commit| later.remove(commit));
            }
        }
        let newest = later.ones().take(MOST_COMMITS_READ);
        let new: Vec<Commit> =
            newest.filter(|&commit| !self.departures.indexed.contains(commit)).collect();
        self.fill_cache(&new)?;
        for commit in new {
            self.departures.indexed.insert(commit);
            for Departure { from, to } in &self.cache.departures[self.repository.graph.name(commit)]
            {
                self.departures.by_path.entry(from.clone()).or_default().push((commit, to.clone()));
            }
        }
        self.leave_out_copies(&rewritten, &mut later)?;
        self.departures.later.insert(anchor.clone(), later);
        Ok(())
    }

    /// A rebase makes new commits of earlier ones. What left in those still left earlier.
    fn leave_out_copies(&mut self, originals: &[Commit], later: &mut Commits) -> Result<()> {
        self.fill_cache(originals)?;
        let departures_in = |commit| self.cache.departures.get(self.repository.graph.name(commit));
        for departures in originals.iter().filter_map(|&original| departures_in(original)) {
            let same_path =
                departures.first().and_then(|one| self.departures.by_path.get(&one.from));
            for &(commit, _) in same_path.into_iter().flatten() {
                if departures_in(commit) == Some(departures) {
                    later.remove(commit);
                }
            }
        }
        Ok(())
    }

    fn fill_cache(&mut self, commits: &[Commit]) -> Result<()> {
        let names = commits.iter().map(|&commit| self.repository.graph.name(commit));
        let unread: Vec<_> =
            names.filter(|&name| !self.cache.departures.contains_key(name)).collect();
        if unread.is_empty() {
            return Ok(());
        }
        let arguments = [
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "-M",
            RENAME_LIMIT,
            "--name-status",
            "--diff-filter=DR",
        ];
        let listed = self.repository.git.text_for(&arguments, &unread)?;
        self.cache.departures.extend(unread.iter().map(|&name| (name.to_owned(), Vec::new())));
        let (mut items, mut commit) = (git::items(&listed), "");
        while let Some(item) = items.next() {
            if is_object_name(item) {
                commit = item;
                continue;
            }
            let from = items.next().unwrap_or_default().to_owned();
            let to = if item.starts_with('R') { items.next().map(str::to_owned) } else { None };
            self.cache
                .departures
                .entry(commit.to_owned())
                .or_default()
                .push(Departure { from, to });
        }
        self.cache.has_changed = true;
        Ok(())
    }
}

/// The paths in `directory`, among sorted ones: `0` is the character after `/`.
pub fn inside(directory: &str) -> Range<String> {
    format!("{directory}/")..format!("{directory}0")
}

fn exists(repository: &Repository, path: &str) -> bool {
    repository.git.root.join(path).symlink_metadata().is_ok()
}
