//! The state that all connections share.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use protocol::{Home, Time};
use tokio::sync::{Notify, watch};

use super::{
    clock::Clock, conversations::Conversations, handlers::placing::Unplaced,
    partitions::Partitions, sessions::Sessions,
};
use crate::{checkout::Observer, search::Meaning, settings::Settings, store::Store, sync::Syncer};

/// How long a stop waits for calls that are being handled.
const DRAIN_LIMIT: Duration = Duration::from_secs(5);
/// Gives the client that spawned the broker time to connect.
const SHORTEST_IDLE_LIMIT: Duration = Duration::from_millis(200);
const IDLE_SYNC_LIMIT: Duration = Duration::from_secs(10);
const STOP_PUSH_LIMIT: Duration = Duration::from_secs(2);

pub struct Service {
    pub home: Home,
    pub store: Arc<Store>,
    pub partitions: Partitions,
    pub observer: Arc<Observer>,
    pub syncer: Arc<Syncer>,
    pub meaning: Arc<Meaning>,
    pub sessions: Sessions,
    pub conversations: Mutex<Conversations>,
    pub unplaced: Unplaced,
    pub clock: Clock,
    pub device: String,
    pub user_home: Option<String>,
    /// Fires after each commit.
    pub arrivals: watch::Sender<()>,
    pub stop_request: Notify,
    /// Each call shares it, so that a stop can wait for those that are running.
    gate: RwLock<()>,
    is_stopping: AtomicBool,
    pub started: Instant,
    /// When it began to serve, and the last arrival number then.
    pub opened: (Time, u64),
}

impl Service {
    pub fn open(home: &Home) -> Result<Arc<Self>> {
        let store = Arc::new(Store::open(home)?);
        let syncer = Syncer::start(home, &store)?;
        let arrivals = watch::Sender::new(());
        let announcer = arrivals.clone();
        store.on_change(move || announcer.send_replace(()));
        let device = gethostname::gethostname().to_string_lossy().into_owned();
        let clock = Clock::resume(&store.catalog(), &device);
        let opened = (Time::now(), store.catalog().last_arrival());
        Ok(Arc::new(Self {
            home: home.clone(),
            partitions: Partitions::new(store.clone()),
            observer: Observer::new(home, &device),
            meaning: Meaning::start(home, &store)?,
            sessions: Sessions::default(),
            conversations: Mutex::new(Conversations::load(home, store.identity())),
            unplaced: Unplaced::default(),
            clock,
            store,
            syncer,
            device,
            user_home: protocol::user_home().map(|home| protocol::with_slashes(&home)),
            arrivals,
            stop_request: Notify::new(),
            gate: RwLock::new(()),
            is_stopping: false.into(),
            started: Instant::now(),
            opened,
        }))
    }

    /// Read afresh each time, so that a change needs no restart. `status` reports a bad file.
    pub fn idle_limit(&self) -> Duration {
        let seconds = Settings::load(&self.home).unwrap_or_default().broker.idle_seconds;
        Duration::from_secs(seconds).max(SHORTEST_IDLE_LIMIT)
    }

    /// The broker goes on serving meanwhile, so a client that comes now need not wait.
    pub async fn finish_sync(&self) {
        let syncer = self.syncer.clone();
        let finish = move || syncer.finish_rounds(IDLE_SYNC_LIMIT);
        let _ = tokio::task::spawn_blocking(finish).await;
    }

    /// Each call holds this while it runs. Once a stop has begun, it never returns.
    pub fn admit_call(&self) -> RwLockReadGuard<'_, ()> {
        let open = self.gate.read();
        if self.is_stopping.load(SeqCst) {
            drop(open);
            loop {
                thread::park();
            }
        }
        open
    }

    /// Lets running calls finish. Later ones get no answer, and are repeated to the next broker.
    pub fn shut_down(&self) -> Result<()> {
        self.is_stopping.store(true, SeqCst);
        drop(self.gate.try_write_for(DRAIN_LIMIT));
        self.conversations.lock().save(&self.home);
        self.syncer.push_before_exit(STOP_PUSH_LIMIT);
        self.syncer.stop();
        self.partitions.save_indexes();
        self.store.close()
    }
}
