//! The tools that read the record.

use protocol::{
    Time, text,
    wire::{Brief, Briefing, BriefingScope, Call, EntryView, FocusHistory, Hit, Page, Search},
};
use serde_json::{Value, json};

use super::{Outcome, ToolCall};
use crate::{
    link::Refusal,
    results::{self, briefing, budget, records, whole},
};

const FOCUS_BYTES: usize = 2000;

pub async fn get_context(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let (query, cursor) = (call.arguments.take("query"), call.arguments.take("cursor"));
    // Whatever a briefing left out is in `all`, so every cursor leads there.
    let scope = call.arguments.word("scope").unwrap_or(BriefingScope::Current);
    let scope = if cursor.is_some() { BriefingScope::All } else { scope };
    let cursor = cursor.filter(|cursor| cursor != briefing::FIRST_PAGE);
    let brief = Call::Brief(Brief { scope, query, cursor: cursor.clone() });
    let (answer, mut aside) = call.link.ask::<Briefing>(&call.origin, brief).await?;
    let asked = briefing::Asked { scope, cursor: cursor.as_deref(), client: &call.origin.client };
    Ok(Outcome::Done(briefing::result(&answer, &mut aside, &asked)))
}

pub async fn get_focus_history(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let ask =
        Call::FocusHistory { limit: call.arguments.limit(), cursor: call.arguments.take("cursor") };
    let (history, aside) = call.link.ask::<FocusHistory>(&call.origin, ask).await?;
    let show = |focus: &EntryView| {
        budget::shrunk(records::record(focus, aside.project.as_deref()), FOCUS_BYTES)
    };
    let mut result = results::envelope("Focus history retrieved", &aside);
    result["currentFocus"] = json!(history.current.as_ref().map(show));
    let earlier = history.earlier.hits.iter().map(|hit| show(&hit.entry));
    budget::fill_page(&mut result, "history", &history.earlier, earlier);
    Ok(Outcome::Done(result))
}

pub async fn search_context(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let parse_since = |since: String| {
        Time::parse_since(&since).ok_or_else(|| {
            let since = text::headline(&since);
            format!("`since` must be a date such as 2026-01-31, a time, or an age such as 7d, and was {since:?}.")
        })
    };
    let search = Search {
        query: given.take("query"),
        kinds: Vec::from_iter(given.word("kind")),
        statuses: Vec::from_iter(given.word("status")),
        topic: given.take("topic"),
        file: given.take("file"),
        since: given.take("since").map(parse_since).transpose()?,
        limit: given.limit(),
        cursor: given.take("cursor"),
        ..Search::default()
    };
    let (page, aside) = call.link.ask::<Page>(&call.origin, Call::Search(search)).await?;
    let mut result =
        results::envelope(&text::count(page.total as usize, "match", "matches"), &aside);
    let hits = page.hits.iter().map(|hit| show_hit(hit, aside.project.as_deref()));
    budget::fill_page(&mut result, "hits", &page, hits);
    Ok(Outcome::Done(result))
}

fn show_hit(Hit { entry, excerpt, successor, .. }: &Hit, project: Option<&str>) -> Value {
    let mut hit = json!({
        "id": entry.id.short(),
        "kind": entry.kind,
        "status": entry.status,
        "date": entry.time.date(),
        "excerpt": excerpt,
    });
    if let Some(successor) = successor {
        hit["supersededBy"] = json!(successor.short());
    }
    records::label(&mut hit, entry, project);
    hit
}

pub async fn read_entries(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let read = Call::Read { ids: call.arguments.list("ids") };
    let (entries, aside) = call.link.ask::<Vec<EntryView>>(&call.origin, read).await?;
    let mut result = results::envelope("Entries read", &aside);
    let records: Vec<Value> = entries.iter().map(records::whole).collect();
    whole::fill(&mut result, &records, call.arguments.take("cursor").as_deref())?;
    Ok(Outcome::Done(result))
}
