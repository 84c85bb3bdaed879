//! A command's way to the broker. Commands are clients like any other, and never open the store.

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use protocol::{
    Client, ClientError, Home, Place, Word,
    wire::{
        Answer, Call, Caller, EntryView, Page, ProjectRef, Request, Search, SyncOptions,
        WrongAnswer,
    },
};
use tokio::runtime::Runtime;

const CALL_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args, Default)]
pub struct ProjectArg {
    /// A project's name or path, or * for all [default: this directory's]
    #[arg(long, value_name = "NAME_OR_PATH", global = true)]
    pub project: Option<String>,
}

#[derive(clap::Args)]
pub struct JsonArg {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

pub struct Link {
    pub home: Home,
    pub caller: Caller,
    /// How long a call may take.
    pub limit: Duration,
    /// The project that the last answer was about.
    pub project: Option<String>,
    /// What the broker has said besides its answers.
    pub notes: Vec<String>,
    client: Client,
    runtime: Runtime,
}

impl Link {
    /// Starts the broker at the first call, if need be.
    pub fn open(project: &ProjectArg) -> Result<Self> {
        let mut link = Self::with(Client::new)?;
        link.caller.directory = std::env::current_dir().ok().and_then(|here| Place::of(&here));
        if let Some(project) = &project.project {
            link.caller.named = Some(parse_project(project)?);
        }
        Ok(link)
    }

    /// Never starts a broker. A call then fails with [`ClientError::NotRunning`].
    pub fn passive() -> Result<Self> {
        Self::with(Client::passive)
    }

    fn with(client: fn(Home) -> Client) -> Result<Self> {
        let home = Home::locate()?;
        Ok(Self {
            caller: Caller {
                client: "terminal".into(),
                sync: SyncOptions::from_env(),
                ..Caller::default()
            },
            limit: CALL_LIMIT,
            project: None,
            notes: Vec::new(),
            client: client(home.clone()),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            home,
        })
    }

    pub fn ask<T: TryFrom<Answer, Error = WrongAnswer>>(
        &mut self,
        call: Call,
    ) -> Result<T, ClientError> {
        let request = Request { caller: self.caller.clone(), call };
        let mut reply = self.runtime.block_on(self.client.call(&request, self.limit))?;
        self.project = reply.project;
        self.notes.append(&mut reply.notes);
        Ok(reply.answer.try_into()?)
    }

    /// The whole entry that `id` names.
    pub fn entry(&mut self, id: &str) -> Result<EntryView> {
        let entries: Vec<EntryView> = self.ask(Call::Read { ids: vec![id.to_owned()] })?;
        Ok(entries.into_iter().next().ok_or(WrongAnswer)?)
    }

    /// Up to `search.limit` hits, over as many pages as the broker needs for them.
    pub fn search(&mut self, mut search: Search) -> Result<Page> {
        let mut found: Page = self.ask(Call::Search(search.clone()))?;
        let wanted = search.limit.min(found.total) as usize;
        while let Some(last) = found.hits.last().filter(|_| found.hits.len() < wanted) {
            search.cursor = Some(last.cursor.clone());
            search.limit = (wanted - found.hits.len()) as u32;
            let page: Page = self.ask(Call::Search(search.clone()))?;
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

    /// Stops the broker and waits. False when none ran.
    pub fn stop(&self) -> Result<bool, ClientError> {
        self.runtime.block_on(protocol::stop(&self.home, self.limit))
    }
}

pub fn parse_project(text: &str) -> Result<ProjectRef> {
    let parsed = ProjectRef::parse(text).map_err(anyhow::Error::msg)?;
    parsed.ok_or_else(|| anyhow!("{text:?} is no project; give a project's name or directory"))
}

/// Reads an argument that is one of an enum's words.
pub fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::WORDS)
        .try_map(|word| W::from_word(&word).ok_or("not a known word"))
}
