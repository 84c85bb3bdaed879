//! Which checkouts a call looks at, and how long it waits for them.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use protocol::{GitDirs, Place, ProjectId, TERMINAL_CLIENT};

use super::{context::RequestContext, partitions::Partition};
use crate::{
    checkout::{Pending, Request, Subjects, spelling::Located},
    memory::{
        Refusal,
        catalog::Row,
        projects::{ProjectKey, Projects},
        subjects::{self, Tie},
    },
};

/// A caller in no project sees the checkouts of the projects that were written to last.
const MOST_CHECKOUTS: usize = 8;

/// How long a call waits for a fresh look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    Usual,
    /// For the briefing that starts a conversation, and for a write that depends on the answer.
    Long,
    /// The caller has asked for nothing else.
    Unlimited,
}

impl Patience {
    fn limit(self) -> Duration {
        match self {
            Self::Usual => Duration::from_millis(60),
            Self::Long => Duration::from_millis(450),
            Self::Unlimited => Duration::from_secs(50),
        }
    }
}

impl RequestContext<'_> {
    /// Lays over the scope what has become of the code, and which decisions conflict.
    pub fn observe(&mut self, patience: Patience) {
        // A command makes one call and leaves, so a stale answer would be its only one.
        let patience = if self.caller.client == TERMINAL_CLIENT {
            patience.max(Patience::Long)
        } else {
            patience
        };
        let deadline = Instant::now() + patience.limit();
        let memory = self.partition.memory();
        self.scope.code.conflicts = self.partition.searcher.conflicts(&memory, &self.scope);
        // The past is shown as it was recorded.
        if memory.as_of().is_some() {
            return;
        }
        let projects = memory.projects();
        let mut checkouts: Vec<(PathBuf, Vec<ProjectKey>)> = Vec::new();
        if let Some(project) = &self.scope.project {
            let own = self.caller.worktree().filter(|place| place.checkout.is_some());
            let root = own.map(|place| place.root.clone().into());
            let root = root.or_else(|| main_checkout(projects, project.id));
            let keys = project.identities().map(|id| Some(projects.root(id)));
            checkouts.extend(root.map(|root| (root, keys.collect())));
        } else {
            let mut latest: Vec<_> = memory.lists().iter().collect();
            latest.sort_by_key(|(_, lists)| {
                Reverse(lists.members().last().map(|&slot| memory[slot].arrival))
            });
            let ids = latest.into_iter().filter_map(|(&project, _)| project).take(MOST_CHECKOUTS);
            checkouts
                .extend(ids.filter_map(|id| Some((main_checkout(projects, id)?, vec![Some(id)]))));
        }
        let version = memory.last_arrival();
        drop(memory);

        let request = |(root, mut keys): (PathBuf, Vec<ProjectKey>)| {
            keys.sort();
            keys.dedup();
            let subjects = Box::new(OfProjects { partition: self.partition.clone(), keys });
            self.service.observer.request(Request { root, version, subjects })
        };
        let looks: Vec<_> = checkouts.into_iter().filter_map(request).collect();
        let wait = |look: Pending| {
            let is_needless = look.is_routine && patience == Patience::Usual;
            look.wait(if is_needless { Instant::now() } else { deadline })
        };
        self.scope.code.observations = looks.into_iter().filter_map(wait).collect();
    }

    /// As [`Self::observe`], with what was last seen in the caller's own worktree. It costs nothing.
    pub fn recall_observation(&mut self) {
        let Some(Place { root, checkout: Some(checkout), .. }) = self.caller.worktree() else {
            return;
        };
        let latest = self.service.observer.latest(Path::new(root), checkout.branch.as_ref());
        self.scope.code.observations = Vec::from_iter(latest);
    }

    /// A file belongs to its own worktree. When all of `files` are in one, a caller that has no
    /// repository, or that stands in another worktree of the same, is taken to be there.
    pub fn follow_files(&mut self, files: &[Option<Located>]) -> Result<(), Refusal> {
        let here = self.caller.worktree();
        let mut holders = files.iter().map(|file| file.as_ref()?.worktree.as_deref());
        let Some(root) = holders.next().flatten() else { return Ok(()) };
        if here.is_some_and(|here| Path::new(&here.root) == root)
            || !holders.all(|holder| holder == Some(root))
        {
            return Ok(());
        }
        let Some(mut place) = Place::of(root) else { return Ok(()) };
        match (here, &mut place.checkout) {
            (Some(here), _) if here.checkout.is_some() && here.path != place.path => return Ok(()),
            // A client with no directory is not working on whatever branch is checked out there.
            (None, Some(checkout)) => checkout.branch = None,
            _ => {}
        }
        self.move_to(place)
    }
}

/// The entries of some projects, as they are when the look asks.
struct OfProjects {
    partition: Arc<Partition>,
    keys: Vec<ProjectKey>,
}

impl Subjects for OfProjects {
    fn names(&self, tie: Tie) -> Vec<String> {
        subjects::names(&self.partition.memory(), &self.keys, tie)
    }

    fn naming(&self, tie: Tie, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Arc<Row>> {
        subjects::rows(&self.partition.memory(), &self.keys, tie, is_wanted)
    }
}

/// The project's newest checkout that is on this machine.
fn main_checkout(projects: &Projects, id: ProjectId) -> Option<PathBuf> {
    projects.get(id)?.locations.iter().rev().find_map(|(_, location)| {
        let (root, stamp) = (Path::new(&location.path), location.stamp.as_ref()?);
        protocol::is_same_stamp(&GitDirs::of(root)?.stamp()?, stamp).then(|| root.to_owned())
    })
}
