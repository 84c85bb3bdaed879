//! A command's connection to the broker. Commands never open the store themselves.

use std::time::Duration;

use anyhow::Result;
use protocol::{
    Client, ClientError, EntryId, Home, Place,
    wire::{
        Answer, Body, Call, Caller, EntryView, Exported, Page, Request, Search, SyncOptions, Write,
        Written, WrongAnswer,
    },
};
use tokio::runtime::Runtime;

use super::{
    args::{ProjectArg, parse_project},
    terminal,
};

const CALL_LIMIT: Duration = Duration::from_secs(60);

pub struct BrokerClient {
    pub home: Home,
    pub caller: Caller,
    /// How long a call may take.
    pub timeout: Duration,
    /// The project that the last answer was about.
    pub project: Option<String>,
    /// What the broker has said besides its answers, each once. They are printed on drop, so that
    /// no command can leave them out.
    pub notes: Vec<String>,
    client: Client,
    runtime: Runtime,
}

impl BrokerClient {
    /// Starts the broker at the first call, if need be.
    pub fn open(project: &ProjectArg) -> Result<Self> {
        let mut broker = Self::with(Client::new)?;
        broker.caller.directory = std::env::current_dir().ok().and_then(|here| Place::of(&here));
        if let Some(project) = &project.project {
            broker.caller.named = Some(parse_project(project)?);
        }
        Ok(broker)
    }

    /// Never starts a broker. A call then fails with [`ClientError::NotRunning`].
    pub fn passive() -> Result<Self> {
        Self::with(Client::passive)
    }

    fn with(client: fn(Home) -> Client) -> Result<Self> {
        let home = Home::locate()?;
        Ok(Self {
            caller: Caller {
                client: protocol::TERMINAL_CLIENT.into(),
                sync: SyncOptions::from_env(),
                ..Caller::default()
            },
            timeout: CALL_LIMIT,
            project: None,
            notes: Vec::new(),
            client: client(home.clone()),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            home,
        })
    }

    pub fn call<T: TryFrom<Answer, Error = WrongAnswer>>(
        &mut self,
        call: Call,
    ) -> Result<T, ClientError> {
        let request = Request { caller: self.caller.clone(), call };
        let reply = self.runtime.block_on(self.client.call(&request, self.timeout))?;
        self.project = reply.project;
        for note in reply.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(reply.answer.try_into()?)
    }

    /// Stores an entry, and notes what was redacted from it.
    pub fn write(&mut self, topic: Option<String>, body: Body) -> Result<Written> {
        let written: Written =
            self.call(Call::Write(Write { id: EntryId::random(), topic, body }))?;
        if !written.redacted.is_empty() {
            self.notes.push(format!("Redacted before storing: {}.", written.redacted.join(", ")));
        }
        Ok(written)
    }

    /// The whole entry that `id` names.
    pub fn entry(&mut self, id: &str) -> Result<EntryView> {
        let entries: Vec<EntryView> = self.call(Call::Read { ids: vec![id.to_owned()] })?;
        Ok(entries.into_iter().next().ok_or(WrongAnswer)?)
    }

    /// Up to `search.limit` hits, over as many pages as the broker needs for them.
    pub fn search(&mut self, mut search: Search) -> Result<Page> {
        let mut found: Page = self.call(Call::Search(search.clone()))?;
        let wanted = search.limit.min(found.total) as usize;
        while found.hits.len() < wanted
            && let Some(last) = found.hits.last()
        {
            search.cursor = Some(last.cursor.clone());
            search.limit = (wanted - found.hits.len()) as u32;
            let page: Page = self.call(Call::Search(search.clone()))?;
            if page.hits.is_empty() {
                break;
            }
            found.hits.extend(page.hits);
        }
        Ok(found)
    }

    /// Every visible entry that passes the filters of `search`, whole, newest first.
    pub fn all_entries(&mut self, search: Search) -> Result<Vec<EntryView>> {
        let found = self.search(Search { whole: true, limit: u32::MAX, ..search })?;
        Ok(found.hits.into_iter().map(|hit| hit.entry).collect())
    }

    /// Fails while the store is only partly rebuilt.
    pub fn ensure_exportable(&mut self) -> Result<()> {
        // No entry arrived after this, so the broker only makes its checks.
        let _: Exported = self.call(Call::Export { after: u64::MAX })?;
        Ok(())
    }

    /// Stops the broker and waits. False when none ran.
    pub fn stop(&self) -> Result<bool, ClientError> {
        self.runtime.block_on(protocol::stop(&self.home, self.timeout))
    }
}

impl Drop for BrokerClient {
    fn drop(&mut self) {
        terminal::print_notes(&self.notes);
    }
}
