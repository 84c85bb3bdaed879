//! The state of sync, and rounds with the user's own remote.

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Instant,
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use protocol::{
    Home, Time,
    wire::{SyncOptions, SyncReport, Synced},
};

use super::{
    environment::{Environment, Target},
    git::{self, Git},
    journal_writer::JournalWriter,
    plan::RoundPlan,
    progress::ProgressFile,
    recovery,
    remote::Remote,
    round::Round,
    team::Teams,
    worker::Worker,
};
use crate::{settings::Settings, store::Store};

pub(super) const SWITCHED_OFF: &str =
    "THINKING_PARTNER_GIT_SYNC=false switches sync off here; unset it";

pub struct Syncer {
    pub(super) home: Home,
    pub(super) store: Arc<Store>,
    pub(super) journal: Arc<JournalWriter>,
    pub(super) progress_file: ProgressFile,
    /// Held by whoever uses our git repository.
    pub(super) repository_lock: Mutex<()>,
    pub(super) worker: Worker,
    pub(super) teams: Teams,
    pub(super) clients: Mutex<Clients>,
    stopping: Arc<AtomicBool>,
    environment: Arc<Environment>,
    /// Why a client's remote was not adopted.
    remote_error: Mutex<Option<anyhow::Error>>,
}

/// The connected clients that allow sync.
#[derive(Default)]
pub(super) struct Clients {
    pub count: usize,
    /// Whether any so far has allowed pushes.
    pub may_push: bool,
}

impl Syncer {
    /// Rebuilds the store from the journal if need be, so it comes before the first call.
    pub fn start(home: &Home, store: &Arc<Store>) -> io::Result<Arc<Self>> {
        // Opened before the journal is replayed, which would hide that the store is older than
        // the saved progress.
        let progress_file = ProgressFile::open(home, store);
        let environment = Arc::new(Environment::load(home));
        let syncer = Arc::new(Self {
            home: home.clone(),
            store: store.clone(),
            journal: JournalWriter::start(home, store)?,
            progress_file,
            repository_lock: Mutex::default(),
            worker: Worker::default(),
            teams: Teams::start(home, store, &environment),
            clients: Mutex::default(),
            stopping: Arc::default(),
            environment,
            remote_error: Mutex::default(),
        });
        let worker = syncer.clone();
        thread::Builder::new().name("sync".into()).spawn(move || worker.work())?;
        Ok(syncer)
    }

