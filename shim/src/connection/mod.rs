//! One client's connection to the broker. The shim outlives any broker, so what must survive a
//! restart is kept here and travels with each request.

mod page_notes;
mod working_directory;

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::{Duration, Instant},
};

use protocol::{
    Client, ClientError, EntryId, Home, HomeError, Time,
    wire::{
        Answer, Body, Call, Caller, News, NewsCursor, ProjectRef, Request, SyncOptions, Write,
        Written, WrongAnswer,
    },
};

use crate::runtime;
use page_notes::PageNotes;
pub use working_directory::WorkingDirectory;

const TIMEOUT_VARIABLE: &str = "THINKING_PARTNER_TIMEOUT_MS";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
/// For a call that has waited behind one that timed out.
const SHORT_TIMEOUT: Duration = Duration::from_millis(200);
const MOST_OWN_FOCI: usize = 16;

pub struct Connection {
    client: Result<Client, Arc<HomeError>>,
    /// The project given by `--project`.
    pub pinned: Option<String>,
    pub directory: WorkingDirectory,
    pub conversation: String,
    pub page_notes: PageNotes,
    timeout: Duration,
    sync: SyncOptions,
    own_foci: Vec<EntryId>,
    started: Time,
    /// Where news starts, for each project that calls have named.
    news_cursors: HashMap<Option<String>, u64>,
    /// The project that a call gets by naming none, when that is always the same.
    usual_project: Option<String>,
    /// The ids of writes whose outcome is unknown, by a hash of their content.
    unconfirmed: HashMap<u64, EntryId>,
    timed_out: Option<Instant>,
}

/// What differs from request to request.
#[derive(Clone)]
pub struct RequestOptions {
    pub client: String,
    pub project: Option<String>,
    pub wants_news: bool,
    /// When the shim received the call that this request serves.
    pub received: Instant,
    /// A timeout shorter than the usual one.
    pub timeout: Option<Duration>,
}

/// What the broker's reply holds besides its answer.
pub struct ReplyMeta {
    pub project: Option<String>,
    pub news: Option<News>,
    pub notes: Vec<String>,
    /// What the user did in the page since the model's last result.
    pub page_notes: Vec<String>,
    /// The arrival number that the answer is no older than.
    pub arrival: u64,
}

/// Why a request got no answer. Each message names the cause and the remedy, for a model to read.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error(transparent)]
    NoHome(Arc<HomeError>),
    /// `project` is a path that cannot be opened.
    #[error(transparent)]
    BadProject(protocol::UnreadablePath),
    #[error(transparent)]
    Broker(#[from] ClientError),
    #[error(
        "The outcome of this write is unknown: {0}. Sending the identical call again is safe, and \
         stores it once."
    )]
    UnknownOutcome(ClientError),
}

impl RequestOptions {
    /// For a request whose reply no model reads, and which must therefore use up no news.
    pub fn without_news(client: &str) -> Self {
        Self {
            client: client.to_owned(),
            project: None,
            wants_news: false,
            received: Instant::now(),
            timeout: None,
        }
    }
}

