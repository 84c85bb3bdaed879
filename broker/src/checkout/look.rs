//! One look at a worktree. While no reference changes and no file goes missing, it runs no git.

use std::{fs, path::Path};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use protocol::GitDirs;

use super::{
    branches::{Branches, Reader},
    cache::Cache,
    departures::{Departures, Fate, Follower},
    git::Git,
    reflog::Reflog,
    repository::{Repository, Stamp, USUAL_DEFAULTS},
    uncommitted::Uncommitted,
};
use crate::memory::{
    code::{Files, Observation, Subject},
    paths,
};

/// While one of these exists the worktree is between two states, and a missing file means nothing.
const IN_PROGRESS: [&str; 4] = ["rebase-merge", "rebase-apply", "BISECT_LOG", "index.lock"];

/// What earlier looks at one worktree have learned.
#[derive(Default)]
pub struct Looker(Option<Session>);

/// It lasts for as long as the references stay as they are.
struct Session {
    stamp: Stamp,
    repository: Repository,
    reflog: Option<Reflog>,
    branches: Option<Branches>,
    /// The branches that the cache has been told of.
    remembered: HashSet<String>,
    departures: Option<Departures>,
    uncommitted: Uncommitted,
}

impl Looker {
    pub fn look(
        &mut self,
        root: &Path,
        device: &str,
        subjects: &[Subject],
        cache: &mut Cache,
    ) -> Result<Observation> {
        let Some(dirs) = GitDirs::of(root) else { return Ok(Observation::default()) };
        let reader = Reader { branch: reader_branch(&dirs), device: device.to_owned() };
        // The usual case needs no git: everything was written on the default branch, where we are.
        let is_at_home = |branch: &String| {
            USUAL_DEFAULTS.contains(&branch.as_str()) && Some(branch) == reader.branch.as_ref()
        };
        let on_branches: Vec<&Subject> = subjects
            .iter()
            .filter(|subject| !subject.entry.author.branch.is_empty())
            .filter(|subject| !is_at_home(&subject.entry.author.branch))
            .collect();
        let mut on_disk = HashMap::default();
        let mut is_missing = |path| *on_disk.entry(path).or_insert_with(|| is_missing(root, path));
        let with_missing: Vec<&Subject> = subjects
            .iter()
            .filter(|subject| {
                subject.entry.files.iter().filter(|path| is_missing(path.as_str())).count() > 0
            })
            .collect();
        let mut observation = Observation::default();
        if on_branches.is_empty() && with_missing.is_empty() {
            return Ok(observation);
        }

        let is_in_progress = IN_PROGRESS.iter().any(|name| dirs.own.join(name).exists());
        let session = self.session(root, dirs)?;
        session.prepare(&on_branches, &with_missing, cache)?;
        let Session { repository, branches, departures, uncommitted, .. } = session;
        let landed = cache.landed.len();
        if let Some(branches) = branches {
            for Subject { entry, .. } in on_branches {
                // A git command that fails leaves one entry's state unknown, and no other's.
                if let Ok(Some(state)) = branches.state(repository, cache, entry, &reader) {
                    observation.branches.insert(entry.id, state);
                }
            }
        }
        if cache.landed.len() > landed {
            *departures = None;
        }

        uncommitted.expire(repository);
        let departures = departures.get_or_insert_with(|| Departures::new(repository, cache));
        let mut follower = Follower { repository, departures, uncommitted, cache };
        for subject in with_missing {
            let mut files = Files::of(&subject.entry);
            for path in subject.entry.files.iter().filter(|path| on_disk[path.as_str()]) {
                match follower.fate(path, &subject.anchor)? {
                    Fate::Moved(to) => files.note_moved(path, to),
                    Fate::Gone(removal) if !is_in_progress => files.note_gone(path, removal),
                    Fate::Gone(_) | Fate::Unchanged => {}
                }
            }
            if files.has_changed() {
                observation.files.insert(subject.entry.id, files);
            }
        }
        Ok(observation)
    }

    fn session(&mut self, root: &Path, dirs: GitDirs) -> Result<&mut Session> {
        let stamp = Stamp::of(&dirs);
        let session = match self.0.take().filter(|session| session.stamp == stamp) {
            Some(session) => session,
            None => Session {
                stamp,
                repository: Repository::open(Git::at(root), dirs)?,
                reflog: None,
                branches: None,
                remembered: HashSet::default(),
                departures: None,
                uncommitted: Uncommitted::default(),
            },
        };
        Ok(self.0.insert(session))
    }
}

impl Session {
    /// Loads the commits that the subjects need, and drops what was derived from fewer.
    fn prepare(
        &mut self,
        on_branches: &[&Subject],
        with_missing: &[&Subject],
        cache: &mut Cache,
    ) -> Result<()> {
        let repository = &mut self.repository;
        let names = on_branches.iter().map(|subject| subject.entry.author.branch.as_str());
        let names = names.filter(|&name| Some(name) != repository.default_branch.as_deref());
        let new: Vec<&str> = names
            .filter(|&name| !self.remembered.contains(name))
            .collect::<HashSet<_>>()
            .into_iter()
            .collect();
        let mut tips = Vec::new();
        if !new.is_empty() {
            let known = self.branches.take().map(Branches::into_reflog).or(self.reflog.take());
            let reflog = known.map_or_else(|| Reflog::load(&repository.git), Ok)?;
            tips = Branches::remember(repository, &reflog, cache, &new);
            self.remembered.extend(new.into_iter().map(str::to_owned));
            self.reflog = Some(reflog);
        }
        if self.remembered.is_empty() && with_missing.is_empty() {
            return Ok(());
        }
        let written_at = on_branches.iter().map(|subject| &subject.entry.author.commit);
        let anchors = with_missing.iter().map(|subject| &subject.anchor.commit);
        if repository.load_graph(written_at.chain(anchors).chain(&tips).chain(&cache.landed))? {
            self.departures = None;
            self.reflog = self.branches.take().map(Branches::into_reflog).or(self.reflog.take());
        }
        if let Some(reflog) = self.reflog.take() {
            self.branches = Branches::new(repository, reflog);
        }
        Ok(())
    }
}

/// In a rebase the head is detached, and the reader is still on the branch that is being rebased.
pub fn reader_branch(dirs: &GitDirs) -> Option<String> {
    let rebased = |folder: &str| {
        let reference = fs::read_to_string(dirs.own.join(folder).join("head-name")).ok()?;
        reference.trim().strip_prefix("refs/heads/").map(str::to_owned)
    };
    dirs.branch().or_else(|| rebased("rebase-merge")).or_else(|| rebased("rebase-apply"))
}

/// A stored path that leads out of the worktree is never looked up.
fn is_missing(root: &Path, stored: &str) -> bool {
    let (path, _) = paths::split_glob(stored);
    paths::is_inside(path) && root.join(path).symlink_metadata().is_err()
}
