//! The tools for unreasonable thoughts. A thought is the caller's own, a model's, or a technique
//! applied without one, and its `origin` says which.

use protocol::{
    text,
    wire::{
        AnswerSource, Body, Call, Direction, Hit, Kind, NewThought, Page, Provocation, Provoke,
        Relation, Search, ThoughtOrigin,
    },
};
use serde_json::{Value, json};

use super::{Outcome, ToolCall, how_to_conclude, writing};
use crate::{
    asking::{self, Asked, Prompt},
    link::{Origin, Refusal},
    quoting::quote,
    results::{self, budget, records},
};

const PREVIEW_BYTES: usize = 200;
const HIT_BYTES: usize = 300;
const LONGEST_MODEL_THOUGHT: usize = 8000;

pub async fn generate(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let ask = Provoke {
        problem: given.text("problem"),
        parent: given.take("previousThoughtId"),
        direction: None,
        assumption: given.take("assumption"),
        force_rebellion: given.flag("forceRebellion").unwrap_or(false),
    };
    think(call, ask).await
}

pub async fn branch(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let (parent, direction) = (call.arguments.take("thoughtId"), call.arguments.word("direction"));
    let ask = Provoke {
        problem: String::new(),
        parent,
        direction,
        assumption: None,
        force_rebellion: false,
    };
    think(call, ask).await
}

async fn think(mut call: ToolCall<'_>, ask: Provoke) -> Result<Outcome, Refusal> {
    let mut new = NewThought {
        text: call.arguments.text("thought"),
        problem: ask.problem.clone(),
        parent: ask.parent.clone(),
        direction: ask.direction,
        origin: ThoughtOrigin::Caller,
        technique: None,
        assumption: ask.assumption.clone(),
        rebellion: ask.force_rebellion || ask.direction == Some(Direction::Opposite),
        cites: Vec::new(),
    };
    if !new.text.is_empty() {
        return store(call, new).await.map(Outcome::Done);
    }

    let quiet = Origin { wants_news: false, ..call.origin.clone() };
    let (provocation, aside) = call.link.ask::<Provocation>(&quiet, Call::Provoke(ask)).await?;
    let record = asking::record(&provocation.grounding, aside.project.as_deref());
    let prompt = prompt(&provocation, &record);
    let asked;
    (asked, call.link) =
        asking::ask(call.link, call.peer, &prompt, provocation.grounding.command.as_ref()).await?;
    let (answer, fallback) = match asked {
        Asked::NextRound(round) => return Ok(Outcome::NextRound(round)),
        Asked::Done { answer, fallback } => (answer, fallback),
    };

    // Between two rounds the next technique may have changed; the model worked with the first.
    let first_round = call.peer.state.as_deref().filter(|_| answer.is_some());
    let first_round =
        first_round.and_then(|state| serde_json::from_str::<(String, bool)>(state).ok());
    let (technique, rebellion) =
        first_round.unwrap_or((provocation.technique, provocation.rebellion));
    (new.technique, new.rebellion) = (Some(text::headline(&technique)), rebellion);
    (new.assumption, new.cites) = (provocation.assumption, Vec::from_iter(provocation.target));
    (new.origin, new.text) = match &answer {
        Some(answer) => {
            (ThoughtOrigin::Model, text::clip(&answer.text, LONGEST_MODEL_THOUGHT).into_owned())
        }
        None => (ThoughtOrigin::Technique, provocation.text.clone()),
    };
    let can_resolve = call.can_resolve;
    let mut result = store(call, new).await?;
    let source = answer.as_ref().map_or(AnswerSource::Caller, |answer| answer.source);
    results::extend(&mut result, json!({"source": source, "fallback": fallback}));
    let (key, text) = match answer {
        Some(answer) => {
            if answer.is_cut_off {
                result["truncated"] = json!(true);
            }
            ("thought", answer.text)
        }
        None => {
            let conclude =
                how_to_conclude(result["thoughtId"].as_str().unwrap_or_default(), can_resolve);
            ("brief", brief(&provocation.text, &provocation.method, &record) + &conclude)
        }
    };
    let fitted = budget::shrunk(json!({key: text}), budget::room(&result).min(7000));
    results::extend(&mut result, fitted);
    Ok(Outcome::Done(result))
}

