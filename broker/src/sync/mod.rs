//! The memory's copies: the journal on this machine, and a git branch that all machines share.
//! `docs/sync.md` says what users see, and `docs/formats.md` what is stored.
//!
//! Everything here blocks, and a write to the store never waits for any of it.

mod background;
mod git;
mod journal;
mod lines;
mod old_server;
mod progress;
mod purge;
mod quotes;
mod recovery;
mod remote;
mod round;
mod schedule;
mod scribe;

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use parking_lot::{Condvar, Mutex};
use protocol::{
    Home, Time,
    wire::{SyncOptions, SyncReport, Synced},
};

pub use self::{background::Presence, remote::Remote};
use self::{
    git::Git,
    progress::Ledger,
    round::{Errand, Round},
    schedule::Schedule,
    scribe::Scribe,
};
use crate::{settings::Settings, store::Store};

const SWITCHED_OFF: &str = "THINKING_PARTNER_GIT_SYNC=false switches sync off here; unset it";

pub struct Syncer {
    home: Home,
    store: Arc<Store>,
    scribe: Arc<Scribe>,
    ledger: Ledger,
    /// Held by whoever uses our git repository.
    turn: Mutex<()>,
    schedule: Mutex<Schedule>,
    changed: Condvar,
    halt: Arc<AtomicBool>,
    heard: Mutex<Heard>,
}

/// What clients' environments have said.
#[derive(Default)]
struct Heard {
    ssh_agent: Option<String>,
    /// Why a client's remote was not followed.
    not_followed: Option<String>,
}

impl Syncer {
    /// Rebuilds the store from the journal if need be, so it comes before the first call.
    pub fn start(home: &Home, store: &Arc<Store>) -> io::Result<Arc<Self>> {
        // Opened first: the rebuilding would hide that the store is older than the ledger.
        let ledger = Ledger::open(home, store);
        let syncer = Arc::new(Self {
            home: home.clone(),
            store: store.clone(),
            scribe: Scribe::start(home, store)?,
            ledger,
            turn: Mutex::default(),
            schedule: Mutex::default(),
            changed: Condvar::new(),
            halt: Arc::default(),
            heard: Mutex::default(),
        });
        let worker = syncer.clone();
        thread::Builder::new().name("sync".into()).spawn(move || worker.work())?;
        Ok(syncer)
    }

    /// Ends any git that is running, and brings the journal up to date.
    pub fn stop(&self) {
        self.halt.store(true, Ordering::Relaxed);
        let _turn = self.turn.lock();
        // A failure is logged, and made good at the next start.
        let _ = self.scribe.flush();
    }

    /// Sets the remote if given, and runs one round.
    pub fn sync(&self, remote: Option<&str>, wishes: &SyncOptions) -> Result<Synced> {
        if let Some(url) = remote {
            Settings::set(&self.home, "sync", "remote", Remote::parse(url)?.url())?;
        }
        let synced = self.round_on_request(wishes)?;
        Ok(synced.context("no remote is set; give one with `broker sync --remote URL`")?.1)
    }

    pub fn report(&self) -> SyncReport {
        let mut notes = Vec::from_iter(self.heard.lock().not_followed.clone());
        notes.extend(self.set_aside_note());
        // Settings that cannot be read are a fault of their own, which the caller reports.
        let git = match self.git_with(Settings::load(&self.home).unwrap_or_default()) {
            Ok(Some(git)) => git,
            unusable => {
                let last_error = unusable.err().map(|error| format!("{error:#}"));
                return SyncReport { last_error, notes, ..SyncReport::default() };
            }
        };
        let progress = self.ledger.saved().with(&git.remote);
        SyncReport {
            remote: Some(git.remote.to_string()),
            auto: git.settings.auto,
            last_success: progress.last_success,
            waiting: progress.waiting(&self.store.memory()) as u64,
            notes: [notes, progress.notes()].concat(),
            last_error: progress.last_error,
        }
    }

