//! What a client's hooks tell its model unasked: usually nothing, and nothing twice.

use std::{
    cmp::Reverse,
    path::Path,
    time::{Duration, Instant},
};

use parking_lot::{MappedMutexGuard, MutexGuard};
use protocol::{
    EntryId, Time,
    wire::{Answer, Brief, BriefingScope, HookEvent, Kind, NewsCursor, Reminder},
};

use super::{conversations::Conversation, reads, service::RequestContext};
use crate::memory::{
    Memory, Refusal, Slot,
    entry::{self, Entry, Link, Rel},
    news, paths,
    views::Extent,
    writing,
};

const MOST_NEWS: usize = 6;
const MOST_FOR_A_FILE: usize = 8;
/// How long a prompt waits for a project's first indexing, which then goes on in the background.
const INDEX_LIMIT: Duration = Duration::from_secs(1);
/// A client runs the hooks of one event together.
const SAME_EVENT: Duration = Duration::from_secs(10);

pub fn handle(visit: &mut RequestContext, event: HookEvent) -> Result<Answer, Refusal> {
    let store = &visit.service.store;
    Ok(match event {
        HookEvent::Start { source, via_plugin } => match start(visit, source, via_plugin) {
            true => reads::brief(
                visit,
                &Brief { scope: BriefingScope::Current, query: None, cursor: None },
            )?
            .into(),
            false => ().into(),
        },
        HookEvent::Prompt(prompt) => {
            visit.service.index(&visit.scope, Some(Instant::now() + INDEX_LIMIT));
            at_prompt(visit, &store.memory(), prompt).into()
        }
        HookEvent::Edit { files } => before_edit(visit, &store.memory(), &files).into(),
        HookEvent::Saw { ids } => {
            let memory = store.memory();
            let named = ids.iter().flat_map(|id| memory.named_by(id));
            conversation(visit, &memory).seen.extend(named.map(|slot| memory[slot].entry.id));
            ().into()
        }
    })
}

/// Starts the conversation afresh. False when the other copy of the hook has just done so.
fn start(visit: &RequestContext, source: String, via_plugin: bool) -> bool {
    let memory = visit.service.store.memory();
    let mut conversation = conversation(visit, &memory);
    let now = Time::now();
    let is_repeat = conversation.briefed.take().is_some_and(|(when, why, how)| {
        now.since(when) < SAME_EVENT && why == source && how != via_plugin
    });
    if !is_repeat {
        conversation.heard = memory.last_arrival();
        conversation.seen.clear();
        conversation.told_before_edit.clear();
        conversation.briefed = Some((now, source, via_plugin));
    }
    !is_repeat
}

fn at_prompt(visit: &RequestContext, memory: &Memory, prompt: String) -> Reminder {
    let RequestContext { service, scope, caller, .. } = visit;
    let asked =
        Entry { text: prompt, ..Entry::new(EntryId::random(), entry::Kind::Question, Time::now()) };
    let is_ready = reads::is_index_ready(visit, memory);
    let bearing =
        if is_ready { service.searcher.related(memory, scope, &asked) } else { Vec::new() };

    let mut conversation = conversation(visit, memory);
    let heard =
        NewsCursor::Through(std::mem::replace(&mut conversation.heard, memory.last_arrival()));
    let is_fact = |&slot: &Slot| !memory[slot].is_speculative();
    let unheard = news::unheard(memory, scope, heard, &caller.conversation).filter(is_fact);
    let mut news: Vec<Slot> =
        unheard.filter(|&it| !conversation.seen.contains(&memory[it].entry.id)).collect();
    news.sort_by_key(|&slot| urgency(memory, slot));
    let left_out = news.len().saturating_sub(MOST_NEWS) as u32;
    news.truncate(MOST_NEWS);

    let mut tell = |slots: Vec<Slot>| {
        let unseen =
            slots.into_iter().filter(|&slot| conversation.seen.insert(memory[slot].entry.id));
        unseen.map(|slot| memory.view(slot, Extent::RESULT)).collect()
    };
    Reminder { news: tell(news), relevant: tell(bearing), left_out }
}

/// What changes something that the conversation may rely on comes first.
fn urgency(memory: &Memory, slot: Slot) -> (bool, bool) {
    let overturns =
        |link: &Link| matches!(link.rel, Rel::Supersedes | Rel::Challenges | Rel::Retires);
    let is_weighty = memory[slot].is(Kind::Decision) || memory[slot].is(Kind::Handoff);
    (!memory[slot].entry.links.iter().any(overturns), !is_weighty)
}

fn before_edit(visit: &RequestContext, memory: &Memory, files: &[String]) -> Reminder {
    // Without a project, a relative path could be any repository's.
    let Some(place) = writing::worktree(visit.caller) else { return Reminder::default() };
    let mut tied = Vec::new();
    for file in files.iter().filter_map(|file| paths::normalise(file, Some(place))) {
        // `db.rs` may be short for `src/db.rs`, unless it is a file of its own.
        let is_meant =
            |path: &&str| file.starts_with(path) || !Path::new(&place.root).join(path).exists();
        for path in paths::covering(&file).filter(is_meant) {
            let slots = visit.scope.each_shelf(memory).flat_map(|shelf| shelf.tied_to(path));
            let in_force = slots.filter(|&&slot| memory[slot].in_force());
            tied.extend(in_force.map(|&slot| (!file.ends_with(path), slot)));
        }
    }
    // The file's own entries come before its directory's.
    tied.sort_by_key(|&(is_directory, slot)| (is_directory, Reverse(memory[slot].order())));

    let mut conversation = conversation(visit, memory);
    let untold = tied.into_iter().map(|(_, slot)| slot);
    let mut untold: Vec<Slot> =
        untold.filter(|&it| conversation.told_before_edit.insert(memory[it].entry.id)).collect();
    let left_out = untold.len().saturating_sub(MOST_FOR_A_FILE) as u32;
    untold.truncate(MOST_FOR_A_FILE);
    conversation.seen.extend(untold.iter().map(|&slot| memory[slot].entry.id));
    let bearing = untold.into_iter().map(|slot| memory.view(slot, Extent::RESULT)).collect();
    Reminder { news: Vec::new(), relevant: bearing, left_out }
}

fn conversation<'a>(
    visit: &RequestContext<'a>,
    memory: &Memory,
) -> MappedMutexGuard<'a, Conversation> {
    let conversations = visit.service.conversations.lock();
    MutexGuard::map(conversations, |all| all.get(&visit.caller.conversation, memory.last_arrival()))
}
