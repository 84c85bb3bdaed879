//! The resources. Their URIs and bodies are those of the servers that we replace.

use std::{collections::BTreeSet, time::Duration};

use protocol::{
    Home, text,
    wire::{Call, EntryView, FocusHistory, Kind, Page, Search, Status},
};
use rmcp::{
    ErrorData,
    model::{
        ListResourceTemplatesResult, ListResourcesResult, ReadResourceResult, Resource,
        ResourceContents, ResourceTemplate,
    },
};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::MutexGuard;

use crate::{
    connection::{Connection, RequestError, RequestOptions},
    results::{
        budget::{self, Fitted, to_json},
        record::{Record, WholeRecord},
    },
    toolkit::Group,
};

const MIME_TYPE: &str = "application/json";
const FOCUS: &str = "thinking-partner://current-focus";
const BRIDGE: &str = "thinking-partner://conversation-bridge";
const DECISIONS: &str = "thinking-partner://recent-decisions";
const ENTRY: &str = "thinking-partner://entry/";
const THOUGHT: &str = "thought://";

const THOUGHTS_ON_A_PAGE: u32 = 50;
/// Clients list resources as they start, and must not be kept waiting.
const FIRST_PAGE_LIMIT: Duration = Duration::from_millis(400);
const FIRST_THOUGHTS: &str = "thoughts";
const RECORD_BYTES: usize = 3000;
const DECISIONS_SHOWN: u32 = 10;
const HANDOFFS_SHOWN: u32 = 3;
const QUESTIONS_SHOWN: u32 = 100;