    /// What happened when the store was last rebuilt.
    pub fn recovery(&self) -> Option<String> {
        recovery::report(&self.home)
    }

    pub fn journal_fault(&self) -> Option<String> {
        self.scribe.fault()
    }

    /// Nothing when there is no remote.
    fn round_on_request(&self, wishes: &SyncOptions) -> Result<Option<(Remote, Synced)>> {
        if !wishes.disabled {
            self.heed(wishes);
        }
        let Some(git) = self.git()? else { return Ok(None) };
        if wishes.disabled {
            bail!(SWITCHED_OFF);
        }
        self.schedule.lock().may_push |= !wishes.no_push;
        let synced = self.round(&git, Errand { push: true, thorough: true });
        let synced = synced.with_context(|| format!("cannot sync with {}", git.remote))?;
        // Text that another machine purged leaves the journal before we answer.
        self.scribe.flush()?;
        if let Some(fault) = self.ledger.saved().history_fault() {
            bail!(fault);
        }
        Ok(Some((git.remote, synced)))
    }

    fn round(&self, git: &Git, errand: Errand) -> Result<Synced> {
        let _turn = self.turn.lock();
        if self.halt.load(Ordering::Relaxed) {
            bail!(git::Failure::halted());
        }
        let outcome = Round::new(git, &self.store, &self.ledger).run(errand, || {
            self.schedule.lock().received(Instant::now(), Time::now(), fetch_interval(git));
            self.changed.notify_all();
        });
        let must_push = errand.push && self.has_backlog();
        let mut schedule = self.schedule.lock();
        match &outcome {
            Ok(_) => schedule.succeed(),
            Err(error) => {
                tracing::warn!("sync failed: {}", git::unquoted(&format!("{error:#}")));
                schedule.fail(Instant::now(), must_push);
            }
        }
        self.changed.notify_all();
        outcome
    }

    fn has_backlog(&self) -> bool {
        let saved = self.ledger.saved();
        !saved.owed.is_empty() || saved.through < self.store.memory().last_arrival()
    }

    /// Takes the client's ssh agent, and its remote when none is set.
    fn heed(&self, wishes: &SyncOptions) {
        let mut heard = self.heard.lock();
        if wishes.ssh_agent.is_some() && wishes.ssh_agent != heard.ssh_agent {
            heard.ssh_agent = wishes.ssh_agent.clone();
            self.schedule.lock().retry_now(Instant::now());
        }
        if let Some(url) = &wishes.remote {
            heard.not_followed = self.adopt(url).err().map(|error| {
                format!("A client's THINKING_PARTNER_GIT_REMOTE is not followed: {error:#}.")
            });
        }
    }

    fn adopt(&self, url: &str) -> Result<()> {
        let wished = Remote::parse(url)?;
        match configured(&Settings::load(&self.home)?)? {
            None => Settings::set(&self.home, "sync", "remote", wished.url()),
            Some(remote) if remote.key() == wished.key() => Ok(()),
            Some(_) => bail!("it names {wished}; to switch, run `broker sync --remote URL`"),
        }
    }

    /// Git as the settings have it now. Nothing without a remote, and so git is never run.
    fn git(&self) -> Result<Option<Git>> {
        self.git_with(Settings::load(&self.home)?)
    }

    fn git_with(&self, settings: Settings) -> Result<Option<Git>> {
        Ok(configured(&settings)?.map(|remote| Git {
            repository: self.repository(),
            remote,
            settings: settings.sync,
            ssh_agent: self.heard.lock().ssh_agent.clone(),
            halt: self.halt.clone(),
        }))
    }

    fn repository(&self) -> PathBuf {
        self.home.path().join("sync.git")
    }
}

fn configured(settings: &Settings) -> Result<Option<Remote>> {
    let url = settings.sync.remote.as_deref().filter(|url| !url.trim().is_empty());
    url.map(Remote::parse).transpose()
}

fn fetch_interval(git: &Git) -> Duration {
    Duration::from_secs(git.settings.fetch_seconds.max(1))
}
