//! Asking the model to record: in a project that has nothing, and in a conversation that has
//! settled something. No prompt is stored.

use std::path::Path;

use protocol::{
    TERMINAL_CLIENT,
    wire::{Invitation, Nudge},
};

use crate::{
    import::discovery,
    memory::{
        briefing::BRIEFED,
        catalog::Row,
        entry::{Entry, Kind},
        settling,
    },
    server::{context::RequestContext, recording::Recording},
    settings::Settings,
};

/// A conversation's own last entry is among the latest, or so old that it does not matter.
const LATEST_EXAMINED: usize = 200;
const MOST_SOURCES: usize = 8;

/// Settings that cannot be read may be saying no.
pub fn are_wanted(context: &RequestContext) -> bool {
    Settings::load(&context.service.home).is_ok_and(|settings| settings.hooks.remind)
}

pub fn at_prompt(context: &RequestContext, prompt: &str) -> Option<Nudge> {
    let settles = settling::settles_a_decision(prompt);
    consult(context, |recording, now, recorded| recording.at_prompt(settles, now, recorded))
}

pub fn at_commit(context: &RequestContext) -> Option<Nudge> {
    consult(context, |recording, _, recorded| recording.at_commit(recorded))
}

pub fn at_turn_end(context: &RequestContext) -> Option<Nudge> {
    consult(context, Recording::at_turn_end)
}

/// `ask` gets the last arrival number, and that of the conversation's own last entry.
fn consult(
    context: &RequestContext,
    ask: impl FnOnce(&mut Recording, u64, u64) -> Option<Nudge>,
) -> Option<Nudge> {
    let RequestContext { service, scope, caller, .. } = context;
    let mut conversations = service.conversations.lock();
    let catalog = service.store.catalog();
    // Not every client tells its server the session's id. So what is written to this project on this
    // machine counts as this conversation's, unless it is known to be another's.
    let is_own = |row: &&Row| {
        let Entry { author, kind, .. } = &**row.entry();
        let project = row.project.map(|id| catalog.projects().root(id));
        let is_here = scope.includes(project) && (project.is_some() || scope.project.is_none());
        let may_be_own = author.device == service.device
            && (is_here || *kind == Kind::Amendment)
            && !conversations.knows(&author.conversation);
        author.conversation == caller.conversation || may_be_own
    };
    let latest = catalog.rows().iter().rev().take(LATEST_EXAMINED);
    let recorded =
        latest.filter(|row| is_a_record(row.head.kind)).find(is_own).map_or(0, |row| row.arrival);
    let now = catalog.last_arrival();
    drop(catalog);
    let nudge = ask(&mut conversations.get(&caller.conversation, now).recording, now, recorded);
    drop(conversations);
    nudge.filter(|_| are_wanted(context))
}

/// A focus or a thought keeps no decision from being lost.
fn is_a_record(kind: Kind) -> bool {
    BRIEFED.contains(&kind) || matches!(kind, Kind::Resolution | Kind::Amendment)
}

/// For a repository that has no entries, a few times in all.
pub fn invitation(context: &RequestContext) -> Option<Invitation> {
    let place = context.caller.worktree().filter(|place| place.checkout.is_some())?;
    let project = context.scope.project.as_ref()?;
    let memory = context.memory();
    let mut own = context.scope.pick(memory.lists()).filter(|(key, _)| key.is_some());
    let has_entries =
        own.any(|(_, lists)| lists.visible().any(|slot| is_a_record(memory[slot].kind)));
    if has_entries || context.caller.client == TERMINAL_CLIENT {
        return None;
    }
    let mut conversations = context.service.conversations.lock();
    if !conversations.may_invite(project.id, &context.caller.conversation) {
        return None;
    }
    conversations.save(&context.service.home);
    let root = Path::new(&place.root);
    let sources = discovery::likely_sources(root).into_iter().take(MOST_SOURCES);
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
    Some(Invitation { sources: sources.map(|path| name(&path)).collect() })
}
