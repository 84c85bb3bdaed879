//! Searching, listing and reading entries. These change nothing that another reader sees.

use protocol::wire::{EntryView, FocusHistory, Hit, News, NewsCursor, Page, Search};

use super::{files, projects};
use crate::{
    memory::{
        Refusal, Slot,
        entry::Kind,
        focus,
        listing::{self, Filter},
        lookup, news,
    },
    search,
    server::{
        context::RequestContext,
        convert::{
            self,
            view::{self, Extent, Viewer},
        },
        observing::Patience,
    },
};

const NEWS_HEADLINES: usize = 3;
/// A page of whole entries ends once it holds this many, or this much text.
const WHOLE_PAGE_ENTRIES: usize = 5000;
const WHOLE_PAGE_BYTES: usize = 4 << 20;

pub fn search(context: &mut RequestContext, search: &Search) -> Result<Page, Refusal> {
    let file = files::stored_forms(context, search.file.as_slice())?.into_iter().next();
    projects::note_if_unknown(context);
    if file.is_some() || search.whole {
        context.observe(Patience::Usual);
    } else {
        context.recall_observation();
    }
    let filter = convert::request::filter(search, file, context.scope.code.clone());
    let extent = if search.whole { Extent::WHOLE } else { Extent::GLANCE };
    let Some(query) = search.query.as_deref().filter(|query| !query.trim().is_empty()) else {
        if search.as_of.is_none() {
            context.include_projects_of(&search.cursor);
        }
        return list_newest(context, search, &filter, extent);
    };
    context.partition.index(&context.scope);
    let closeness = context.service.meaning.closeness(query);
    let search = search::Search {
        query,
        filter: &filter,
        limit: search.limit as usize,
        cursor: search.cursor.as_deref(),
        closeness: closeness.as_ref(),
    };
    let memory = context.partition.memory();
    let found = context.searcher().search(&memory, &context.scope, &search)?;
    if found.by_meaning_alone {
        let doubt = "No entry has these words. These are nearest in meaning, and may be unrelated.";
        context.notes.push(doubt.into());
    }
    let hit = |search::Hit { slot, excerpt, cursor }| Hit {
        excerpt,
        cursor,
        ..convert::reply::hit(Viewer::new(&memory, &context.scope), slot, extent)
    };
    Ok(Page { hits: found.hits.into_iter().map(hit).collect(), total: found.total as u32 })
}

fn list_newest(
    context: &RequestContext,
    search: &Search,
    filter: &Filter,
    extent: Extent,
) -> Result<Page, Refusal> {
    let (most_entries, most_bytes) = if search.whole {
        (WHOLE_PAGE_ENTRIES, WHOLE_PAGE_BYTES)
    } else {
        (usize::MAX, usize::MAX)
    };
    let (memory, limit) = (context.memory(), most_entries.min(search.limit as usize));
    let list = if search.forgotten { listing::forgotten } else { listing::newest };
    let page = list(&memory, &context.scope, filter, limit, search.cursor.as_deref())?;
    let mut bytes = 0;
    let has_room = |&slot: &Slot| {
        let had_room = bytes < most_bytes;
        bytes += memory[slot].entry().text.len() + memory[slot].entry().detail.len();
        had_room
    };
    let slots = page.slots.into_iter().take_while(has_room);
    let hits = slots
        .map(|slot| convert::reply::hit(Viewer::new(&memory, &context.scope), slot, extent))
        .collect();
    Ok(Page { hits, total: page.total as u32 })
}

pub fn focus_history(
    context: &mut RequestContext,
    limit: u32,
    cursor: Option<&str>,
) -> Result<FocusHistory, Refusal> {
    projects::note_if_unknown(context);
    let memory = context.memory();
    let earlier = listing::earlier_foci(&memory, &context.scope, limit as usize, cursor)?;
    let current = focus::current(&memory, &context.scope);
    Ok(convert::reply::focus_history(Viewer::new(&memory, &context.scope), current, earlier))
}

pub fn entries(context: &mut RequestContext, ids: &[String]) -> Result<Vec<EntryView>, Refusal> {
    context.include_projects_of(ids);
    context.observe(Patience::Usual);
    let memory = context.memory();
    let find = |typed: &String| lookup::find(&memory, &context.scope, "ids", typed, &Kind::SHOWN);
    ids.iter()
        .map(|typed| Ok(Viewer::new(&memory, &context.scope).entry(find(typed)?, Extent::WHOLE)))
        .collect()
}

/// The news since `cursor`, and the arrival number through which the caller has then heard.
pub fn news(context: &RequestContext, cursor: NewsCursor) -> (Option<News>, u64) {
    let (opened, arrival_then) = context.service.opened;
    let cursor = match cursor {
        NewsCursor::Through(arrival) => news::Cursor::after(arrival),
        NewsCursor::Since(started) => news::Cursor {
            heard: context.service.store.last_arrival_before(started).max(arrival_then),
            unobserved: started..opened,
        },
    };
    let memory = context.memory();
    let mut unheard = news::unheard(&memory, &context.scope, &context.caller, cursor);
    let latest = unheard.by_ref().take(NEWS_HEADLINES);
    let latest: Vec<_> = latest.map(|slot| view::mention(&memory[slot])).collect();
    let count = (latest.len() + unheard.count()) as u32;
    ((count > 0).then_some(News { count, latest }), memory.last_arrival())
}
