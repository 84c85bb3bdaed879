//! The commit graph, held in memory so that a question of ancestry costs no process.

use std::sync::Arc;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use protocol::Time;

use super::git::Git;

/// Older commits are left out, and the graph is then not whole.
const MOST_COMMITS: usize = 200_000;
const MOST_CACHED_ANCESTRIES: usize = 2048;

/// A position in the graph. A commit comes before its parents.
pub type Commit = usize;
pub type Commits = FixedBitSet;

#[derive(Default)]
pub struct Graph {
    names: Vec<String>,
    positions: HashMap<String, Commit>,
    parents: Vec<Vec<Commit>>,
    /// When each was committed, in seconds since 1970.
    times: Vec<i64>,
    ancestries: HashMap<Commit, Arc<Commits>>,
}

impl Graph {
    /// All that `tips` reach. A tip that the repository lacks is passed over.
    pub fn load(git: &Git, tips: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let most = format!("--max-count={MOST_COMMITS}");
        let arguments = [
            "rev-list",
            "--parents",
            "--timestamp",
            "--date-order",
            "--ignore-missing",
            &most,
            "--stdin",
        ];
        let listed = git.text_for(&arguments, tips)?;
        let mut graph = Self::default();
        for mut words in listed.lines().map(|line| line.split(' ')) {
            graph.times.push(words.next().and_then(|time| time.parse().ok()).unwrap_or_default());
            let name = words.next().unwrap_or_default().to_owned();
            graph.positions.insert(name.clone(), graph.names.len());
            graph.names.push(name);
        }
        let parents =
            |line: &str| line.split(' ').skip(2).filter_map(|name| graph.find(name)).collect();
        graph.parents = listed.lines().map(parents).collect();
        Ok(graph)
    }

    pub fn is_cut_off(&self) -> bool {
        self.names.len() >= MOST_COMMITS
    }

    pub fn find(&self, name: &str) -> Option<Commit> {
        self.positions.get(name).copied()
    }

    pub fn name(&self, commit: Commit) -> &str {
        &self.names[commit]
    }

    pub fn time(&self, commit: Commit) -> i64 {
        self.times[commit]
    }

    pub fn first_parents(&self, tip: Commit) -> impl Iterator<Item = Commit> {
        std::iter::successors(Some(tip), |&commit| self.parents[commit].first().copied())
    }

    /// A commit is among its own ancestors.
    pub fn ancestors(&mut self, commit: Commit) -> Arc<Commits> {
        if let Some(known) = self.ancestries.get(&commit) {
            return known.clone();
        }
        if self.ancestries.len() >= MOST_CACHED_ANCESTRIES {
            self.ancestries.clear();
        }
        let ancestors = Arc::new(self.reached_from([commit]));
        self.ancestries.insert(commit, ancestors.clone());
        ancestors
    }

    pub fn reached_from(&self, tips: impl IntoIterator<Item = Commit>) -> Commits {
        let mut reached = Commits::with_capacity(self.names.len());
        reached.extend(tips);
        for commit in 0..self.names.len() {
            if reached.contains(commit) {
                reached.extend(self.parents[commit].iter().copied());
            }
        }
        reached
    }
}

/// A time as git counts it.
pub fn seconds(time: Time) -> i64 {
    time.millis().div_euclid(1000)
}
