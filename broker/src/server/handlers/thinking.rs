//! What the thinking tools need from the record. Nothing here stores anything.

use std::time::{Duration, Instant};

use protocol::{
    Time,
    wire::{Grounding, ModelCommand, Provocation, Provoke},
};

use crate::{
    memory::{
        Memory, Refusal, Slot,
        entry::{Kind, Rel},
        focus,
        lists::List,
        lookup,
        projects::Scope,
        provocation::{self, Aim},
        redaction, writing,
    },
    server::{
        context::RequestContext,
        convert::{
            self,
            view::{Extent, Viewer},
        },
    },
    settings::Settings,
};

const MOST_DECISIONS: usize = 4;
const MOST_FINDINGS: usize = 4;
/// A command that calls us back cannot always be told by its environment, so its runs are counted.
const MOST_COMMANDS_AT_ONCE: usize = 4;
const LONGEST_COMMAND_SECONDS: u64 = 3600;

pub fn provoke(context: &mut RequestContext, mut ask: Provoke) -> Result<Provocation, Refusal> {
    context.include_projects_of(&ask.parent);
    context.partition.index(&context.scope, None);
    let command = model_command(context);
    // A secret that is cut short can no longer be recognised.
    for text in ask.assumption.iter_mut().chain([&mut ask.problem]) {
        redaction::redact(text);
    }
    let memory = context.memory();
    let field = if ask.direction.is_some() { "thoughtId" } else { "previousThoughtId" };
    let find = |typed| lookup::find(&memory, &context.scope, field, typed, &[Kind::Thought]);
    let parent = ask.parent.as_deref().map(find).transpose()?;
    let problem = match parent.map(|slot| &memory[slot].entry) {
        // An imported thought did not keep its problem.
        Some(parent) if ask.problem.is_empty() && parent.detail.is_empty() => parent.text.clone(),
        Some(parent) if ask.problem.is_empty() => parent.detail.clone(),
        _ => ask.problem,
    };

    let scope = destination(context, &memory, parent);
    let relevant = relevant_to(context, &memory, &scope, &problem);
    let is_about = |&slot: &Slot| context.searcher().is_about(&problem, &memory[slot].entry);
    let mut about = relevant.iter().copied().filter(is_about);
    let target = about.find_map(|slot| decisions_behind(&memory, slot).next());
    let aim = Aim {
        problem: &problem,
        assumption: ask.assumption,
        target: target.map(|slot| &*memory[slot].entry),
        parent: parent.map(|slot| &*memory[slot].entry),
        direction: ask.direction.map(convert::request::direction),
        force_rebellion: ask.force_rebellion,
    };
    let provocation = provocation::provoke(&memory, &scope, aim);
    Ok(Provocation {
        problem,
        parent: parent.map(|slot| Viewer::new(&memory, &context.scope).entry(slot, Extent::RESULT)),
        technique: provocation.technique.name.clone(),
        method: provocation.technique.method.clone(),
        text: provocation.text,
        rebellion: provocation.rebellion,
        assumption: provocation.assumption,
        target: provocation.target,
        grounding: Grounding {
            entries: Viewer::new(&memory, &context.scope).entries(relevant),
            command,
        },
    })
}

pub fn ground(context: &RequestContext, question: &str) -> Grounding {
    context.partition.index(&context.scope, None);
    let command = model_command(context);
    let memory = context.memory();
    let scope = destination(context, &memory, None);
    let mut relevant = relevant_to(context, &memory, &scope, question);
    // "Is this the right approach?" names nothing, and means the work at hand.
    if relevant.is_empty()
        && let Some(focus) = focus::working(&memory, &scope, &context.caller, Time::now())
        && let Some(topic) = memory[focus].topic
    {
        let on_topic = scope.newest(&memory, List::OnTopic(Kind::Decision, topic));
        relevant = with_findings(&memory, on_topic.take(MOST_DECISIONS).collect(), []);
    }
    Grounding { entries: Viewer::new(&memory, &context.scope).entries(relevant), command }
}

/// A caller in no project reads them all, but thinks about the one that it will write to.
fn destination(context: &RequestContext, memory: &Memory, parent: Option<Slot>) -> Scope {
    let RequestContext { scope, caller, .. } = context;
    let project = writing::destination(memory, scope, caller, parent.as_slice(), Time::now());
    Scope::new(memory.projects(), project)
}

/// The decisions that fit `text` or that a fitting finding challenges, best first; then findings.
fn relevant_to(context: &RequestContext, memory: &Memory, scope: &Scope, text: &str) -> Vec<Slot> {
    let scored = context.searcher().relevant(memory, scope, text, None);
    let mut relevant: Vec<Slot> = scored.into_iter().map(|(slot, _)| slot).collect();
    // A shared topic or a single word counts only when nothing fits better.
    let is_about = |slot: &Slot| context.searcher().is_about(text, &memory[*slot].entry);
    if relevant.iter().any(is_about) {
        relevant.retain(is_about);
    }
    let mut decisions = Vec::new();
    for decision in relevant.iter().flat_map(|&slot| decisions_behind(memory, slot)) {
        if decisions.len() < MOST_DECISIONS && !decisions.contains(&decision) {
            decisions.push(decision);
        }
    }
    let findings = relevant.into_iter().filter(|&slot| memory[slot].is(Kind::Finding));
    with_findings(memory, decisions, findings)
}

/// The entry itself if it is a decision in force, and those that it challenges.
fn decisions_behind(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let all = std::iter::once(slot).chain(memory.targets(slot, Rel::Challenges));
    all.filter(|&slot| memory[slot].is(Kind::Decision) && memory[slot].in_force())
}

/// `decisions`, then what challenges them, then `others`.
fn with_findings(
    memory: &Memory,
    decisions: Vec<Slot>,
    others: impl IntoIterator<Item = Slot>,
) -> Vec<Slot> {
    let challengers: Vec<_> = decisions.iter().flat_map(|&slot| memory.challengers(slot)).collect();
    let most = decisions.len() + MOST_FINDINGS;
    let mut slots = decisions;
    for slot in memory.visible(challengers.into_iter().chain(others)) {
        if slots.len() < most && !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    slots
}

fn model_command(context: &RequestContext) -> Option<ModelCommand> {
    let reflect = match Settings::load(&context.service.home) {
        Ok(settings) if settings.reflect.command.is_empty() => return None,
        Ok(settings) => settings.reflect,
        Err(error) => return Some(ModelCommand::Withheld(format!("{error:#}"))),
    };
    let timeout_seconds = reflect.timeout_seconds.clamp(1, LONGEST_COMMAND_SECONDS);
    let until = Instant::now() + Duration::from_secs(timeout_seconds);
    Some(if context.session.ask_model_until(until, MOST_COMMANDS_AT_ONCE) {
        ModelCommand::Ready { argv: reflect.command, timeout_seconds }
    } else {
        ModelCommand::Withheld(format!("it is running {MOST_COMMANDS_AT_ONCE} times already"))
    })
}
