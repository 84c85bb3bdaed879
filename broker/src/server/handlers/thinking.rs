//! What the thinking tools need from the record. Nothing here stores anything.

use std::time::{Duration, Instant};

use protocol::{
    Time,
    wire::{Grounding, ModelCommand, Precedent, Provocation, Provoke},
};

use super::grounding::{Finder, Outcome};
use crate::{
    memory::{
        Memory, Refusal, Slot, briefing,
        entry::Kind,
        focus,
        lists::List,
        lookup,
        projects::Scope,
        provocation::{self, Aim, Target},
        redaction, writing,
    },
    search::{Closeness, without_reason},
    server::{
        context::RequestContext,
        convert::{
            self,
            view::{Extent, Viewer},
        },
        observing::Patience,
    },
    settings::Settings,
};

/// More than a briefing has room for.
const MOST_PINNED: usize = 50;
const MOST_ON_TOPIC: usize = 4;
/// About as much as the embedding model reads of a query.
const MEANING_BYTES: usize = 200;
/// A command that calls us back cannot always be told by its environment, so its runs are counted.
const MOST_COMMANDS_AT_ONCE: usize = 4;
const LONGEST_COMMAND_SECONDS: u64 = 3600;

pub fn provoke(context: &mut RequestContext, mut ask: Provoke) -> Result<Provocation, Refusal> {
    context.include_projects_of(&ask.parent);
    context.observe(Patience::Usual);
    context.partition.index(&context.scope);
    let command = model_command(context);
    // A secret that is cut short can no longer be recognised.
    for text in ask.assumption.iter_mut().chain([&mut ask.problem]) {
        redaction::redact(text);
    }
    let problem = problem(&context.memory(), &context.scope, &ask)?;
    let closeness = closeness(context, &problem);

    let memory = context.memory();
    let parent = parent(&memory, &context.scope, &ask)?;
    let scope = destination(context, &memory, parent);
    let finder = Finder::new(context.searcher(), &memory, &scope, &problem, closeness.as_ref());
    let decisions = finder.decisions();
    let target = |&slot: &Slot| {
        let decision = &**memory[slot].entry();
        let rejected = decision.alternatives.iter().map(|option| without_reason(option));
        Target { decision, rejected: rejected.collect() }
    };
    let idea = parent.filter(|&slot| !memory[slot].is_unanswered());
    let aim = Aim {
        problem: &problem,
        assumption: ask.assumption,
        targets: decisions.bearing.iter().map(target).collect(),
        idea: idea.map(|slot| memory[slot].entry().text.as_str()),
        direction: ask.direction.map(convert::request::direction),
        force_rebellion: ask.force_rebellion,
    };
    let provocation = provocation::provoke(&memory, &scope, aim);

    let viewer = Viewer::new(&memory, &context.scope);
    let grounding = Grounding {
        entries: viewer.entries(finder.with_findings(decisions.all())),
        abandoned: precedents(viewer, finder.abandoned(&decisions.bearing)),
        command,
        ..Grounding::default()
    };
    Ok(Provocation {
        problem,
        parent: idea.map(|slot| viewer.entry(slot, Extent::RESULT)),
        technique: provocation.technique.name.clone(),
        method: provocation.technique.method.clone(),
        text: provocation.text,
        rebellion: provocation.rebellion,
        assumption: provocation.assumption,
        target: provocation.target,
        grounding,
    })
}

/// `so_far` is the start of the caller's reasoning.
pub fn ground(context: &mut RequestContext, question: &str, so_far: &str) -> Grounding {
    context.observe(Patience::Usual);
    context.partition.index(&context.scope);
    let command = model_command(context);
    let matter = format!("{question}\n{so_far}");
    let closeness = closeness(context, &matter);

    let (memory, now) = (context.memory(), Time::now());
    let scope = destination(context, &memory, None);
    let finder = Finder::new(context.searcher(), &memory, &scope, &matter, closeness.as_ref());
    let mut decisions = finder.decisions();
    // "Is this the right approach?" names nothing, and means the work at hand.
    if decisions.bearing.is_empty()
        && let Some(focus) = focus::working(&memory, &scope, &context.caller, now)
        && let Some(topic) = memory[focus].topic
    {
        let on_topic = scope.newest(&memory, List::OnTopic(Kind::Decision, topic));
        let on_topic = on_topic.filter(|&slot| scope.code.governs(&memory, slot));
        decisions.near.extend(on_topic.take(MOST_ON_TOPIC));
    }
    let mut pinned = briefing::pinned(&memory, &scope, now);
    pinned.truncate(MOST_PINNED);
    let viewer = Viewer::new(&memory, &context.scope);
    Grounding {
        pinned: viewer.entries(pinned),
        entries: viewer.entries(finder.with_findings(decisions.all())),
        abandoned: precedents(viewer, finder.abandoned(&decisions.bearing)),
        concluded: precedents(viewer, finder.concluded(question)),
        command,
    }
}

fn parent(memory: &Memory, scope: &Scope, ask: &Provoke) -> Result<Option<Slot>, Refusal> {
    let field = if ask.direction.is_some() { "thoughtId" } else { "previousThoughtId" };
    let find = |typed| lookup::find(memory, scope, field, typed, &[Kind::Thought]);
    ask.parent.as_deref().map(find).transpose()
}

/// The caller's, or else the parent's.
fn problem(memory: &Memory, scope: &Scope, ask: &Provoke) -> Result<String, Refusal> {
    let problem = match parent(memory, scope, ask)?.map(|slot| memory[slot].entry()) {
        // An imported thought did not keep its problem.
        Some(parent) if ask.problem.is_empty() && parent.detail.is_empty() => &parent.text,
        Some(parent) if ask.problem.is_empty() => &parent.detail,
        _ => &ask.problem,
    };
    Ok(problem.clone())
}

/// It may run the embedding model, so the caller holds no memory meanwhile.
fn closeness(context: &RequestContext, text: &str) -> Option<Closeness> {
    context.service.meaning.closeness(&protocol::text::clip(text, MEANING_BYTES))
}

/// A caller in no project reads them all, but thinks about the one that it will write to.
fn destination(context: &RequestContext, memory: &Memory, parent: Option<Slot>) -> Scope {
    let RequestContext { scope, caller, .. } = context;
    let project = writing::destination(memory, scope, caller, parent.as_slice(), Time::now());
    let mut destination = Scope::new(memory.projects(), project);
    destination.code = scope.code.clone();
    destination
}

fn precedents(viewer: Viewer, outcomes: Vec<Outcome>) -> Vec<Precedent> {
    let view = |slot| viewer.entry(slot, Extent::RESULT);
    let precedent = |Outcome { of, by }| Precedent { entry: view(of), outcome: by.map(view) };
    outcomes.into_iter().map(precedent).collect()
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