    /// Ends any git that is running, and brings the journal up to date.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.teams.all().iter().for_each(|team| team.stop());
        let _repository = self.repository_lock.lock();
        // A failure is logged, and made good at the next start.
        let _ = self.journal.flush();
    }

    /// Runs one round, with `remote` from now on if it is given. A remote that is already set is
    /// replaced only once the round has succeeded.
    pub(super) fn sync_own(&self, remote: Option<&str>, options: &SyncOptions) -> Result<Synced> {
        if let Some(url) = remote {
            let remote = Remote::parse(url)?;
            match self.git() {
                Ok(Some(git)) if git.remote == remote => {}
                Ok(Some(git)) => return self.switch_remote(&git.remote, remote, options),
                _ => Settings::set(&self.home, "sync", "remote", remote.url())?,
            }
        }
        let synced = self.round_on_request(options)?;
        Ok(synced.context("no remote is set; give one with `broker sync --remote URL`")?.1)
    }

    fn switch_remote(&self, old: &Remote, new: Remote, options: &SyncOptions) -> Result<Synced> {
        if options.disabled {
            bail!(SWITCHED_OFF);
        }
        self.apply_client_options(options);
        let git = self.git_for(new, Settings::load(&self.home)?);
        let synced = self.try_remote(&git).with_context(|| {
            format!("the remote is still {old}, because the sync with {} failed", git.remote)
        })?;
        self.count_clients(0, !options.no_push);
        self.worker.update(|schedule| schedule.succeed());
        self.finish_request()?;
        Ok(synced)
    }

    /// Runs a round with another remote than the one in the settings, and sets it on success.
    fn try_remote(&self, git: &Git) -> Result<Synced> {
        let _repository = self.repository_lock.lock();
        // Most mistakes show here, before the cache of the working remote is discarded.
        git.peek(git::BRANCH)?;
        let mut before = self.progress_file.saved().clone();
        let round = Round::new(git, &self.store, &self.progress_file);
        let outcome = round.run(RoundPlan::REQUESTED, || {}).and_then(|synced| {
            Settings::set(&self.home, "sync", "remote", git.remote.url())?;
            Ok(synced)
        });
        if outcome.is_err() {
            before.must_discard = true;
            before.unverified = self.progress_file.saved().unverified.clone();
            self.progress_file.save(&before)?;
        }
        outcome
    }

    pub fn report(&self) -> SyncReport {
        let mut notes = Vec::new();
        if let Some(error) = &*self.remote_error.lock() {
            notes.push(format!(
                "A client's THINKING_PARTNER_GIT_REMOTE is not followed: {error:#}."
            ));
        }
        notes.extend(recovery::purge_note(&self.home, &self.store));
        // Settings that cannot be read are a fault of their own, which the caller reports.
        let git = match self.git_with(Settings::load(&self.home).unwrap_or_default()) {
            Ok(Some(git)) => git,
            unusable => {
                let last_error = unusable.err().map(|error| format!("{error:#}"));
                return SyncReport { last_error, notes, ..SyncReport::default() };
            }
        };
        let progress = self.progress_file.saved().with(&git.remote);
        let catalog = self.store.catalog();
        SyncReport {
            remote: Some(git.remote.to_string()),
            auto: git.settings.auto,
            last_success: progress.last_success,
            waiting: progress.waiting(&catalog) as u64,
            notes: [notes, progress.notes(&catalog)].concat(),
            last_error: progress.last_error,
        }
    }

    /// What happened when the store was last rebuilt.
    pub fn recovery(&self) -> Option<String> {
        recovery::report(&self.home)
    }

    /// Why a rebuild from the journal has stopped halfway. It is retried every few seconds.
    pub fn rebuild_fault(&self) -> Option<String> {
        self.journal.rebuild_fault()
    }

    pub fn journal_fault(&self) -> Option<String> {
        self.journal.fault()
    }

    /// `None` when there is no remote.
    pub(super) fn round_on_request(
        &self,
        options: &SyncOptions,
    ) -> Result<Option<(Remote, Synced)>> {
        if !options.disabled {
            self.apply_client_options(options);
        }
        let Some(git) = self.git()? else { return Ok(None) };
        if options.disabled {
            bail!(SWITCHED_OFF);
        }
        self.count_clients(0, !options.no_push);
        let synced = self.round(&git, RoundPlan::REQUESTED);
        let synced = synced.with_context(|| format!("cannot sync with {}", git.remote))?;
        self.finish_request()?;
        Ok(Some((git.remote, synced)))
    }

    fn finish_request(&self) -> Result<()> {
        // Text that another machine purged leaves the journal before we answer.
        self.journal.flush()?;
        if let Some(fault) = self.progress_file.saved().history_fault() {
            bail!(fault);
        }
        Ok(())
    }

    /// The loop of the background thread.
    fn work(&self) {
        self.worker.run(&self.stopping, |plan| {
            let git = self.git().ok().flatten().filter(|git| git.settings.auto);
            // The round records its own failure.
            git.inspect(|git| drop(self.round(git, plan))).is_some()
        });
    }

    pub(super) fn round(&self, git: &Git, plan: RoundPlan) -> Result<Synced> {
        let _repository = self.repository_lock.lock();
        if self.stopping.load(Ordering::Relaxed) {
            bail!(git::Failure::halted());
        }
        let round = Round::new(git, &self.store, &self.progress_file);
        let outcome = round.run(plan, || self.worker.note_received(git));
        if let Err(error) = &outcome {
            tracing::warn!("sync failed: {}", git::unquoted(&format!("{error:#}")));
        }
        let must_push = plan.pushes() && self.has_backlog();
        let can_try_another = self.environment.note_round(git, outcome.is_ok());
        self.worker.note_outcome(outcome.is_ok(), must_push, can_try_another);
        outcome
    }

    pub(super) fn has_backlog(&self) -> bool {
        let saved = self.progress_file.saved();
        !saved.unsent.is_empty() || saved.through < self.store.catalog().last_arrival()
    }

    /// Handles a command in its terminal's environment, if it has passed that on.
    pub fn in_terminal<T>(
        &self,
        terminal: Option<Vec<(String, String)>>,
        command: impl FnOnce() -> T,
    ) -> T {
        let Some(terminal) = terminal else { return command() };
        let started = Time::now();
        let has_worked = || {
            let teams = self.team_reports().into_iter().map(|team| team.sync);
            let own = Some(self.report()).filter(|own| own.remote.is_some());
            let remotes: Vec<SyncReport> = teams.chain(own).collect();
            remotes.iter().any(|remote| remote.last_success >= Some(started))
                && remotes.iter().all(|remote| remote.last_error.is_none())
        };
        self.environment.in_terminal(terminal.into_iter().collect(), command, has_worked)
    }

    /// Takes the client's variables for git, and its remote when none is set.
    pub(super) fn apply_client_options(&self, options: &SyncOptions) {
        if self.environment.take_from_client(&options.variables) {
            self.each_worker(|worker| worker.update(|schedule| schedule.retry_now(Instant::now())));
        }
        if let Some(url) = &options.remote {
            // Held meanwhile, so that two clients do not both set the remote.
            let mut remote_error = self.remote_error.lock();
            *remote_error = self.adopt(url).err();
        }
    }

    fn adopt(&self, url: &str) -> Result<()> {
        let offered = Remote::parse(url)?;
        match configured(&Settings::load(&self.home)?)? {
            None => Settings::set(&self.home, "sync", "remote", offered.url()),
            Some(remote) if remote.key() == offered.key() => Ok(()),
            Some(_) => bail!("it names {offered}; to switch, run `broker sync --remote URL`"),
        }
    }

    /// Git with the current settings. `None` without a remote, so that git is then never run.
    pub(super) fn git(&self) -> Result<Option<Git>> {
        self.git_with(Settings::load(&self.home)?)
    }

    fn git_with(&self, settings: Settings) -> Result<Option<Git>> {
        Ok(configured(&settings)?.map(|remote| self.git_for(remote, settings)))
    }

    fn git_for(&self, remote: Remote, settings: Settings) -> Git {
        let target = Target { remote, branch: git::BRANCH.into(), repository: self.repository() };
        self.environment.git(target, settings, &self.stopping)
    }

    pub(super) fn repository(&self) -> PathBuf {
        self.home.path().join("sync.git")
    }
}

fn configured(settings: &Settings) -> Result<Option<Remote>> {
    let url = settings.sync.remote.as_deref().filter(|url| !url.trim().is_empty());
    Ok(url.map(Remote::parse).transpose()?)
}
