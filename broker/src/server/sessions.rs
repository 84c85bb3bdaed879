//! Who is connected.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, atomic::AtomicBool},
    time::Instant,
};

use parking_lot::Mutex;
use protocol::{Time, text, wire::ClientReport};
use tokio::sync::watch;

use crate::sync::SyncClient;

#[derive(Clone, Default)]
pub struct Sessions(Arc<Shared>);

#[derive(Default)]
struct Shared {
    open: Mutex<BTreeMap<u64, State>>,
    count: watch::Sender<usize>,
}

struct State {
    report: ClientReport,
    /// Until when it may be running the user's model command.
    asks_model_until: Option<Instant>,
}

/// Counts as a connected client until it is dropped.
pub struct Session {
    sessions: Sessions,
    number: u64,
    /// Whether it has had a briefing.
    pub is_briefed: AtomicBool,
    /// Set by its first call that concerns sync, and empty when the client has sync switched off.
    pub sync_client: OnceLock<Option<SyncClient>>,
    /// Brief work that a call has left for after its reply, while the client is busy with that.
    pub after_reply: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Sessions {
    pub fn open(&self) -> Session {
        let mut open = self.0.open.lock();
        let number = open.last_key_value().map_or(0, |(last, _)| last + 1);
        let report = ClientReport { name: String::new(), project: None, since: Time::now() };
        open.insert(number, State { report, asks_model_until: None });
        self.0.count.send_replace(open.len());
        Session {
            sessions: self.clone(),
            number,
            is_briefed: false.into(),
            sync_client: OnceLock::new(),
            after_reply: Mutex::default(),
        }
    }

    pub fn watch_count(&self) -> watch::Receiver<usize> {
        self.0.count.subscribe()
    }
}

impl Session {
    /// Notes who made a call. A new call also means that its last model command has ended.
    pub fn describe(&self, client: &str, project: Option<&str>) {
        self.update(|state| {
            state.report.name = text::one_line(client, 60);
            state.report.project = project.map(str::to_owned);
            state.asks_model_until = None;
        });
    }

    /// The other clients that have said who they are.
    pub fn others(&self) -> Vec<ClientReport> {
        let open = self.sessions.0.open.lock();
        let others = open.iter().filter(|(number, _)| **number != self.number);
        others
            .map(|(_, state)| state.report.clone())
            .filter(|report| !report.name.is_empty())
            .collect()
    }

    /// Notes that this client may run the model command, unless `most` others are doing so.
    pub fn ask_model_until(&self, until: Instant, most: usize) -> bool {
        let is_asking =
            |state: &&State| state.asks_model_until.is_some_and(|until| until > Instant::now());
        let has_room = self.sessions.0.open.lock().values().filter(is_asking).count() < most;
        self.update(|state| state.asks_model_until = has_room.then_some(until));
        has_room
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        self.sessions.0.open.lock().get_mut(&self.number).map(change);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut open = self.sessions.0.open.lock();
        open.remove(&self.number);
        self.sessions.0.count.send_replace(open.len());
    }
}
