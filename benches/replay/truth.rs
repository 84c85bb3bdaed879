//! What git's own rename detection says has become of files between two commits.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use crate::support::Sandbox;

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Kept,
    Moved(String),
    Gone,
}

pub struct Git<'a> {
    pub sandbox: &'a Sandbox,
    pub root: &'a Path,
}

/// From each path that left to its new name, if it has one.
type Departures = BTreeMap<String, Option<String>>;

impl Git<'_> {
    pub fn run(&self, arguments: &[&str]) -> String {
        self.sandbox.git(self.root, arguments)
    }

    /// Plain files, without links and submodules.
    pub fn files(&self, commit: &str) -> BTreeSet<String> {
        let listed = self.run(&["ls-tree", "-r", "-z", commit]);
        let plain = listed.split('\0').filter(|item| item.starts_with("100"));
        plain.filter_map(|item| Some(item.split_once('\t')?.1.to_owned())).collect()
    }

    /// The fate of each file of the first commit, through one diff to each next commit. A file
    /// whose name is in use at the end counts as kept.
    pub fn fates(&self, commits: &[&str]) -> BTreeMap<String, Fate> {
        let steps: Vec<_> =
            commits.windows(2).map(|pair| self.departures(pair[0], pair[1])).collect();
        let at_end = self.files(commits[commits.len() - 1]);
        let fate = |path: &String| {
            if at_end.contains(path) {
                return Fate::Kept;
            }
            let mut name = path;
            // A deletion does not end the search, since the file may come back under that name.
            for step in &steps {
                if let Some(Some(next)) = step.get(name) {
                    name = next;
                }
            }
            if at_end.contains(name) { Fate::Moved(name.clone()) } else { Fate::Gone }
        };
        self.files(commits[0]).into_iter().map(|path| (path.clone(), fate(&path))).collect()
    }

    fn departures(&self, old: &str, new: &str) -> Departures {
        let options = ["diff-tree", "-r", "-z", "-M", "-l0", "--name-status", "--diff-filter=DR"];
        let listed = self.run(&[&options[..], &[old, new]].concat());
        let (mut items, mut departures) = (listed.split('\0'), Departures::new());
        while let (Some(status), Some(from)) = (items.next(), items.next()) {
            let to = if status.starts_with('R') { items.next() } else { None };
            departures.insert(from.to_owned(), to.map(str::to_owned));
        }
        departures
    }
}
