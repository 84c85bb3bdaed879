//! What a checkout knows of the files that were read from it.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::Result;
use foldhash::HashSet;
use protocol::{EntryId, Place, Time};

use super::{Extent, Facts, Read, digest, history};
use crate::checkout::git::{self, Git};

/// Settings that would make two machines read one history differently.
const SETTINGS: [(&str, &str); 4] = [
    ("core.useReplaceRefs", "false"),
    ("log.follow", "false"),
    ("log.showRoot", "true"),
    ("diff.renameLimit", "1000"),
];

pub struct Repository {
    git: Git,
    tracked: HashSet<String>,
    /// Its remote and its first commit.
    marks: Vec<String>,
    /// False before the first commit, and in a shallow clone, where one commit seems to add all.
    has_whole_history: bool,
}

impl Repository {
    pub fn open(root: &Path) -> Result<Self> {
        let overrides = SETTINGS.map(|(key, value)| (key.to_owned(), value)).into();
        let git = Git { overrides, ..Git::at(root) };
        let tracked = git::items(&git.text(&["ls-files", "-z"])?).map(str::to_owned).collect();
        let is_shallow = git.text(&["rev-parse", "--is-shallow-repository"])?.trim() != "false";
        let first_commit = if is_shallow {
            None
        } else {
            git.text(&["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"]).ok()
        };
        let remote = Place::of(root).and_then(|place| place.checkout?.remote);
        let has_whole_history = first_commit.is_some();
        let marks = remote.into_iter().chain(first_commit.map(|commit| commit.trim().to_owned()));
        Ok(Self { git, tracked, marks: marks.collect(), has_whole_history })
    }

    /// Fills in the facts of the files that have these `names` here.
    pub fn describe(
        &self,
        names: &BTreeMap<&Path, String>,
        facts: &mut BTreeMap<&Path, Facts>,
    ) -> Result<()> {
        for (path, facts) in facts.iter_mut() {
            if let Some(name) = names.get(*path) {
                facts.source.repository.clone_from(&self.marks);
                facts.is_tracked = self.tracked.contains(name);
            }
        }
        let tracked = names.values().map(String::as_str).filter(|name| self.has_history(name));
        let last_changes = history::last_changes(&self.git, &tracked.collect::<Vec<_>>())?;
        let unchanged = self.unchanged(last_changes.keys().map(String::as_str).collect())?;
        for (path, facts) in facts.iter_mut() {
            if let Some(name) = names.get(*path).filter(|name| unchanged.contains(name.as_str())) {
                facts.changed = last_changes[name];
                facts.source.committed = Some(facts.changed);
            }
        }
        Ok(())
    }

    /// Gives the records of each named file the day on which they were added. Each comes with its
    /// position in `dates`.
    pub fn date(
        &self,
        mut undated: BTreeMap<&str, Vec<(usize, &Read)>>,
        dates: &mut [Option<Time>],
    ) -> Result<()> {
        undated.retain(|name, _| self.has_history(name));
        let (whole, parts): (BTreeMap<_, _>, BTreeMap<_, _>) =
            undated.into_iter().partition(|(_, reads)| {
                reads.iter().all(|(_, read)| matches!(read.extent, Extent::File(_)))
            });
        let days = history::days_added(&self.git, "HEAD", &Vec::from_iter(whole.keys().copied()))?;
        for (name, reads) in whole {
            reads.iter().for_each(|&(at, _)| dates[at] = days.get(name).copied());
        }
        for (name, reads) in parts {
            let additions = history::Additions::to(&self.git, name)?;
            reads.iter().for_each(|&(at, read)| dates[at] = additions.day_of(&read.entry.text));
        }
        Ok(())
    }

    /// Names go to git one a line.
    fn has_history(&self, name: &str) -> bool {
        self.has_whole_history && self.tracked.contains(name) && !name.contains(char::is_control)
    }

    /// Those that read as they were committed. `git diff` would run the repository's filters.
    fn unchanged<'a>(&self, names: Vec<&'a str>) -> Result<HashSet<&'a str>> {
        let separator = EntryId::random().to_string();
        let asked = names.iter().map(|name| format!("HEAD:{name}"));
        let texts = self.git.text_for(&["cat-file", &format!("--batch={separator}")], asked)?;
        let is_same = |(name, committed): &(&str, &str)| {
            let bytes = fs::read(self.git.root.join(name)).unwrap_or_default();
            digest(&String::from_utf8_lossy(&bytes)) == digest(committed)
        };
        let pairs = names.into_iter().zip(texts.split(&separator).skip(1));
        Ok(pairs.filter(is_same).map(|(name, _)| name).collect())
    }
}
