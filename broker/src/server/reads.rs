//! Calls that only read. They change nothing that another reader sees.

use std::{sync::atomic::Ordering::Relaxed, thread};

use protocol::{
    Time, Word, text,
    wire::{Brief, Briefing, BriefingScope, EntryView, FocusHistory, Kind, Page, Pattern, Search},
};

use super::service::RequestContext;
use crate::{
    memory::{
        Memory, Refusal,
        briefing::{Briefer, Relevance},
        focus,
        listing::{self, Filter},
        lookup,
        patterns::{self, Depth},
        views::Extent,
    },
    search::Closeness,
};

/// A briefing indexes this many entries itself. More are left to the background.
const QUICK_TO_INDEX: usize = 3500;
/// Findings are compared with one another, so even a full report looks at no more.
const MOST_FINDINGS_COMPARED: usize = 20_000;

pub fn brief(visit: &mut RequestContext, brief: &Brief) -> Result<Briefing, Refusal> {
    note_unknown_project(visit);
    if brief.query.is_some() {
        visit.service.index(&visit.scope, None);
    }
    let query = brief.query.as_deref();
    let is_ranked = brief.scope == BriefingScope::Current && brief.cursor.is_none();
    let closeness = query.filter(|_| is_ranked).and_then(|it| visit.service.meaning.closeness(it));
    let memory = visit.service.store.memory();
    let briefer =
        Briefer { memory: &memory, scope: &visit.scope, caller: visit.caller, now: Time::now() };
    let mut briefing = match (brief.scope, &brief.cursor) {
        (_, Some(cursor)) => return briefer.all(Some(cursor)),
        (BriefingScope::All, None) => briefer.all(None)?,
        (BriefingScope::Recent, None) => briefer.recent(),
        (BriefingScope::Current, None) => {
            briefer.current(&relevance(visit, &memory, query, closeness.as_ref()))
        }
    };
    briefing.patterns = find_patterns(visit, &memory, Depth::BRIEFING);
    Ok(briefing)
}

fn relevance(
    visit: &RequestContext,
    memory: &Memory,
    query: Option<&str>,
    closeness: Option<&Closeness>,
) -> Relevance {
    let RequestContext { service, scope, caller, .. } = visit;
    let focus = focus::working(memory, scope, caller, Time::now()).map(|slot| &memory[slot].entry);
    let about = focus.map(|focus| format!("{} {}", focus.text, text::clip(&focus.detail, 600)));
    let is_ready = is_index_ready(visit, memory) || query.is_some();
    let text = query.or(about.as_deref()).filter(|_| is_ready);
    let scores = text
        .map(|text| service.searcher.relevant(memory, scope, text, closeness))
        .unwrap_or_default();
    Relevance { scores, is_query: query.is_some() }
}

/// Whether using the index now is quick. If it is not, this starts building it.
pub fn is_index_ready(visit: &RequestContext, memory: &Memory) -> bool {
    if visit.service.searcher.backlog(memory, &visit.scope) <= QUICK_TO_INDEX {
        return true;
    }
    if !visit.service.is_indexing.swap(true, Relaxed) {
        let (service, scope) = (visit.service.clone(), visit.scope.clone());
        let _ = thread::Builder::new().name("indexer".into()).spawn(move || {
            service.index(&scope, None);
            service.is_indexing.store(false, Relaxed);
        });
    }
    false
}

pub fn patterns(visit: &mut RequestContext) -> Vec<Pattern> {
    note_unknown_project(visit);
    find_patterns(visit, &visit.service.store.memory(), Depth::REPORT)
}

fn find_patterns(visit: &RequestContext, memory: &Memory, depth: Depth) -> Vec<Pattern> {
    let alike =
        visit.service.searcher.recurring(memory, depth.examined.min(MOST_FINDINGS_COMPARED));
    patterns::find(memory, &visit.scope, &alike, Time::now(), depth)
}

pub fn focus_history(
    visit: &mut RequestContext,
    limit: u32,
    cursor: Option<String>,
) -> Result<FocusHistory, Refusal> {
    note_unknown_project(visit);
    listing::focus_history(&visit.service.store.memory(), &visit.scope, limit, cursor.as_deref())
}

pub fn search(visit: &mut RequestContext, search: &Search) -> Result<Page, Refusal> {
    note_unknown_project(visit);
    let filter = Filter::new(search, visit.caller);
    let Some(query) = search.query.as_ref().filter(|query| !query.trim().is_empty()) else {
        return listing::newest(&visit.service.store.memory(), &visit.scope, &filter);
    };
    visit.service.index(&visit.scope, None);
    let closeness = visit.service.meaning.closeness(query);
    let (memory, searcher) = (visit.service.store.memory(), &visit.service.searcher);
    let found = searcher.search(&memory, &visit.scope, search, &filter, closeness.as_ref())?;
    if found.by_meaning_alone {
        let doubt = "No entry has these words. These are nearest in meaning, and may be unrelated.";
        visit.notes.push(doubt.into());
    }
    Ok(found.page)
}

pub fn entries(visit: &RequestContext, ids: &[String]) -> Result<Vec<EntryView>, Refusal> {
    let memory = visit.service.store.memory();
    let find = |id: &String| lookup::find(&memory, &visit.scope, "ids", id, Kind::ALL);
    ids.iter().map(|id| Ok(memory.view(find(id)?, Extent::WHOLE))).collect()
}

/// A misspelt name must not look like a project that holds nothing.
fn note_unknown_project(visit: &mut RequestContext) {
    let is_named = matches!(visit.caller.named, Some(protocol::wire::ProjectRef::Name(_)));
    let Some(project) = visit.scope.project.as_ref().filter(|it| it.is_new && is_named) else {
        return;
    };
    let memory = visit.service.store.memory();
    let known: Vec<_> =
        memory.projects().all().take(12).map(|(_, it)| text::one_line(&it.name, 40)).collect();
    if !known.is_empty() {
        let name = text::one_line(&project.name, 60);
        visit
            .notes
            .push(format!("Nothing is stored for {name:?} yet. Projects: {}.", known.join(", ")));
    }
}