impl Connection {
    pub fn new(pinned: Option<String>) -> Self {
        let session = std::env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty());
        Self {
            client: Home::locate().map(Client::new).map_err(Arc::new),
            pinned,
            directory: WorkingDirectory::at(std::env::current_dir().ok()),
            conversation: session.unwrap_or_else(|| EntryId::random().short()),
            page_notes: PageNotes::default(),
            timeout: runtime::timeout_from_env(TIMEOUT_VARIABLE, DEFAULT_TIMEOUT),
            sync: SyncOptions::from_env(),
            own_foci: Vec::new(),
            started: Time::now(),
            news_cursors: HashMap::new(),
            usual_project: None,
            unconfirmed: HashMap::new(),
            timed_out: None,
        }
    }

    /// A second connection that sees the same, waits as long as it takes, and starts no broker.
    pub fn watcher(&self) -> Self {
        Self {
            client: Home::locate().map(Client::passive).map_err(Arc::new),
            directory: self.directory.clone(),
            timeout: protocol::DAY,
            ..Self::new(self.pinned.clone())
        }
    }

    pub async fn request<T>(
        &mut self,
        options: &RequestOptions,
        call: Call,
    ) -> Result<(T, ReplyMeta), RequestError>
    where
        T: TryFrom<Answer, Error = WrongAnswer>,
    {
        let request = Request { caller: self.caller(options)?, call };
        let client = self.client.as_mut().map_err(|error| RequestError::NoHome(error.clone()))?;
        let has_waited = self.timed_out.is_some_and(|when| when > options.received);
        let timeout =
            if has_waited { SHORT_TIMEOUT } else { options.timeout.unwrap_or(self.timeout) };
        let reply = client.call(&request, timeout.min(self.timeout)).await;
        let is_frozen = options.timeout.is_none() && matches!(reply, Err(ClientError::TimedOut(_)));
        self.timed_out = is_frozen.then(Instant::now);

        let reply = reply?;
        if options.wants_news {
            let has_own_project = self.pinned.is_some() || request.caller.directory.is_some();
            if options.project.is_none() && has_own_project {
                self.usual_project = reply.project.as_deref().map(str::to_lowercase);
            }
            self.news_cursors.insert(self.news_key(options), reply.heard);
        }
        let meta = ReplyMeta {
            project: reply.project,
            news: reply.news,
            notes: reply.notes,
            page_notes: if options.wants_news { self.page_notes.take() } else { Vec::new() },
            arrival: reply.heard,
        };
        Ok((reply.answer.try_into().map_err(ClientError::from)?, meta))
    }

    /// Stores an entry. The same write after a timeout reuses the id, and so applies once.
    pub async fn write(
        &mut self,
        options: &RequestOptions,
        topic: Option<String>,
        body: Body,
    ) -> Result<(Written, ReplyMeta), RequestError> {
        let mut content = DefaultHasher::new();
        protocol::frame::encode(&(&options.project, &topic, &body)).ok().hash(&mut content);
        let content = content.finish();
        let id = *self.unconfirmed.entry(content).or_insert_with(EntryId::random);
        if matches!(body, Body::Focus { .. }) {
            self.own_foci.insert(0, id);
            self.own_foci.truncate(MOST_OWN_FOCI);
        }
        match self.request(options, Call::Write(Write { id, topic, body })).await {
            Err(RequestError::Broker(
                error
                @ (ClientError::TimedOut(_) | ClientError::Garbled(_) | ClientError::Panicked),
            )) => Err(RequestError::UnknownOutcome(error)),
            // The connection may have broken after the entry was stored, so the id is kept.
            Err(RequestError::Broker(error)) if !matches!(error, ClientError::Refused(_)) => {
                Err(error.into())
            }
            settled => {
                self.unconfirmed.remove(&content);
                settled
            }
        }
    }

    fn caller(&mut self, options: &RequestOptions) -> Result<Caller, RequestError> {
        let named = match parse_project(options.project.as_deref())? {
            None => parse_project(self.pinned.as_deref())?,
            named => named,
        };
        let cursors = &self.news_cursors;
        let news_cursor = match cursors.get(&self.news_key(options)).or(cursors.get(&None)) {
            Some(&arrival) => NewsCursor::Through(arrival),
            None => NewsCursor::Since(self.started),
        };
        Ok(Caller {
            client: options.client.clone(),
            conversation: self.conversation.clone(),
            named,
            directory: self.directory.place().cloned(),
            own_foci: self.own_foci.clone(),
            heard: options.wants_news.then_some(news_cursor),
            sync: self.sync.clone(),
        })
    }

    fn news_key(&self, options: &RequestOptions) -> Option<String> {
        let named = options.project.as_deref().map(str::to_lowercase);
        named.filter(|named| Some(named) != self.usual_project.as_ref())
    }
}

fn parse_project(project: Option<&str>) -> Result<Option<ProjectRef>, RequestError> {
    let Some(project) = project else { return Ok(None) };
    ProjectRef::parse(project).map_err(RequestError::BadProject)
}
