//! The resources. Their URIs and bodies are those of the servers that we replace.

use std::time::Duration;

use protocol::{
    Home, text,
    wire::{Call, EntryView, FocusHistory, Kind, Page, Search, Status},
};
use rmcp::ErrorData;
use serde_json::{Value, json};
use tokio::sync::MutexGuard;

use crate::{
    link::{Link, Origin},
    results::{budget, records},
    tools::Group,
};

pub const MIME_TYPE: &str = "application/json";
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

pub async fn list(
    groups: &[Group],
    cursor: Option<String>,
    turn: impl Future<Output = MutexGuard<'_, Link>>,
) -> Result<Value, ErrorData> {
    let fixed = [
        (FOCUS, "Current focus", "What the work is about now"),
        (BRIDGE, "Conversation bridge", "The focus, open handoffs and open questions"),
        (DECISIONS, "Recent decisions", "The ten newest decisions in force"),
    ];
    let fixed = fixed.iter().filter(|_| cursor.is_none() && groups.contains(&Group::Memory));
    let fixed = fixed.map(|(uri, name, about)| describe(uri, name, about));
    let mut listing = json!({"resources": fixed.collect::<Value>()});
    if !groups.contains(&Group::Thoughts) || !Home::locate().is_ok_and(|home| home.store().exists())
    {
        return Ok(listing);
    }

    let is_first = cursor.is_none();
    let cursor = cursor.filter(|cursor| cursor != FIRST_THOUGHTS);
    let search = Search {
        kinds: vec![Kind::Thought],
        limit: THOUGHTS_ON_A_PAGE,
        cursor,
        ..Search::default()
    };
    let origin = Origin { limit: is_first.then_some(FIRST_PAGE_LIMIT), ..Origin::quiet("") };
    match turn.await.ask::<Page>(&origin, Call::Search(search)).await {
        Ok((page, _)) => {
            let thoughts =
                page.hits.iter().map(|hit| describe_thought(&hit.entry.id.short(), &hit.excerpt));
            listing["resources"].as_array_mut().expect("it is a list").extend(thoughts);
            if let Some(last) = page.hits.last().filter(|_| page.total as usize > page.hits.len()) {
                listing["nextCursor"] = json!(last.cursor);
            }
        }
        Err(_) if is_first => listing["nextCursor"] = json!(FIRST_THOUGHTS),
        Err(refusal) => return Err(ErrorData::invalid_params(refusal, None)),
    }
    Ok(listing)
}

pub fn templates() -> Value {
    let template = |start: &str, name: &str| json!({"uriTemplate": format!("{start}{{id}}"), "name": name, "mimeType": MIME_TYPE});
    json!({"resourceTemplates": [template(THOUGHT, "A thought"), template(ENTRY, "Any entry, with its links")]})
}

pub fn link_to_thought(id: &str, preview: &Value) -> Value {
    let mut link = describe_thought(id, preview.as_str().unwrap_or_default());
    link["type"] = json!("resource_link");
    link
}

fn describe_thought(id: &str, preview: &str) -> Value {
    describe(&format!("{THOUGHT}{id}"), &format!("Thought {id}"), &text::headline(preview))
}

fn describe(uri: &str, name: &str, description: &str) -> Value {
    json!({"uri": uri, "name": name, "description": description, "mimeType": MIME_TYPE})
}

/// The body, and an arrival number that it is no older than.
pub async fn read(link: &mut Link, uri: &str) -> Result<(Value, u64), ErrorData> {
    let mut reader = Reader { link, origin: Origin::quiet(""), arrival: u64::MAX };
    let body = match uri {
        FOCUS => reader.focus().await?,
        DECISIONS => reader.in_force(Kind::Decision, 10).await?,
        BRIDGE => {
            let (focus, handoffs) =
                (reader.focus().await?, reader.in_force(Kind::Handoff, 3).await?);
            let questions = reader.in_force(Kind::Question, 100).await?;
            let questions =
                questions.as_array().into_iter().flatten().map(|it| it["question"].clone());
            json!({"currentFocus": focus, "recentBridges": handoffs, "pendingQuestions": questions.collect::<Value>()})
        }
        _ => reader.entry(uri).await?,
    };
    Ok((body, reader.arrival))
}

struct Reader<'a> {
    link: &'a mut Link,
    origin: Origin,
    arrival: u64,
}

impl Reader<'_> {
    async fn focus(&mut self) -> Result<Value, ErrorData> {
        let call = Call::FocusHistory { limit: 0, cursor: None };
        let (history, aside) =
            self.link.ask::<FocusHistory>(&self.origin, call).await.map_err(failed)?;
        self.arrival = self.arrival.min(aside.arrival);
        Ok(json!(history.current.map(|focus| records::record(&focus, aside.project.as_deref()))))
    }

    async fn in_force(&mut self, kind: Kind, limit: u32) -> Result<Value, ErrorData> {
        let statuses = vec![Status::Standing, Status::Challenged, Status::Open];
        let search =
            Search { kinds: vec![kind], statuses, limit, whole: true, ..Search::default() };
        let (page, aside) =
            self.link.ask::<Page>(&self.origin, Call::Search(search)).await.map_err(failed)?;
        self.arrival = self.arrival.min(aside.arrival);
        let records =
            page.hits.iter().map(|hit| records::record(&hit.entry, aside.project.as_deref()));
        Ok(records.map(|record| budget::shrunk(record, RECORD_BYTES)).collect())
    }

    async fn entry(&mut self, uri: &str) -> Result<Value, ErrorData> {
        let not_found = |why: String| {
            ErrorData::resource_not_found(why, Some(json!({"uri": text::headline(uri)})))
        };
        if !uri.starts_with(THOUGHT) && !uri.starts_with(ENTRY) {
            let all = format!("{FOCUS}, {BRIDGE}, {DECISIONS}, {ENTRY}{{id}} and {THOUGHT}{{id}}");
            return Err(not_found(format!("There is no such resource. There are {all}.")));
        }
        let call = Call::Read { ids: vec![uri.to_owned()] };
        let (entries, aside) =
            self.link.ask::<Vec<EntryView>>(&self.origin, call).await.map_err(not_found)?;
        self.arrival = aside.arrival;
        let entry = entries.first().filter(|it| it.kind == Kind::Thought || uri.starts_with(ENTRY));
        entry
            .map(records::whole)
            .ok_or_else(|| not_found(format!("That is no thought; use {ENTRY}{{id}}.")))
    }
}

fn failed(refusal: String) -> ErrorData {
    ErrorData::internal_error(refusal, None)
}