fn prompt(provocation: &Provocation, record: &str) -> Prompt {
    let Provocation { problem, technique, method, text, .. } = provocation;
    let parent = provocation
        .parent
        .as_ref()
        .map(|it| format!("The earlier thought: {}\n\n", quote(&it.text, 1500)));
    let user = format!(
        "The problem: {problem}\n\n{}{record}The technique, {technique}: {method}\n\n{text}\n\n\
         Answer with one concrete, unconventional idea that follows from this, in at most four \
         sentences. Say what would be built or dropped. Do not hedge, and do not list options.",
        parent.unwrap_or_default()
    );
    let state = json!([technique, provocation.rebellion]).to_string();
    Prompt { system: None, user, max_tokens: 300, temperature: 1.0, state }
}

fn brief(provocation: &str, method: &str, record: &str) -> String {
    format!(
        "No model wrote this thought. It is a provocation, for you to work through now.\n\n\
         {provocation}\n\n{record}Method: {method} Give one concrete idea, without judging it yet. \
         Say which part of it could really work, and the cheapest way to find out."
    )
}

async fn store(mut call: ToolCall<'_>, new: NewThought) -> Result<Value, Refusal> {
    let (direction, origin, technique) = (new.direction, new.origin, new.technique.clone());
    let (written, aside) = call.link.write(&call.origin, None, Body::Thought(new)).await?;
    let (thought, mut result) =
        (&written.entry, writing::receipt("Thought stored", &written, aside));
    result["thoughtId"] = json!(thought.id.short());
    results::extend(&mut result, records::thought_flags(thought));

    let branch = thought.thought.as_ref().and_then(|it| it.branch.as_deref()).map(text::headline);
    let parent = thought.linked(Relation::Follows).next().map(|parent| parent.id.short());
    result["branchInfo"] = json!(match (direction, branch, parent) {
        (Some(_), Some(branch), Some(parent)) =>
            format!("New branch {branch} from thought {parent}"),
        (_, Some(branch), _) => format!("Branch: {branch}"),
        _ => "Main branch".into(),
    });
    let preview = text::one_line(&thought.text, PREVIEW_BYTES);
    results::extend(&mut result, json!({"origin": origin, "preview": preview}));
    for (key, value) in [("direction", json!(direction)), ("technique", json!(technique))] {
        if !value.is_null() {
            result[key] = value;
        }
    }
    Ok(result)
}

pub async fn search(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let search = Search {
        query: given.take("query"),
        kinds: vec![Kind::Thought],
        branch: given.take("branchId"),
        rebellion: given.flag("isRebellion"),
        challenges_assumption: given.flag("challengesAssumption"),
        limit: given.limit(),
        cursor: given.take("cursor"),
        ..Search::default()
    };
    let (page, aside) = call.link.ask::<Page>(&call.origin, Call::Search(search)).await?;
    let show = |Hit { entry, excerpt, .. }: &Hit| {
        let mut hit = json!({"id": entry.id.short()});
        results::extend(&mut hit, records::thought_flags(entry));
        let preview = text::one_line(excerpt, 90);
        results::extend(&mut hit, json!({"timestamp": entry.time.millis(), "preview": preview}));
        records::label(&mut hit, entry, aside.project.as_deref());
        budget::shrunk(hit, HIT_BYTES)
    };
    let mut result =
        results::envelope(&text::count(page.total as usize, "match", "matches"), &aside);
    result["count"] = json!(page.hits.len());
    budget::fill_page(&mut result, "thoughts", &page, page.hits.iter().map(show));
    result["count"] = json!(result["thoughts"].as_array().map_or(0, Vec::len));
    Ok(Outcome::Done(result))
}
