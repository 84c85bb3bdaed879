//! This machine as a member of one team: its folder, its thread and its report.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use protocol::{
    EntryId, Home, ProjectId, Time,
    wire::{SyncReport, TeamReport},
};
use serde::{Deserialize, Serialize};

use super::{
    Teams,
    progress::Progress,
    round::{Branch, Round},
    sent::Sent,
};
use crate::{
    files,
    memory::projects::Sharing,
    settings::Settings,
    store::Store,
    sync::{
        environment::{Environment, Target},
        git::{self, Failure, Git},
        plan::{Direction, RoundPlan},
        remote::Remote,
        worker::Worker,
    },
};

const MEMBERSHIP: &str = "team.json";
const PROGRESS: &str = "progress.json";
const CACHE: &str = "cache.git";

#[derive(Serialize, Deserialize)]
pub struct Membership {
    /// As the user gave it, credentials and all.
    pub remote: String,
    pub branch: String,
    pub sharing: Sharing,
    pub person: String,
}

pub struct Team {
    pub worker: Worker,
    membership: Membership,
    remote: Remote,
    folder: PathBuf,
    home: Home,
    store: Arc<Store>,
    environment: Arc<Environment>,
    /// Held by whoever uses the cache. Absent until a round has had to read the branch.
    branch: Mutex<Option<Branch>>,
    progress: Mutex<Progress>,
    stopping: Arc<AtomicBool>,
}

impl Team {
    pub(super) fn create(
        teams: &Teams,
        membership: Membership,
        progress: Progress,
        sent: &Sent,
    ) -> Result<Arc<Self>> {
        let folder = teams.folder().join(EntryId::random().short());
        let create = || {
            fs::create_dir_all(&folder)?;
            files::replace(&folder.join(PROGRESS), &serde_json::to_vec(&progress)?)?;
            sent.save(&folder)?;
            files::replace(&folder.join(MEMBERSHIP), &serde_json::to_vec(&membership)?)?;
            anyhow::Ok(Self::open(teams, &folder)?)
        };
        create().with_context(|| format!("cannot write in {}", folder.display()))
    }

    pub(super) fn open(teams: &Teams, folder: &Path) -> io::Result<Arc<Self>> {
        let membership: Membership = serde_json::from_slice(&fs::read(folder.join(MEMBERSHIP))?)?;
        let saved = fs::read(folder.join(PROGRESS)).ok();
        let progress = saved.and_then(|json| serde_json::from_slice(&json).ok());
        let team = Arc::new(Self {
            worker: Worker::default(),
            remote: Remote::parse(&membership.remote).map_err(io::Error::other)?,
            membership,
            folder: folder.to_owned(),
            home: teams.home.clone(),
            store: teams.store.clone(),
            environment: teams.environment.clone(),
            branch: Mutex::default(),
            progress: Mutex::new(progress.unwrap_or_default()),
            stopping: Arc::default(),
        });
        let background = team.clone();
        thread::Builder::new().name("team".into()).spawn(move || background.work())?;
        Ok(team)
    }

    pub fn project(&self) -> ProjectId {
        self.membership.sharing.project
    }

    pub fn remote(&self) -> &Remote {
        &self.remote
    }

    pub fn branch(&self) -> &str {
        &self.membership.branch
    }

    pub fn is_at(&self, remote: &Remote, branch: &str) -> bool {
        self.remote.key() == remote.key() && self.branch() == branch
    }

    pub fn git(&self) -> Result<Git> {
        let (remote, branch) = (self.remote.clone(), self.branch().to_owned());
        let target = Target { remote, branch, repository: self.folder.join(CACHE) };
        Ok(self.environment.git(target, Settings::load(&self.home)?, &self.stopping))
    }

    fn work(&self) {
        self.worker.run(&self.stopping, |plan| {
            let is_automatic = self.git().is_ok_and(|git| git.settings.auto);
            if is_automatic {
                self.sync(plan);
            }
            is_automatic
        });
    }

    /// Runs one round. Its outcome is in the report.
    pub fn sync(&self, mut plan: RoundPlan) {
        if self.is_finished() {
            return self.leave();
        }
        if self.has_ended() && plan.pushes() {
            plan.direction = Direction::WithdrawOnly;
        }
        let mut branch = self.branch.lock();
        let mut progress = self.progress();
        let mut can_try_another = false;
        let outcome = self.git().and_then(|git| {
            let outcome = self.exchange(&git, &mut branch, &mut progress, plan);
            can_try_another = self.environment.note_round(&git, outcome.is_ok());
            outcome
        });
        if self.has_left() {
            return;
        }
        match &outcome {
            Ok(()) => (progress.last_success, progress.last_error) = (Some(Time::now()), None),
            Err(error) => {
                tracing::warn!("team sync failed: {}", git::unquoted(&format!("{error:#}")));
                progress.last_error = Some(format!("{error:#}"));
                *branch = None;
            }
        }
        if let Err(error) = self.save(&progress) {
            self.progress.lock().last_error = Some(format!("{error:#}"));
        }
        let must_push = plan.pushes() && self.has_backlog();
        self.worker.note_outcome(outcome.is_ok(), must_push, can_try_another);
    }

