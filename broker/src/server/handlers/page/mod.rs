//! What the page reads and does. The live page fetches a little at a time, and the static page
//! gets everything at once.

mod actions;
mod batch;
mod entries;
mod lists;
mod navigator;
mod opening;
mod outline;
mod search;
mod snapshot;

use protocol::wire::{Answer, Document, PageCall, PageQuery};
use serde::Serialize;

use self::{
    batch::Batch,
    navigator::{Navigator, Shown},
};
use super::briefing;
use crate::{
    export::page::{self, data},
    memory::{Refusal, Slot, lookup},
    server::{context::RequestContext, error::CallError},
};

pub fn handle(context: &mut RequestContext, call: PageCall) -> Result<Answer, CallError> {
    // The page goes from project to project, but the caller's news stays that of its own.
    let own = (context.caller.clone(), context.scope.clone(), context.partition.clone());
    let answer = answer(context, call);
    (context.caller, context.scope, context.partition) = own;
    answer
}

fn answer(context: &mut RequestContext, call: PageCall) -> Result<Answer, CallError> {
    let document = match call {
        PageCall::Html => page::render(None),
        PageCall::Version => data::json(&Version { version: version(context) }),
        PageCall::Snapshot => data::json(&snapshot::take(context)?),
        PageCall::Read { project, query } => read(context, project.as_deref(), query)?,
        PageCall::Open { id } => return Ok(opening::open(context, id.as_deref())?.into()),
        PageCall::Act { id, body, movement } => {
            return Ok(actions::act(context, id, *body, movement)?.into());
        }
    };
    Ok(Document(document).into())
}

fn read(
    context: &mut RequestContext,
    key: Option<&str>,
    query: PageQuery,
) -> Result<String, Refusal> {
    let navigator = Navigator::new(context);
    let mut shown = key.map_or(Ok(navigator.own), |key| navigator.find(context, key))?;
    if let PageQuery::Entry { id, .. } = &query {
        shown = Shown::holding(context, id).unwrap_or(shown);
    }
    navigator.show(context, shown);
    Ok(match query {
        PageQuery::Outline => data::json(&outline::of(context, &navigator, shown)),
        PageQuery::List(list) => data::json(&lists::page(context, &list)?),
        PageQuery::Entry { id, around } => data::json(&entry(context, &id, around)?),
        PageQuery::Patterns => data::json(&patterns(context, shown)),
    })
}

#[derive(Serialize)]
struct Version {
    version: u64,
}

fn version(context: &RequestContext) -> u64 {
    context.service.store.catalog().last_arrival()
}

#[derive(Serialize)]
struct OneEntry {
    id: protocol::EntryId,
    entries: Vec<data::Entry>,
}

fn entry(context: &mut RequestContext, typed: &String, around: u32) -> Result<OneEntry, Refusal> {
    context.include_projects_of([typed]);
    let memory = context.memory();
    let slot = lookup::find_hidden_too(&memory, &context.scope, typed)?;
    let id = memory[slot].id;
    if memory[slot].purged {
        return Err(Refusal::Purged(id));
    }
    let mut batch = Batch::new(context, &memory);
    batch.add_whole(slot);
    batch.add_leads(&[slot]);
    batch.add_neighbours(&[slot], |_| true);
    batch.add_families(&[slot], around);
    Ok(OneEntry { id, entries: batch.entries })
}

#[derive(Serialize)]
struct Patterns {
    patterns: Vec<data::Pattern>,
    entries: Vec<data::Entry>,
}

fn patterns(context: &mut RequestContext, shown: Shown) -> Patterns {
    let patterns = {
        let memory = context.memory();
        let alike = briefing::alike_findings(context, &memory);
        snapshot::patterns(context, &memory, &alike, shown)
    };
    // A finding may recur in other projects.
    let cited = patterns.iter().flat_map(|pattern| &pattern.entries);
    context.include_projects_of(&Vec::from_iter(cited.map(ToString::to_string)));

    let memory = context.memory();
    let evidence = |pattern: &data::Pattern| -> Vec<Slot> {
        pattern.entries.iter().filter_map(|&id| memory.slot(id)).collect()
    };
    let mut batch = Batch::new(context, &memory);
    batch.reserve(data::json(&patterns).len());
    batch.add_in_turns(&Vec::from_iter(patterns.iter().map(evidence)));
    Patterns { entries: batch.entries, patterns }
}
