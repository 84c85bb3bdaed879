//! One client's way to the broker. The shim outlives any broker, so what must survive a restart
//! is kept here and travels with each request.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::{Duration, Instant},
};

use protocol::{
    Client, ClientError, EntryId, Home, Time,
    wire::{
        Answer, Body, Call, Caller, News, NewsCursor, ProjectRef, Request, SyncOptions, Write,
        Written, WrongAnswer,
    },
};

use crate::whereabouts::Whereabouts;

const LIMIT_VARIABLE: &str = "THINKING_PARTNER_TIMEOUT_MS";
const DEFAULT_LIMIT: Duration = Duration::from_secs(15);
/// For a call that has waited behind one that timed out.
const SHORT_LIMIT: Duration = Duration::from_millis(200);
const MOST_OWN_FOCI: usize = 16;

/// Names the cause and the remedy, for a model to read.
pub type Refusal = String;

pub struct Link {
    client: Result<Client, Refusal>,
    pub pinned: Option<String>,
    pub whereabouts: Whereabouts,
    pub conversation: String,
    limit: Duration,
    sync: SyncOptions,
    own_foci: Vec<EntryId>,
    started: Time,
    /// Where news starts, for each project that calls have named.
    heard: HashMap<Option<String>, u64>,
    /// The project that a call gets by naming none, when that is always the same.
    usual_project: Option<String>,
    /// The ids of writes whose outcome is unknown, by a hash of their content.
    unconfirmed: HashMap<u64, EntryId>,
    timed_out: Option<Instant>,
}

/// What differs from call to call.
#[derive(Clone)]
pub struct Origin {
    pub client: String,
    pub project: Option<String>,
    pub wants_news: bool,
    pub received: Instant,
    /// A limit shorter than the usual one.
    pub limit: Option<Duration>,
}

/// What the broker says beside an answer.
#[derive(Default)]
pub struct Aside {
    pub project: Option<String>,
    pub news: Option<News>,
    pub notes: Vec<String>,
    pub arrival: u64,
}

impl Origin {
    /// For a call whose reply no model reads, and which must therefore use up no news.
    pub fn quiet(client: &str) -> Self {
        Self {
            client: client.to_owned(),
            project: None,
            wants_news: false,
            received: Instant::now(),
            limit: None,
        }
    }
}

impl Link {
    pub fn new(pinned: Option<String>) -> Self {
        let session = std::env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty());
        Self {
            client: Home::locate().map(Client::new).map_err(|error| error.to_string()),
            pinned,
            whereabouts: Whereabouts::at(std::env::current_dir().ok()),
            conversation: session.unwrap_or_else(|| EntryId::random().short()),
            limit: crate::limit_from(LIMIT_VARIABLE, DEFAULT_LIMIT),
            sync: SyncOptions::from_env(),
            own_foci: Vec::new(),
            started: Time::now(),
            heard: HashMap::new(),
            usual_project: None,
            unconfirmed: HashMap::new(),
            timed_out: None,
        }
    }

    /// A second connection that sees the same, waits as long as it takes, and starts no broker.
    pub fn watcher(&self) -> Self {
        Self {
            client: Home::locate().map(Client::passive).map_err(|error| error.to_string()),
            whereabouts: self.whereabouts.clone(),
            limit: protocol::DAY,
            ..Self::new(self.pinned.clone())
        }
    }

    pub async fn ask<T>(&mut self, origin: &Origin, call: Call) -> Result<(T, Aside), Refusal>
    where
        T: TryFrom<Answer, Error = WrongAnswer>,
    {
        self.exchange(origin, call).await.map_err(|error| error.to_string())
    }

    /// Stores an entry. The same write after a timeout reuses the id, and so applies once.
    pub async fn write(
        &mut self,
        origin: &Origin,
        topic: Option<String>,
        body: Body,
    ) -> Result<(Written, Aside), Refusal> {
        let mut content = DefaultHasher::new();
        protocol::frame::encode(&(&origin.project, &topic, &body)).ok().hash(&mut content);
        let content = content.finish();
        let id = *self.unconfirmed.entry(content).or_insert_with(EntryId::random);
        if matches!(body, Body::Focus { .. }) {
            self.own_foci.insert(0, id);
            self.own_foci.truncate(MOST_OWN_FOCI);
        }
        let written = self.exchange(origin, Call::Write(Write { id, topic, body })).await;
        if matches!(written, Ok(_) | Err(ClientError::Refused(_))) {
            self.unconfirmed.remove(&content);
        }
        written.map_err(|error| match error {
            ClientError::TimedOut(_) | ClientError::Garbled(_) => format!(
                "The outcome of this write is unknown: {error}. Sending the identical call again \
                 is safe, and stores it once."
            ),
            error => error.to_string(),
        })
    }

    async fn exchange<T>(&mut self, origin: &Origin, call: Call) -> Result<(T, Aside), ClientError>
    where
        T: TryFrom<Answer, Error = WrongAnswer>,
    {
        let request = Request { caller: self.caller(origin).map_err(ClientError::Refused)?, call };
        let client = self.client.as_mut().map_err(|why| ClientError::Refused(why.clone()))?;
        let has_waited = self.timed_out.is_some_and(|when| when > origin.received);
        let limit = if has_waited { SHORT_LIMIT } else { origin.limit.unwrap_or(self.limit) };
        let reply = client.call(&request, limit.min(self.limit)).await;
        let is_frozen = origin.limit.is_none() && matches!(reply, Err(ClientError::TimedOut(_)));
        self.timed_out = is_frozen.then(Instant::now);

        let reply = reply?;
        if origin.wants_news {
            if origin.project.is_none()
                && (self.pinned.is_some() || request.caller.directory.is_some())
            {
                self.usual_project = reply.project.as_deref().map(str::to_lowercase);
            }
            self.heard.insert(self.news_key(origin), reply.heard);
        }
        let aside = Aside {
            project: reply.project,
            news: reply.news,
            notes: reply.notes,
            arrival: reply.heard,
        };
        Ok((reply.answer.try_into()?, aside))
    }

    fn caller(&mut self, origin: &Origin) -> Result<Caller, Refusal> {
        let parse = |project: &Option<String>| {
            project
                .as_deref()
                .map_or(Ok(None), ProjectRef::parse)
                .map_err(|cause| cause.to_string())
        };
        let named = match parse(&origin.project)? {
            None => parse(&self.pinned)?,
            named => named,
        };
        let heard = self.heard.get(&self.news_key(origin)).or(self.heard.get(&None));
        let heard =
            heard.map_or(NewsCursor::Since(self.started), |&arrival| NewsCursor::Through(arrival));
        Ok(Caller {
            client: origin.client.clone(),
            conversation: self.conversation.clone(),
            named,
            directory: self.whereabouts.place().cloned(),
            own_foci: self.own_foci.clone(),
            heard: origin.wants_news.then_some(heard),
            sync: self.sync.clone(),
        })
    }

    fn news_key(&self, origin: &Origin) -> Option<String> {
        let named = origin.project.as_deref().map(str::to_lowercase);
        named.filter(|named| Some(named) != self.usual_project.as_ref())
    }
}