    fn exchange(
        &self,
        git: &Git,
        branch: &mut Option<Branch>,
        progress: &mut Progress,
        plan: RoundPlan,
    ) -> Result<()> {
        if self.has_left() {
            bail!(Failure::halted());
        }
        if self.store.catalog().head(self.membership.sharing.id).is_none() {
            bail!("this memory has no record of the sharing; run `broker share` again");
        }
        let round = Round {
            git,
            store: &self.store,
            membership: &self.membership,
            folder: &self.folder,
            branch,
            progress,
            save: &|progress| self.save(progress),
        };
        round.run(plan, || self.worker.note_received(git))
    }

    pub(super) fn progress(&self) -> Progress {
        self.progress.lock().clone()
    }

    fn save(&self, progress: &Progress) -> Result<()> {
        *self.progress.lock() = progress.clone();
        let path = self.folder.join(PROGRESS);
        files::replace(&path, &serde_json::to_vec(progress)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn sent(&self) -> Sent {
        Sent::load(&self.folder)
    }

    /// The entries that the team has, and should no longer.
    pub fn owed_withdrawals(&self) -> Vec<EntryId> {
        let sent = self.sent();
        sent.to_withdraw(&self.store.catalog(), self.project())
    }

    pub fn has_had(&self, id: EntryId) -> bool {
        self.sent().ever.contains(&id)
    }

    pub fn last_error(&self) -> Option<String> {
        self.progress.lock().last_error.clone()
    }

    /// What a read-only remote has refused is no backlog, or every client would offer it again.
    pub fn has_backlog(&self) -> bool {
        let progress = self.progress();
        let is_owed = progress.unsent > 0 && progress.read_only.is_none();
        is_owed || progress.count_changes(&self.store, self.project()) > 0
    }

    pub fn report(&self) -> TeamReport {
        let progress = self.progress();
        let changes = progress.count_changes(&self.store, self.project());
        TeamReport {
            project: self.store.catalog().projects().name(self.project()),
            branch: self.branch().to_owned(),
            last_round: progress.last_round(),
            is_read_only: progress.read_only.is_some(),
            keeps_history: !progress.in_history.is_empty(),
            sync: SyncReport {
                remote: Some(self.remote.to_string()),
                auto: Settings::load(&self.home).unwrap_or_default().sync.auto,
                last_success: progress.last_success,
                waiting: (progress.unsent + changes) as u64,
                notes: progress.notes().into_iter().chain(self.ending_note()).collect(),
                last_error: progress.last_error,
            },
        }
    }

    fn ending_note(&self) -> Option<String> {
        self.has_ended().then(|| {
            "The sharing has ended, and this remote is kept only until it has had your \
             withdrawals. `broker share --stop` gives up on them."
                .into()
        })
    }

    /// As [`Self::report`], with what waits and what the history keeps of these entries alone.
    pub fn report_on(&self, ids: &[EntryId]) -> TeamReport {
        let (mut report, in_history) = (self.report(), self.progress().in_history);
        report.keeps_history = ids.iter().any(|id| in_history.contains(id));
        let owed = self.owed_withdrawals();
        report.sync.waiting = owed.iter().filter(|id| ids.contains(id)).count() as u64;
        report
    }

    pub fn discard_cache(&self) -> Result<()> {
        let mut branch = self.branch.lock();
        *branch = None;
        git::discard(&self.folder.join(CACHE))
    }

    /// Whether the sharing has ended, and no withdrawal is owed.
    pub(super) fn is_finished(&self) -> bool {
        self.has_ended() && self.owed_withdrawals().is_empty()
    }

    fn has_ended(&self) -> bool {
        let (catalog, sharing) = (self.store.catalog(), self.membership.sharing);
        catalog.head(sharing.id).is_some() && !catalog.projects().sharings().contains(&sharing)
    }

    pub(super) fn has_left(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Ends any git that is running, and the thread.
    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.worker.update(|schedule| schedule.rest());
        drop(self.branch.lock());
    }

    /// Every entry stays, the user's and the team's.
    pub fn leave(&self) {
        self.stop();
        // The membership goes first, so that a folder which is left half deleted counts as none.
        let removed =
            fs::remove_file(self.folder.join(MEMBERSHIP)).and(fs::remove_dir_all(&self.folder));
        if let Err(cause) = removed {
            tracing::warn!("cannot delete {}: {cause}", self.folder.display());
        }
    }
}
