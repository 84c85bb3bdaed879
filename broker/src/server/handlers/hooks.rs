//! What a client's hooks tell its model unasked: usually nothing, and nothing twice.

use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, MutexGuard};
use protocol::{
    EntryId, Time,
    wire::{Answer, Brief, HookEvent, Reminder},
};

use super::{briefing, files};
use crate::{
    memory::{
        Memory, Refusal, Slot,
        entry::{Entry, Kind, Link, Rel},
        news,
    },
    server::{
        context::RequestContext,
        conversations::{Conversation, Start},
        convert::view::Viewer,
        observing::Patience,
    },
};

const MOST_NEWS: usize = 6;
const MOST_FOR_A_FILE: usize = 8;
/// How long a prompt waits for a project's first indexing, which then goes on in the background.
const INDEX_LIMIT: Duration = Duration::from_secs(1);

pub fn handle(context: &mut RequestContext, event: HookEvent) -> Result<Answer, Refusal> {
    Ok(match event {
        HookEvent::Start { source, via_plugin } => {
            at_start(context, Start { time: Time::now(), source, via_plugin })?
        }
        HookEvent::Prompt(prompt) => at_prompt(context, prompt).into(),
        HookEvent::Edit { files } => before_edit(context, &files)?.into(),
        HookEvent::Saw { ids } => {
            let catalog = context.service.store.catalog();
            let named = ids.iter().flat_map(|typed| catalog.named_by(typed));
            let seen: Vec<EntryId> = named.map(|row| row.entry.id).collect();
            let last_arrival = catalog.last_arrival();
            drop(catalog);
            conversation(context, last_arrival).seen.extend(seen);
            ().into()
        }
    })
}

fn at_start(context: &mut RequestContext, start: Start) -> Result<Answer, Refusal> {
    let last_arrival = context.service.store.catalog().last_arrival();
    if !conversation(context, last_arrival).restart(start, last_arrival) {
        return Ok(().into());
    }
    Ok(briefing::brief(context, &Brief::default())?.into())
}

fn at_prompt(context: &mut RequestContext, prompt: String) -> Reminder {
    context.observe(Patience::Usual);
    let RequestContext { partition, scope, caller, .. } = &*context;
    partition.index(scope, Some(Instant::now() + INDEX_LIMIT));
    let memory = partition.memory();
    let mut relevant = Vec::new();
    if partition.is_index_ready(&memory, scope) {
        let blank = Entry::new(EntryId::random(), Kind::Question, Time::now());
        relevant = partition.searcher.related(&memory, scope, &Entry { text: prompt, ..blank });
        relevant.retain(|&slot| !scope.code.is_set_aside(&memory, slot));
    }

    let mut conversation = conversation(context, memory.last_arrival());
    let heard = std::mem::replace(&mut conversation.heard, memory.last_arrival());
    let mut news: Vec<Slot> = news::unheard(&memory, scope, caller, news::Cursor::after(heard))
        .filter(|&slot| !memory[slot].is_speculative())
        .filter(|&slot| !conversation.seen.contains(&memory[slot].entry.id))
        .collect();
    news.sort_by_key(|&slot| urgency(&memory, slot));
    let left_out = news.len().saturating_sub(MOST_NEWS) as u32;
    news.truncate(MOST_NEWS);

    let mut tell = |mut slots: Vec<Slot>| {
        slots.retain(|&slot| conversation.seen.insert(memory[slot].entry.id));
        Viewer::new(&memory, &context.scope).entries(slots)
    };
    Reminder { news: tell(news), relevant: tell(relevant), left_out }
}

/// What changes something that the conversation may rely on comes first.
fn urgency(memory: &Memory, slot: Slot) -> (bool, bool) {
    let overturns =
        |link: &Link| matches!(link.rel, Rel::Supersedes | Rel::Challenges | Rel::Retires);
    let is_weighty = memory[slot].is(Kind::Decision) || memory[slot].is(Kind::Handoff);
    (!memory[slot].entry.links.iter().any(overturns), !is_weighty)
}

fn before_edit(context: &mut RequestContext, files: &[String]) -> Result<Reminder, Refusal> {
    let mut untold = files::recall(context, files)?;
    let last_arrival = context.service.store.catalog().last_arrival();
    let mut conversation = conversation(context, last_arrival);
    untold.retain(|entry| conversation.told_before_edit.insert(entry.id));
    let left_out = untold.len().saturating_sub(MOST_FOR_A_FILE) as u32;
    untold.truncate(MOST_FOR_A_FILE);
    conversation.seen.extend(untold.iter().map(|entry| entry.id));
    Ok(Reminder { news: Vec::new(), relevant: untold, left_out })
}

fn conversation<'a>(
    context: &RequestContext<'a>,
    last_arrival: u64,
) -> MappedMutexGuard<'a, Conversation> {
    let conversations = context.service.conversations.lock();
    MutexGuard::map(conversations, |all| all.get(&context.caller.conversation, last_arrival))
}
