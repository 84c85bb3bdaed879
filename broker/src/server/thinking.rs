//! What the thinking tools need from the record. Nothing here stores anything.

use std::time::{Duration, Instant};

use protocol::{
    Time,
    wire::{Grounding, Kind, ModelCommand, Provocation, Provoke},
};

use super::service::RequestContext;
use crate::{
    memory::{
        Memory, Refusal, Slot, entry::Rel, focus, lookup, projects::Scope, provoking, redaction,
        shelf::List, views::Extent, writing,
    },
    settings::Settings,
};

const MOST_DECISIONS: usize = 4;
const MOST_FINDINGS: usize = 4;
/// A command that calls us back cannot always be told by its environment, so its runs are counted.
const MOST_COMMANDS_AT_ONCE: usize = 4;

pub fn provoke(visit: &RequestContext, mut ask: Provoke) -> Result<Provocation, Refusal> {
    visit.service.index(&visit.scope, None);
    let command = model_command(visit);
    // A secret that is cut short can no longer be recognised.
    ask.assumption.iter_mut().chain([&mut ask.problem]).for_each(|it| drop(redaction::redact(it)));
    let memory = visit.service.store.memory();
    let field = if ask.direction.is_some() { "thoughtId" } else { "previousThoughtId" };
    let find = |typed| lookup::find(&memory, &visit.scope, field, typed, &[Kind::Thought]);
    let parent = ask.parent.as_deref().map(find).transpose()?;
    if let Some(parent) = parent.filter(|_| ask.problem.is_empty()).map(|it| &memory[it].entry) {
        // An imported thought did not keep its problem.
        ask.problem = if parent.detail.is_empty() { &parent.text } else { &parent.detail }.clone();
    }
    let scope = destination(visit, &memory, parent);
    let bearing = bearing_on(visit, &memory, &scope, &ask.problem);
    let is_about =
        |&slot: &Slot| visit.service.searcher.is_about(&ask.problem, &memory[slot].entry);
    let target = bearing
        .iter()
        .copied()
        .filter(is_about)
        .find_map(|it| decisions_behind(&memory, it).next());
    let grounding = Grounding { entries: views(&memory, bearing), command };
    Ok(provoking::provoke(&memory, &scope, ask, parent, target, grounding))
}

pub fn ground(visit: &RequestContext, question: &str) -> Grounding {
    visit.service.index(&visit.scope, None);
    let command = model_command(visit);
    let memory = visit.service.store.memory();
    let scope = destination(visit, &memory, None);
    let mut bearing = bearing_on(visit, &memory, &scope, question);
    // "Is this the right approach?" names nothing, and means the work at hand.
    let focus = focus::working(&memory, &scope, visit.caller, Time::now());
    if let Some(topic) = focus.and_then(|it| memory[it].topic).filter(|_| bearing.is_empty()) {
        let on_topic = scope.newest(&memory, List::OnTopic(Kind::Decision, topic));
        bearing = with_findings(&memory, on_topic.take(MOST_DECISIONS).collect(), []);
    }
    Grounding { entries: views(&memory, bearing), command }
}

/// A caller in no project reads them all, but thinks about the one that it will write to.
fn destination(visit: &RequestContext, memory: &Memory, parent: Option<Slot>) -> Scope {
    let RequestContext { scope, caller, .. } = visit;
    Scope::new(memory, writing::destination(memory, scope, caller, parent.as_slice(), Time::now()))
}

/// The decisions that fit `text` or that a fitting finding challenges, best first; then findings.
fn bearing_on(visit: &RequestContext, memory: &Memory, scope: &Scope, text: &str) -> Vec<Slot> {
    let mut relevant = visit.service.searcher.relevant(memory, scope, text, None);
    // A shared topic or a single word counts only when nothing fits better.
    let is_about =
        |(slot, _): &(Slot, f32)| visit.service.searcher.is_about(text, &memory[*slot].entry);
    if relevant.iter().any(is_about) {
        relevant.retain(is_about);
    }
    let mut decisions = Vec::new();
    for decision in relevant.iter().flat_map(|&(slot, _)| decisions_behind(memory, slot)) {
        if decisions.len() < MOST_DECISIONS && !decisions.contains(&decision) {
            decisions.push(decision);
        }
    }
    let findings = relevant.iter().map(|it| it.0).filter(|&slot| memory[slot].is(Kind::Finding));
    with_findings(memory, decisions, findings)
}

/// The entry itself if it is a decision in force, and those that it challenges.
fn decisions_behind(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let all = std::iter::once(slot).chain(memory.targets(slot, Rel::Challenges));
    all.filter(|&slot| memory[slot].is(Kind::Decision) && memory[slot].in_force())
}

fn with_findings(
    memory: &Memory,
    mut slots: Vec<Slot>,
    others: impl IntoIterator<Item = Slot>,
) -> Vec<Slot> {
    let challengers: Vec<Slot> = slots.iter().flat_map(|&it| memory.challengers(it)).collect();
    let most = slots.len() + MOST_FINDINGS;
    for slot in memory.visible(challengers.into_iter().chain(others)) {
        if slots.len() < most && !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    slots
}

fn views(memory: &Memory, slots: Vec<Slot>) -> Vec<protocol::wire::EntryView> {
    slots.into_iter().map(|slot| memory.view(slot, Extent::RESULT)).collect()
}

fn model_command(visit: &RequestContext) -> Option<ModelCommand> {
    let reflect = match Settings::load(&visit.service.home) {
        Ok(settings) => Some(settings.reflect).filter(|it| !it.command.is_empty())?,
        Err(error) => return Some(ModelCommand::Withheld(format!("{error:#}"))),
    };
    let timeout_seconds = reflect.timeout_seconds.clamp(1, 3600);
    let until = Instant::now() + Duration::from_secs(timeout_seconds);
    Some(match visit.session.ask_model_until(until, MOST_COMMANDS_AT_ONCE) {
        true => ModelCommand::Ready { argv: reflect.command, timeout_seconds },
        false => {
            ModelCommand::Withheld(format!("it is running {MOST_COMMANDS_AT_ONCE} times already"))
        }
    })
}
