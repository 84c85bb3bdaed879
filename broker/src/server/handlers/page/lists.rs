//! One page of a list. Unless it is filtered by more than kind, it costs the same at any size.

use std::collections::BTreeMap;

use protocol::{
    EntryId,
    wire::{self, PageList, PageSet},
};
use serde::Serialize;

use super::{batch::Batch, entries, search};
use crate::{
    export::page::data,
    memory::{
        Memory, Node, Refusal, Slot, Status, entry::Kind, listing::Filter, lists::List,
        projects::Scope, reading_order,
    },
    server::{context::RequestContext, convert},
};

const LONGEST_PAGE: usize = 200;
/// What an id takes in `ids`, and again as a key of `excerpts`.
const ID_BYTES: usize = 2 * 29;

#[derive(Serialize)]
pub struct ListPage {
    ids: Vec<EntryId>,
    /// Of the whole list, whichever page this is.
    total: usize,
    next: Option<String>,
    entries: Vec<data::Entry>,
    excerpts: BTreeMap<EntryId, String>,
}

/// A list from its cursor on, as far as it was asked for.
pub struct Listed {
    pub items: Vec<Item>,
    pub total: usize,
}

pub struct Item {
    pub slot: Slot,
    /// Why it matched the query.
    pub excerpt: Option<String>,
}

pub fn page(context: &RequestContext, asked: &PageList) -> Result<ListPage, Refusal> {
    let (filter, scope) = (filter(asked), &context.scope);
    let limit = (asked.limit as usize).clamp(1, LONGEST_PAGE);
    let (query, cursor) = (asked.query.as_deref(), asked.cursor.as_deref());
    // A list by time goes on after an entry, so that new ones do not shift it. Others count.
    let goes_by_time = asked.set.is_none() && query.is_none();
    let skipped = match cursor {
        Some(count) if !goes_by_time => count.parse::<u32>().or(Err(Refusal::BadCursor))? as usize,
        _ => 0,
    };
    let closeness = match (asked.set, query) {
        (None, Some(query)) => {
            context.partition.index(scope);
            context.service.meaning.closeness(query)
        }
        _ => None,
    };

    let memory = context.memory();
    // One more than the limit tells whether another page follows.
    let most = skipped + limit + 1;
    let Listed { items, total } = match (asked.set, query) {
        (Some(set), _) => of_set(&memory, scope, set, &filter, query, most),
        (None, Some(query)) => {
            search::ranked(context, &memory, query, closeness.as_ref(), &filter, most)?
        }
        (None, None) => by_time(&memory, scope, &filter, cursor, most)?,
    };

    let available = items.len().saturating_sub(skipped);
    let mut batch = Batch::new(context, &memory);
    let (mut slots, mut excerpts) = (Vec::new(), BTreeMap::new());
    for Item { slot, excerpt } in items.into_iter().skip(skipped).take(limit) {
        batch.reserve(ID_BYTES + data::json(&excerpt).len());
        if !batch.add(slot) {
            break;
        }
        slots.push(slot);
        excerpts.extend(excerpt.map(|excerpt| (memory[slot].id, excerpt)));
    }
    if asked.around > 0 {
        batch.add_leads(&slots);
    }
    batch.add_neighbours(&slots, entries::is_evidence);
    if asked.around > 0 {
        batch.add_families(&slots, asked.around);
    }
    batch.add_neighbours(&slots, |_| true);

    let ids = memory.ids(slots);
    let next = match ids.last() {
        _ if ids.len() == available => None,
        Some(last) if goes_by_time => Some(last.to_string()),
        _ => Some((skipped + ids.len()).to_string()),
    };
    Ok(ListPage { ids, total, next, entries: batch.entries, excerpts })
}

fn filter(asked: &PageList) -> Filter {
    let search = wire::Search {
        kinds: asked.kinds.clone(),
        statuses: Vec::from_iter(asked.status),
        topic: asked.topic.clone(),
        ..wire::Search::default()
    };
    let filter = convert::request::filter(&search, None, Default::default());
    Filter { client: asked.client.clone(), ..filter }
}

