//! What a client's hooks tell its model unasked: usually nothing, and nothing twice.

use std::time::Duration;

use parking_lot::{MappedMutexGuard, MutexGuard};
use protocol::{
    EntryId, Time,
    wire::{Answer, Brief, Briefing, EntryView, HookEvent, Nudge, Reminder, Status},
};

use super::{briefing, files, nudges, placing, prompt};
use crate::{
    memory::{
        Memory, Refusal, Slot,
        entry::{Kind, Link, Rel},
        focus, news, unfiled,
    },
    server::{
        context::RequestContext,
        conversations::{Conversation, Foci, Start},
        convert::view::{Extent, Viewer},
        error::CallError,
        observing::Patience,
    },
};

/// Every client's word for a start after compaction.
const COMPACTED: &str = "compact";
const MOST_NEWS: usize = 6;
const MOST_PERIPHERAL_NEWS: usize = 3;
const MOST_FOR_A_FILE: usize = 8;
/// How long a prompt waits for a project's first indexing, which then goes on in the background.
const INDEX_LIMIT: Duration = Duration::from_secs(1);

pub fn handle(context: &mut RequestContext, event: HookEvent) -> Result<Answer, CallError> {
    let last_arrival = context.service.store.catalog().last_arrival();
    Ok(match event {
        HookEvent::Start { source, via_plugin, borrows_hooks, parent } => {
            let asks_to_record = source == COMPACTED && nudges::are_wanted(context);
            let start = Start { time: Time::now(), source, via_plugin, borrows_hooks };
            if !conversation(context, last_arrival).restart(start, last_arrival) {
                return Ok(().into());
            }
            let nudge = asks_to_record.then_some(Nudge::Compacted);
            Briefing { nudge, ..at_start(context, parent, last_arrival)? }.into()
        }
        HookEvent::BriefIfCleared => {
            if !conversation(context, last_arrival).was_cleared {
                return Ok(().into());
            }
            conversation(context, last_arrival).forget(last_arrival);
            at_start(context, None, last_arrival)?.into()
        }
        HookEvent::Prompt(prompt) => {
            let nudge = nudges::at_prompt(context, &prompt);
            Reminder { nudge, ..at_prompt(context, prompt) }.into()
        }
        HookEvent::Commit => {
            Reminder { nudge: nudges::at_commit(context), ..Reminder::default() }.into()
        }
        HookEvent::TurnEnd => {
            Reminder { nudge: nudges::at_turn_end(context), ..Reminder::default() }.into()
        }
        HookEvent::Files { files } => for_files(context, &files, last_arrival)?.into(),
        HookEvent::Saw { ids } => {
            let shown = named(context, &ids);
            conversation(context, last_arrival).seen.extend(shown.iter().map(|&(id, _)| id));
            ().into()
        }
        HookEvent::SetFocus { ids } => {
            let shown = named(context, &ids);
            let focus = shown.iter().find(|(_, kind)| *kind == Kind::Focus).map(|&(id, _)| id);
            let mut conversation = conversation(context, last_arrival);
            conversation.seen.extend(shown.iter().map(|&(id, _)| id));
            conversation.foci.set = focus.or(conversation.foci.set);
            ().into()
        }
        HookEvent::Wrote { ids } => {
            placing::file_written(context, &ids)?;
            Reminder::default().into()
        }
        HookEvent::SubagentReturned => {
            conversation(context, last_arrival).forget_files();
            ().into()
        }
    })
}

fn named(context: &RequestContext, typed_ids: &[String]) -> Vec<(EntryId, Kind)> {
    let catalog = context.service.store.catalog();
    let rows = typed_ids.iter().flat_map(|typed| catalog.named_by(typed));
    rows.map(|row| (row.head.id, row.head.kind)).collect()
}

/// A subagent works under its parent's focus.
fn at_start(
    context: &mut RequestContext,
    parent: Option<String>,
    last_arrival: u64,
) -> Result<Briefing, Refusal> {
    let invitation = if parent.is_none() { nudges::invitation(context) } else { None };
    let owner = parent.unwrap_or_else(|| context.caller.conversation.clone());
    let foci = context.service.conversations.lock().get(&owner, last_arrival).foci;
    let own = own_focus(context, &owner, foci);
    context.caller.own_foci.extend(own.as_ref().map(|focus| focus.id));
    let mut briefing = briefing::brief(context, &Brief::default())?;
    (briefing.own_focus, briefing.invitation) = (None, invitation);
    briefing.focus = own.or(briefing.focus);
    conversation(context, last_arrival).foci.briefed =
        briefing.focus.as_ref().map(|focus| focus.id);
    Ok(briefing)
}

