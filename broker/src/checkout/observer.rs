//! Looks at worktrees in the background. A call waits briefly for a fresh look, and otherwise
//! answers with the last one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use protocol::{GitDirs, Home};

use super::{
    cache::Cache,
    look::{self, Looker, Subjects},
    repository::{Stamp, modified},
};
use crate::memory::code::Observation;

/// Calls that follow each other faster than git runs share one look.
const FRESH_FOR: Duration = Duration::from_millis(5);
/// More worktrees than a person works in at once. What is known of older ones is dropped.
const MOST_WORKTREES: usize = 32;

pub struct Observer {
    home: Home,
    device: String,
    /// The most recently used last.
    worktrees: Mutex<Vec<Arc<Worktree>>>,
    /// By git directory, since a repository's worktrees share what is known of it.
    caches: Mutex<HashMap<PathBuf, Arc<Mutex<Option<Cache>>>>>,
}

/// Asks for a look at the worktree at `root`.
pub struct Request {
    pub root: PathBuf,
    /// Changes whenever `subjects` would give another answer.
    pub version: u64,
    /// They are asked for on the looking thread.
    pub subjects: Box<dyn Subjects>,
}

/// A look that may still be under way.
pub struct Pending {
    worktree: Arc<Worktree>,
    branch: Option<String>,
    number: u64,
    /// It will be slow, and git has changed nothing since the last. So it can find little but a
    /// file that was moved or deleted by hand.
    pub is_routine: bool,
}

struct Worktree {
    root: PathBuf,
    progress: Mutex<Progress>,
    has_progressed: Condvar,
    /// Held by the one thread that is looking.
    looker: Mutex<Looker>,
}

#[derive(Default)]
struct Progress {
    /// Looks are numbered from 1.
    requested: u64,
    finished: u64,
    next: Option<Request>,
    is_looking: bool,
    latest: Option<Finished>,
}

struct Finished {
    observation: Arc<Observation>,
    branch: Option<String>,
    version: u64,
    started: Instant,
    git_state: GitState,
    is_slow: bool,
}

/// Differs whenever git has changed a reference or the index.
#[derive(PartialEq)]
struct GitState(Stamp, Option<SystemTime>);

impl GitState {
    fn of(dirs: &GitDirs) -> Self {
        Self(Stamp::of(dirs), modified(&dirs.own.join("index")))
    }
}

impl Observer {
    pub fn new(home: &Home, device: &str) -> Arc<Self> {
        let (home, device) = (home.clone(), device.to_owned());
        Arc::new(Self { home, device, worktrees: Mutex::default(), caches: Mutex::default() })
    }

    /// Starts a look, unless the last one is fresh. `None` when `root` is no worktree.
    pub fn request(self: &Arc<Self>, request: Request) -> Option<Pending> {
        let dirs = GitDirs::of(&request.root)?;
        let branch = look::reader_branch(&dirs);
        let worktree = self.worktree(&request.root);
        let mut progress = worktree.progress.lock();
        let is_fresh = progress.latest.as_ref().is_some_and(|latest| {
            latest.version == request.version && latest.started.elapsed() < FRESH_FOR
        });
        let is_routine = progress.latest.as_ref().is_some_and(|latest| {
            latest.is_slow && latest.branch == branch && latest.git_state == GitState::of(&dirs)
        });
        if !is_fresh {
            progress.requested += 1;
            progress.next = Some(request);
            if !progress.is_looking {
                let (observer, worktree) = (self.clone(), worktree.clone());
                let looking = thread::Builder::new().name("observer".into());
                progress.is_looking = looking.spawn(move || observer.work(&worktree)).is_ok();
            }
        }
        let number = progress.requested;
        drop(progress);
        Some(Pending { worktree, branch, number, is_routine })
    }

    /// The last look at `root`, if it was made on `branch`. It starts none.
    pub fn latest(&self, root: &Path, branch: Option<&String>) -> Option<Arc<Observation>> {
        let worktree = self.worktrees.lock().iter().rfind(|known| known.root == root)?.clone();
        worktree.progress.lock().on_branch(branch)
    }

    fn worktree(&self, root: &Path) -> Arc<Worktree> {
        let mut worktrees = self.worktrees.lock();
        let worktree = match worktrees.iter().rposition(|known| known.root == root) {
            Some(position) => worktrees.remove(position),
            None => Arc::new(Worktree {
                root: root.to_owned(),
                progress: Mutex::default(),
                has_progressed: Condvar::new(),
                looker: Mutex::default(),
            }),
        };
        if worktrees.len() >= MOST_WORKTREES {
            worktrees.remove(0);
        }
        worktrees.push(worktree.clone());
        worktree
    }

    fn work(&self, worktree: &Worktree) {
        loop {
            let mut progress = worktree.progress.lock();
            let Some(request) = progress.next.take() else {
                progress.is_looking = false;
                return;
            };
            let number = progress.requested;
            drop(progress);
            let finished = self.look(worktree, request);
            let mut progress = worktree.progress.lock();
            (progress.finished, progress.latest) = (number, finished);
            worktree.has_progressed.notify_all();
        }
    }

    fn look(&self, worktree: &Worktree, request: Request) -> Option<Finished> {
        let (started, dirs) = (Instant::now(), GitDirs::of(&worktree.root)?);
        // Taken first, so that a checkout during the look is not thought to have been seen.
        let (git_state, branch) = (GitState::of(&dirs), look::reader_branch(&dirs));
        let mut looker = worktree.looker.lock();
        let cache = self.caches.lock().entry(dirs.shared.clone()).or_default().clone();
        let mut cache = cache.lock();
        let cache = cache.get_or_insert_with(|| Cache::load(&self.home, &dirs.shared));
        let looked = looker.look(&worktree.root, &self.device, &*request.subjects, cache);
        cache.save();
        // Without git, or in a repository that it refuses, entries read as they were written.
        let observation = Arc::new(looked.ok()?);
        let (version, is_slow) = (request.version, looker.is_slow());
        Some(Finished { observation, branch, version, started, git_state, is_slow })
    }
}

impl Pending {
    /// The look that was asked for if it ends by `deadline`, and otherwise the one before.
    pub fn wait(self, deadline: Instant) -> Option<Arc<Observation>> {
        let mut progress = self.worktree.progress.lock();
        let is_under_way = |progress: &mut Progress| progress.finished < self.number;
        self.worktree.has_progressed.wait_while_until(&mut progress, is_under_way, deadline);
        progress.on_branch(self.branch.as_ref())
    }
}

impl Progress {
    /// What was seen from another branch would be false on this one.
    fn on_branch(&self, branch: Option<&String>) -> Option<Arc<Observation>> {
        let latest = self.latest.as_ref()?;
        (latest.branch.as_ref() == branch).then(|| latest.observation.clone())
    }
}
