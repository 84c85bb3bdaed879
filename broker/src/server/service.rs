//! The broker's state, and the way from a request to its reply. Handlers block, each on its
//! connection's thread.

use std::{
    fs,
    sync::{Arc, atomic::AtomicBool},
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Mutex, RwLock};
use protocol::{
    Home, Time, Word,
    wire::{Answer, Call, Caller, Kind, Reply, Report, Request, Response},
};
use tokio::sync::{Notify, watch};

use super::{
    conversations::Conversations,
    hooks, reads,
    sessions::{Session, Sessions},
    syncing::{self, Occasion},
    thinking, transfer, writes,
};
use crate::{
    memory::{Refusal, arranging, news, projects::Scope, shelf::List},
    search::{Meaning, Searcher},
    settings::Settings,
    store::Store,
    sync::Syncer,
};

/// How long a stop waits for calls that are being handled.
const DRAIN_LIMIT: Duration = Duration::from_secs(5);

pub struct Service {
    pub home: Home,
    pub store: Arc<Store>,
    pub syncer: Arc<Syncer>,
    pub searcher: Searcher,
    pub meaning: Arc<Meaning>,
    pub sessions: Sessions,
    pub conversations: Mutex<Conversations>,
    /// The earliest time that the next entry may get.
    pub clock: Mutex<Time>,
    pub device: String,
    /// Fires after each commit.
    pub arrivals: watch::Sender<()>,
    pub stop_request: Notify,
    pub is_indexing: AtomicBool,
    /// Each call shares it, and a stop takes it for good.
    gate: RwLock<()>,
    started: Instant,
}

/// One call as it is handled.
pub struct RequestContext<'a> {
    pub service: &'a Arc<Service>,
    pub session: &'a Session,
    pub caller: &'a Caller,
    /// What the caller reads.
    pub scope: Scope,
    /// The project that the reply names.
    pub project: Option<String>,
    pub notes: Vec<String>,
}

impl Service {
    pub fn open(home: &Home) -> Result<Arc<Self>> {
        let store = Arc::new(Store::open(home)?);
        let syncer = Syncer::start(home, &store)?;
        let arrivals = watch::Sender::new(());
        let announcer = arrivals.clone();
        store.on_change(move || announcer.send_replace(()));
        let device = gethostname::gethostname().to_string_lossy().into_owned();
        let clock = writes::resume_clock(&store.memory(), &device);
        Ok(Arc::new(Self {
            home: home.clone(),
            searcher: Searcher::default(),
            meaning: Meaning::start(home, &store)?,
            sessions: Sessions::default(),
            conversations: Mutex::new(Conversations::load(home, store.identity())),
            clock: Mutex::new(clock),
            store,
            syncer,
            device,
            arrivals,
            stop_request: Notify::new(),
            is_indexing: false.into(),
            gate: RwLock::new(()),
            started: Instant::now(),
        }))
    }

    pub fn handle(self: &Arc<Self>, session: &Session, request: Request) -> Response {
        let _open = self.gate.read();
        let Request { caller, call } = request;
        let occasion = Occasion::of(&call);
        let notes = occasion.before(self, session, &caller);
        let memory = self.store.memory();
        let scope = Scope::new(&memory, memory.projects().of_caller(&caller)?);
        drop(memory);
        let project = scope.project.as_ref().map(|project| project.name.clone());
        session.describe(&caller.client, project.as_deref());

        let mut visit =
            RequestContext { service: self, session, caller: &caller, scope, project, notes };
        let answer = visit.answer(call)?;
        occasion.after(session);
        let memory = self.store.memory();
        let tell = |heard| news::tell(&memory, &visit.scope, heard, &caller.conversation);
        let (news, heard) = (caller.heard.and_then(tell), memory.last_arrival());
        Ok(Reply { project: visit.project, heard, news, notes: visit.notes, answer })
    }

    /// Read afresh each time, so that a change needs no restart. `status` reports a bad file.
    pub fn idle_limit(&self) -> Duration {
        let seconds = Settings::load(&self.home).unwrap_or_default().broker.idle_seconds;
        Duration::from_secs(seconds).max(Duration::from_millis(200))
    }

    /// Indexes what is within reach, or until `deadline`, letting others' writes through meanwhile.
    pub fn index(&self, scope: &Scope, deadline: Option<Instant>) {
        let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        while has_time() && self.searcher.index_some(&self.store.memory(), scope) {}
    }

    /// Lets running calls finish. Later ones get no answer, and are repeated to the next broker.
    pub fn shut_down(&self) -> Result<()> {
        std::mem::forget(self.gate.try_write_for(DRAIN_LIMIT));
        self.conversations.lock().save(&self.home);
        syncing::shut_down(self);
        self.store.close()
    }

    fn report(&self, session: &Session) -> Report {
        let memory = self.store.memory();
        let everything = Scope::new(&memory, None);
        let entries = Kind::ALL.iter().map(|&kind| everything.count(&memory, List::Visible(kind)));
        let entries = entries.sum::<usize>() as u64;
        drop(memory);
        let bad_settings = Settings::load(&self.home).err().map(|it| format!("{it:#}"));
        Report {
            pid: std::process::id(),
            version: protocol::hello::version().into(),
            uptime_seconds: self.started.elapsed().as_secs(),
            entries,
            store_bytes: fs::metadata(self.home.store()).map_or(0, |file| file.len()),
            clients: session.others(),
            faults: bad_settings.into_iter().chain(self.syncer.journal_fault()).collect(),
            recovery: self.syncer.recovery(),
            sync: self.syncer.report(),
            model: self.meaning.report(),
        }
    }
}

impl RequestContext<'_> {
    fn answer(&mut self, call: Call) -> Result<Answer, Refusal> {
        Ok(match call {
            Call::Write(write) => writes::write(self, write)?.into(),
            Call::ChangeProject { id, change } => writes::arrange(self, id, change)?.into(),
            Call::Brief(brief) => reads::brief(self, &brief)?.into(),
            Call::FocusHistory { limit, cursor } => {
                reads::focus_history(self, limit, cursor)?.into()
            }
            Call::Search(search) => reads::search(self, &search)?.into(),
            Call::Read { ids } => reads::entries(self, &ids)?.into(),
            Call::Patterns => reads::patterns(self).into(),
            Call::Projects => arranging::summaries(&self.service.store.memory()).into(),
            Call::Provoke(ask) => thinking::provoke(self, ask)?.into(),
            Call::Ground { question } => thinking::ground(self, &question).into(),
            Call::Hook(event) => hooks::handle(self, event)?,
            Call::Import { lines, dry_run } => transfer::import(self, &lines, dry_run)?.into(),
            Call::Export { after } => transfer::export(self, after)?.into(),
            Call::Status => self.service.report(self.session).into(),
            Call::ReloadModel => {
                self.service.meaning.reload();
                ().into()
            }
            Call::Watch { .. } => ().into(),
            Call::Purge { ids } => syncing::purge(self, &ids)?.into(),
            Call::Sync { remote } => syncing::sync(self, remote.as_deref())?.into(),
        })
    }
}

/// An error from below, as the caller reads it.
pub fn refusal(error: anyhow::Error) -> Refusal {
    format!("{error:#}")
}
