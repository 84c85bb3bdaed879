//! What a client's hooks tell its model unasked: usually nothing, and nothing twice.

use std::{cmp::Reverse, time::Duration};

use parking_lot::{MappedMutexGuard, MutexGuard};
use protocol::{
    EntryId, Time,
    wire::{Answer, Brief, Heard, HookEvent, Kind, Reminder, Scope},
};

use super::{conversations::Conversation, reads, service::Visit};
use crate::memory::{
    Memory, Refusal, Slot,
    entry::{self, Entry},
    news, paths,
    views::Extent,
    writing,
};

const MOST_NEWS: usize = 6;
const MOST_FOR_A_FILE: usize = 6;
/// A client runs the hooks of one event together.
const SAME_EVENT: Duration = Duration::from_secs(10);

pub fn handle(visit: &mut Visit, event: HookEvent) -> Result<Answer, Refusal> {
    let store = &visit.service.store;
    Ok(match event {
        HookEvent::Start { source, via_plugin } => match start(visit, source, via_plugin) {
            true => {
                reads::brief(visit, &Brief { scope: Scope::Current, query: None, cursor: None })?
                    .into()
            }
            false => ().into(),
        },
        HookEvent::Prompt(prompt) => at_prompt(visit, &store.memory(), prompt).into(),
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
fn start(visit: &Visit, source: String, via_plugin: bool) -> bool {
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

fn at_prompt(visit: &Visit, memory: &Memory, prompt: String) -> Reminder {
    let Visit { service, reach, caller, .. } = visit;
    let asked =
        Entry { text: prompt, ..Entry::new(EntryId::random(), entry::Kind::Question, Time::now()) };
    let is_ready = reads::is_index_ready(visit, memory);
    let bearing =
        if is_ready { service.searcher.related(memory, reach, &asked) } else { Vec::new() };

    let mut conversation = conversation(visit, memory);
    let heard = Heard::Through(std::mem::replace(&mut conversation.heard, memory.last_arrival()));
    let is_fact =
        |&slot: &Slot| !memory[slot].is(Kind::Thought) && !memory[slot].is(Kind::Reflection);
    let unheard = news::unheard(memory, reach, heard, &caller.conversation).filter(is_fact);
    let mut news: Vec<Slot> =
        unheard.filter(|&it| !conversation.seen.contains(&memory[it].entry.id)).collect();
    let more_news = news.len().saturating_sub(MOST_NEWS) as u32;
    news.truncate(MOST_NEWS);

    let mut tell = |slots: Vec<Slot>| {
        let unseen =
            slots.into_iter().filter(|&slot| conversation.seen.insert(memory[slot].entry.id));
        unseen.map(|slot| memory.view(slot, Extent::RESULT)).collect()
    };
    Reminder { news: tell(news), more_news, bearing: tell(bearing) }
}

fn before_edit(visit: &Visit, memory: &Memory, files: &[String]) -> Reminder {
    let mut tied: Vec<Slot> = Vec::new();
    for file in
        files.iter().filter_map(|file| paths::normalise(file, writing::worktree(visit.caller)))
    {
        for shelf in visit.reach.each_shelf(memory) {
            tied.extend(paths::covering(&file).flat_map(|path| shelf.tied_to(path)));
        }
    }
    // Without a project, a relative path could be any repository's.
    tied.retain(|&slot| memory[slot].in_force() && visit.reach.project.is_some());
    tied.sort_by_key(|&slot| (memory[slot].kind, Reverse(memory[slot].order())));
    tied.dedup();
    tied.truncate(MOST_FOR_A_FILE);

    let mut conversation = conversation(visit, memory);
    tied.retain(|&slot| conversation.told_before_edit.insert(memory[slot].entry.id));
    conversation.seen.extend(tied.iter().map(|&slot| memory[slot].entry.id));
    let bearing = tied.into_iter().map(|slot| memory.view(slot, Extent::RESULT)).collect();
    Reminder { bearing, ..Reminder::default() }
}

fn conversation<'a>(visit: &Visit<'a>, memory: &Memory) -> MappedMutexGuard<'a, Conversation> {
    let conversations = visit.service.conversations.lock();
    MutexGuard::map(conversations, |all| all.get(&visit.caller.conversation, memory.last_arrival()))
}