fn by_time(
    memory: &Memory,
    scope: &Scope,
    filter: &Filter,
    cursor: Option<&str>,
    most: usize,
) -> Result<Listed, Refusal> {
    let last = |cursor| memory.named_by(cursor).pop().ok_or(Refusal::BadCursor);
    let last = cursor.map(last).transpose()?;
    let is_in_force =
        !filter.statuses.is_empty() && filter.statuses.iter().all(|status| status.in_force());
    let list_of = if is_in_force { List::InForce } else { List::Visible };
    let list = scope.newest_of(memory, filter.wanted_kinds().map(list_of));
    // A question that is in force is open, so the open ones need no counting.
    let are_open_questions = filter.kinds == [Kind::Question]
        && filter.statuses == [Status::Open]
        && (&filter.topic, &filter.client) == (&None, &None);
    filter.load(memory, scope);
    let admits = |&slot: &Slot| filter.admits(&memory[slot]);
    let total = if filter.is_by_kind_alone() || are_open_questions {
        list.len()
    } else {
        list.clone().filter(admits).count()
    };
    Ok(Listed::new(reading_order::after(memory, list, last).filter(admits).take(most), total))
}

fn of_set(
    memory: &Memory,
    scope: &Scope,
    set: PageSet,
    filter: &Filter,
    query: Option<&str>,
    most: usize,
) -> Listed {
    let (slots, total): (Box<dyn Iterator<Item = Slot>>, usize) = match set {
        PageSet::Review => {
            let (slots, total) = under_review(memory, scope);
            (Box::new(slots), total)
        }
        PageSet::Pinned => {
            let pinned = scope.newest(memory, List::Pinned);
            (Box::new(reading_order::after(memory, pinned.clone(), None)), pinned.len())
        }
        PageSet::Forgotten => {
            let slots = restorable(memory, scope);
            let total = slots.len();
            (Box::new(slots.into_iter()), total)
        }
    };
    if query.is_none() && filter.kinds.is_empty() && filter.is_by_kind_alone() {
        return Listed::new(slots.take(most), total);
    }
    let admits = |&slot: &Slot| {
        filter.admits(&memory[slot])
            && query.is_none_or(|query| search::holds(&memory[slot], query))
    };
    let admitted: Vec<Slot> = slots.filter(admits).collect();
    Listed::new(admitted.iter().copied().take(most), admitted.len())
}

/// The decisions that need review and their number. Those that other entries dispute come first.
pub fn under_review<'a>(
    memory: &'a Memory,
    scope: &Scope,
) -> (impl Iterator<Item = Slot> + use<'a>, usize) {
    let (disputed, code) = (scope.newest(memory, List::UnderReview), &scope.code);
    let mut others = code.standing_under_review(memory);
    others.extend(code.elsewhere(memory).filter(|&slot| code.review(memory, slot).is_some()));
    others.retain(|&slot| scope.sees(&memory[slot]) && memory[slot].status != Status::Challenged);
    reading_order::sort(memory, &mut others);
    others.dedup();
    let total = disputed.len() + others.len();
    (reading_order::after(memory, disputed, None).chain(others), total)
}

fn restorable(memory: &Memory, scope: &Scope) -> Vec<Slot> {
    // A provocation's answer is hidden with it, and has no forgetting of its own to undo.
    let is_restorable = |node: &Node| {
        node.history().is_some_and(|history| !history.forgettings.is_empty())
            && !node.purged
            && scope.includes(node.project)
    };
    let mut slots: Vec<Slot> =
        memory.slots().filter(|&slot| is_restorable(&memory[slot])).collect();
    reading_order::sort(memory, &mut slots);
    slots
}

impl Listed {
    fn new(slots: impl Iterator<Item = Slot>, total: usize) -> Self {
        Self { items: slots.map(|slot| Item { slot, excerpt: None }).collect(), total }
    }
}