/// The URI, name and description of each resource that is always there.
const FIXED: [(&str, &str, &str); 3] = [
    (FOCUS, "Current focus", "What the work is about now"),
    (BRIDGE, "Conversation bridge", "The focus, open handoffs and open questions"),
    (DECISIONS, "Recent decisions", "The ten newest decisions in force"),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Bridge {
    current_focus: Value,
    recent_bridges: Vec<Fitted>,
    pending_questions: Vec<Value>,
}

/// `connection` is awaited only if the broker is needed.
pub async fn list(
    groups: &[Group],
    cursor: Option<String>,
    connection: impl Future<Output = MutexGuard<'_, Connection>>,
) -> Result<ListResourcesResult, ErrorData> {
    let is_first = cursor.is_none();
    let mut listing = ListResourcesResult::with_all_items(Vec::new());
    if is_first && groups.contains(&Group::Memory) {
        listing.resources.extend(FIXED.map(|(uri, name, about)| describe(uri, name, about)));
    }
    if !groups.contains(&Group::Thoughts) || !Home::locate().is_ok_and(|home| home.store().exists())
    {
        return Ok(listing);
    }

    let search = Search {
        kinds: vec![Kind::Thought],
        limit: THOUGHTS_ON_A_PAGE,
        cursor: cursor.filter(|cursor| cursor != FIRST_THOUGHTS),
        ..Search::default()
    };
    let timeout = is_first.then_some(FIRST_PAGE_LIMIT);
    let options = RequestOptions { timeout, ..RequestOptions::without_news("") };
    match connection.await.request::<Page>(&options, Call::Search(search)).await {
        Ok((page, _)) => {
            let thoughts =
                page.hits.iter().map(|hit| describe_thought(&hit.entry.id.short(), &hit.excerpt));
            listing.resources.extend(thoughts);
            if page.total as usize > page.hits.len() {
                listing.next_cursor = page.hits.last().map(|last| last.cursor.clone());
            }
        }
        Err(_) if is_first => listing.next_cursor = Some(FIRST_THOUGHTS.into()),
        Err(error) => return Err(ErrorData::invalid_params(error.to_string(), None)),
    }
    Ok(listing)
}

pub fn templates() -> ListResourceTemplatesResult {
    let template = |start: &str, name: &str| {
        ResourceTemplate::new(format!("{start}{{id}}"), name).with_mime_type(MIME_TYPE)
    };
    ListResourceTemplatesResult::with_all_items(vec![
        template(THOUGHT, "A thought"),
        template(ENTRY, "Any entry, with its links"),
    ])
}

pub fn describe_thought(id: &str, preview: &str) -> Resource {
    describe(&format!("{THOUGHT}{id}"), &format!("Thought {id}"), &text::headline(preview))
}

fn describe(uri: &str, name: &str, description: &str) -> Resource {
    Resource::new(uri, name).with_description(description).with_mime_type(MIME_TYPE)
}

pub async fn read(connection: &mut Connection, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let mut reader = Reader::new(connection);
    let body = reader.body(uri).await?;
    let mut contents =
        vec![ResourceContents::text(body.to_string(), uri).with_mime_type(MIME_TYPE)];
    // The bodies have fixed shapes, so the broker's notes follow as texts of their own.
    contents.extend(reader.notes.into_iter().map(|note| ResourceContents::text(note, uri)));
    Ok(ReadResourceResult::new(contents))
}

/// The body, and an arrival number that it is no older than.
pub async fn body(connection: &mut Connection, uri: &str) -> Result<(Value, u64), ErrorData> {
    let mut reader = Reader::new(connection);
    Ok((reader.body(uri).await?, reader.arrival))
}

struct Reader<'a> {
    connection: &'a mut Connection,
    options: RequestOptions,
    arrival: u64,
    notes: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    fn new(connection: &'a mut Connection) -> Self {
        let options = RequestOptions::without_news("");
        Self { connection, options, arrival: u64::MAX, notes: BTreeSet::new() }
    }

    async fn body(&mut self, uri: &str) -> Result<Value, ErrorData> {
        Ok(match uri {
            FOCUS => self.focus().await?,
            DECISIONS => to_json(&self.in_force(Kind::Decision, DECISIONS_SHOWN).await?),
            BRIDGE => to_json(&self.bridge().await?),
            _ => self.entry(uri).await?,
        })
    }

    async fn focus(&mut self) -> Result<Value, ErrorData> {
        let call = Call::FocusHistory { limit: 0, cursor: None };
        let (history, meta) =
            self.connection.request::<FocusHistory>(&self.options, call).await.map_err(failed)?;
        self.arrival = self.arrival.min(meta.arrival);
        self.notes.extend(meta.notes);
        let project = meta.project.as_deref();
        Ok(to_json(&history.current.as_ref().map(|focus| Record::new(focus, project))))
    }

    async fn bridge(&mut self) -> Result<Bridge, ErrorData> {
        let current_focus = self.focus().await?;
        let recent_bridges = self.in_force(Kind::Handoff, HANDOFFS_SHOWN).await?;
        let questions = self.in_force(Kind::Question, QUESTIONS_SHOWN).await?;
        let texts = questions.iter().map(|record| to_json(record)["question"].take());
        Ok(Bridge { current_focus, recent_bridges, pending_questions: texts.collect() })
    }

    async fn in_force(&mut self, kind: Kind, limit: u32) -> Result<Vec<Fitted>, ErrorData> {
        let statuses = vec![Status::Standing, Status::Challenged, Status::Open];
        let search =
            Search { kinds: vec![kind], statuses, limit, whole: true, ..Search::default() };
        let call = Call::Search(search);
        let (page, meta) =
            self.connection.request::<Page>(&self.options, call).await.map_err(failed)?;
        self.arrival = self.arrival.min(meta.arrival);
        self.notes.extend(meta.notes);
        let records = page.hits.iter().map(|hit| Record::new(&hit.entry, meta.project.as_deref()));
        Ok(records.map(|record| budget::fit(&record, RECORD_BYTES)).collect())
    }

    async fn entry(&mut self, uri: &str) -> Result<Value, ErrorData> {
        let not_found = |why: String| {
            let data = Value::from_iter([("uri", text::headline(uri))]);
            ErrorData::resource_not_found(why, Some(data))
        };
        if !uri.starts_with(THOUGHT) && !uri.starts_with(ENTRY) {
            let all = format!("{FOCUS}, {BRIDGE}, {DECISIONS}, {ENTRY}{{id}} and {THOUGHT}{{id}}");
            return Err(not_found(format!("There is no such resource. There are {all}.")));
        }
        let call = Call::Read { ids: vec![uri.to_owned()] };
        let reply = self.connection.request::<Vec<EntryView>>(&self.options, call).await;
        let (entries, meta) = reply.map_err(|error| not_found(error.to_string()))?;
        self.arrival = meta.arrival;
        self.notes.extend(meta.notes);
        match entries.first() {
            Some(entry) if entry.kind == Kind::Thought || uri.starts_with(ENTRY) => {
                Ok(to_json(&WholeRecord::new(entry)))
            }
            _ => Err(not_found(format!("That is no thought; use {ENTRY}{{id}}."))),
        }
    }
}

pub fn failed(error: RequestError) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