/// The focus that a conversation gets back in place of the shared one.
fn own_focus(context: &RequestContext, conversation: &str, foci: Foci) -> Option<EntryView> {
    let (memory, scope, now) = (context.memory(), &context.scope, Time::now());
    let visible = |id| memory.slot(id).filter(|&slot| scope.sees(&memory[slot]));
    // An entry's label outlasts a crash, but not every client tells its server the session's id.
    let set = foci.set.and_then(visible).or_else(|| focus::set_in(&memory, scope, conversation));
    let briefed = foci.briefed.and_then(visible);
    let slot = focus::to_resume(&memory, scope, &context.caller, set, briefed, now)?;
    let view = Viewer::new(&memory, scope).entry(slot, Extent::RESULT);
    // Whatever ended it for others, it is still open here.
    Some(EntryView { status: Status::Open, ended: None, ..view })
}

fn at_prompt(context: &mut RequestContext, prompt: String) -> Reminder {
    context.observe(Patience::Usual);
    let RequestContext { partition, scope, caller, .. } = &*context;
    partition.wait_for_index(scope, INDEX_LIMIT);
    let memory = partition.memory();
    let mut relevant = Vec::new();
    if partition.is_index_ready(&memory, scope) {
        relevant = prompt::candidates(&partition.searcher, &memory, scope, &prompt);
    }

    let mut conversation = conversation(context, memory.last_arrival());
    let heard = std::mem::replace(&mut conversation.heard, memory.last_arrival());
    let mut news: Vec<Slot> = news::unheard(&memory, scope, caller, news::Cursor::after(heard))
        .filter(|&slot| !memory[slot].is_speculative())
        .filter(|&slot| !conversation.seen.contains(&memory[slot].id))
        .collect();
    let unheard = news.len();
    news.sort_by_key(|&slot| urgency(&memory, slot));
    let is_peripheral = |&slot: &Slot| unfiled::is_peripheral(&memory, scope, slot);
    let own = news.iter().copied().filter(|slot| !is_peripheral(slot));
    let peripheral = news.iter().copied().filter(is_peripheral).take(MOST_PERIPHERAL_NEWS);
    let news: Vec<Slot> = own.chain(peripheral).take(MOST_NEWS).collect();
    let left_out = (unheard - news.len()) as u32;

    let mut tell = |mut slots: Vec<Slot>| {
        slots.retain(|&slot| conversation.seen.insert(memory[slot].id));
        Viewer::new(&memory, &context.scope).entries(slots)
    };
    Reminder { news: tell(news), relevant: tell(relevant), left_out, nudge: None }
}

/// What changes something that the conversation may rely on comes first.
fn urgency(memory: &Memory, slot: Slot) -> (bool, bool) {
    let overturns =
        |link: &Link| matches!(link.rel, Rel::Supersedes | Rel::Challenges | Rel::Retires);
    let is_weighty = memory[slot].is(Kind::Decision) || memory[slot].is(Kind::Handoff);
    (!memory[slot].links().iter().any(overturns), !is_weighty)
}

fn for_files(
    context: &mut RequestContext,
    files: &[String],
    last_arrival: u64,
) -> Result<Reminder, Refusal> {
    let mut untold = files::recall(context, files)?;
    let mut conversation = conversation(context, last_arrival);
    untold.retain(|entry| conversation.told_for_files.insert(entry.id));
    let left_out = untold.split_off(untold.len().min(MOST_FOR_A_FILE));
    // A command that names many files must not use up the reminders that it had no room for.
    if files.len() > 1 {
        for entry in &left_out {
            conversation.told_for_files.remove(&entry.id);
        }
    }
    conversation.seen.extend(untold.iter().map(|entry| entry.id));
    Ok(Reminder { relevant: untold, left_out: left_out.len() as u32, ..Reminder::default() })
}

fn conversation<'a>(
    context: &RequestContext<'a>,
    last_arrival: u64,
) -> MappedMutexGuard<'a, Conversation> {
    let conversations = context.service.conversations.lock();
    MutexGuard::map(conversations, |all| all.get(&context.caller.conversation, last_arrival))
}
