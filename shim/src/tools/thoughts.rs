//! `generate_unreasonable_thought` and `branch_thought`. A thought is the caller's own, a model's,
//! or starts as a technique's question that the caller answers. Its `origin` says which.

use std::num::NonZeroU32;

use protocol::{
    text,
    wire::{
        AnswerSource, Body, Call, Direction, EntryView, NewThought, Provocation, Provoke, Relation,
        ThoughtOrigin,
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{self, Prompt},
    quoting::quote,
    results::{budget, envelope::Receipt, record::ThoughtFlags},
    toolkit::{Choice, Effect, Group, Loading, ThoughtLink, Tool, ToolCall, ToolError, ToolInfo},
};

const PREVIEW_BYTES: usize = 200;
/// The most of a model's answer that is stored.
const STORED_BYTES: usize = 8000;
/// The most of an answer or a brief that a result shows.
const SHOWN_BYTES: usize = 7000;
/// The most of the earlier thought that a prompt quotes.
const PARENT_BYTES: usize = 1500;
/// Enough for the four sentences that the prompt asks for.
const MAX_TOKENS: u32 = 300;
const TEMPERATURE: f64 = 1.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GenerateThought {
    /// Name or path
    project: Option<String>,
    /// A thought to build on
    previous_thought_id: Option<String>,
    /// Go against what is settled
    #[serde(default)]
    force_rebellion: bool,
    /// The assumption to attack
    assumption: Option<String>,
    problem: String,
    /// Your own idea, stored as it is
    thought: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BranchThought {
    /// Name or path
    project: Option<String>,
    thought_id: String,
    direction: Choice<Direction>,
    /// Your own idea, stored as it is
    thought: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Generated {
    #[serde(flatten)]
    stored: Stored,
    #[serde(flatten)]
    authorship: Authorship,
}

#[derive(Serialize, JsonSchema)]
pub struct Branched {
    #[serde(flatten)]
    stored: Stored,
    #[schemars(with = "String")]
    direction: Direction,
    #[serde(flatten)]
    authorship: Authorship,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Stored {
    #[serde(flatten)]
    receipt: Receipt,
    /// Rare, like `truncated`, and so left out of the schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    filed: Option<NonZeroU32>,
    thought_id: String,
    #[serde(flatten)]
    flags: ThoughtFlags,
    branch_info: String,
    #[schemars(with = "String")]
    origin: ThoughtOrigin,
    preview: String,
}

/// How the thought came about. All is absent for the caller's own.
#[derive(Default, Serialize, JsonSchema)]
struct Authorship {
    #[serde(skip_serializing_if = "Option::is_none")]
    technique: Option<String>,
    /// The id of the decision that it was aimed at.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    source: Option<AnswerSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    truncated: bool,
    /// For the caller to answer, when no model did.
    #[serde(skip_serializing_if = "Option::is_none")]
    brief: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought: Option<String>,
}

impl Tool for GenerateThought {
    const INFO: ToolInfo = ToolInfo {
        name: "generate_unreasonable_thought",
        title: "Provoke an unconventional idea",
        description: "Aim a lateral-thinking technique at a problem and at the reasons behind the \
            project's decisions. Call it when the user is stuck or every option looks alike. If \
            the result has a `brief`, answer it with resolve.",
        group: Group::Thoughts,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = Generated;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let request = Provoke {
            problem: self.problem,
            parent: self.previous_thought_id,
            direction: None,
            assumption: self.assumption,
            force_rebellion: self.force_rebellion,
        };
        think(call, request, self.thought).await
    }

    fn thought_link(output: &Generated) -> Option<ThoughtLink> {
        Some(output.stored.link())
    }
}

impl Tool for BranchThought {
    const INFO: ToolInfo = ToolInfo {
        name: "branch_thought",
        title: "Branch a thought",
        description: "Take a thought in a new direction, when it is promising but not yet right.",
        group: Group::Thoughts,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = Branched;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let Choice(direction) = self.direction;
        let request = Provoke {
            problem: String::new(),
            parent: Some(self.thought_id),
            direction: Some(direction),
            assumption: None,
            force_rebellion: false,
        };
        let Generated { stored, authorship } = think(call, request, self.thought).await?;
        Ok(Branched { stored, direction, authorship })
    }

    fn thought_link(output: &Branched) -> Option<ThoughtLink> {
        Some(output.stored.link())
    }
}

async fn think(
    mut call: ToolCall<'_>,
    request: Provoke,
    own_thought: Option<String>,
) -> Result<Generated, ToolError> {
    let mut new = NewThought {
        text: String::new(),
        problem: request.problem.clone(),
        parent: request.parent.clone(),
        direction: request.direction,
        origin: ThoughtOrigin::Caller,
        technique: None,
        assumption: request.assumption.clone(),
        rebellion: request.force_rebellion || request.direction == Some(Direction::Opposite),
        cites: Vec::new(),
    };
    if let Some(text) = own_thought {
        let stored = store(&mut call, NewThought { text, ..new }).await?;
        return Ok(Generated { stored, authorship: Authorship::default() });
    }

    let (provocation, meta) =
        call.request_without_news::<Provocation>(Call::Provoke(request)).await?;
    let record = model::record_paragraph(&provocation.grounding, meta.project.as_deref());
    let prompt = prompt(&provocation, &record);
    let (outcome, mut call) =
        call.ask_model(&prompt, provocation.grounding.command.as_ref()).await?;

    // Between two rounds the next technique may have changed; the model worked with the first.
    let first_round = match (&outcome.answer, call.state()) {
        (Some(_), Some(state)) => serde_json::from_str::<RoundState>(state).ok(),
        _ => None,
    };
    let RoundState(technique, rebellion) =
        first_round.unwrap_or_else(|| RoundState::of(&provocation));
    let technique = Some(text::headline(&technique));
    (new.technique, new.rebellion) = (technique.clone(), rebellion);
    new.assumption = provocation.assumption.clone();
    new.cites = Vec::from_iter(provocation.target);
    (new.origin, new.text) = match &outcome.answer {
        Some(answer) => (ThoughtOrigin::Model, text::clip(&answer.text, STORED_BYTES).into_owned()),
        None => (ThoughtOrigin::Technique, provocation.text.clone()),
    };
    let stored = store(&mut call, new).await?;

    let source = Some(outcome.source());
    let target = provocation.target.map(|id| id.short());
    let authorship = Authorship {
        technique,
        target,
        source,
        fallback: Some(outcome.fallback),
        ..Authorship::default()
    };
    let mut result = Generated { stored, authorship };
    let room = budget::room(&result).min(SHOWN_BYTES);
    let authorship = &mut result.authorship;
    if let Some(mut answer) = outcome.answer {
        let was_cut = budget::fit_text(&mut answer.text, room);
        authorship.truncated = was_cut || answer.is_cut_off;
        authorship.thought = Some(answer.text);
    } else {
        let keeping = how_to_keep(&call, &result.stored.thought_id);
        let mut brief = brief(&provocation, &keeping, &record);
        authorship.truncated = budget::fit_text(&mut brief, room);
        authorship.brief = Some(brief);
    }
    Ok(result)
}

/// The technique of the first round, and whether it rebels.
#[derive(Serialize, Deserialize)]
struct RoundState(String, bool);

impl RoundState {
    fn of(provocation: &Provocation) -> Self {
        Self(provocation.technique.clone(), provocation.rebellion)
    }
}

fn prompt(provocation: &Provocation, record: &str) -> Prompt {
    let Provocation { problem, technique, method, text, parent, .. } = provocation;
    let earlier = match parent {
        Some(parent) => format!("The earlier thought: {}\n\n", quote(&parent.text, PARENT_BYTES)),
        None => String::new(),
    };
    let user = format!(
        "The problem: {problem}\n\n{earlier}{record}The technique, {technique}: {method}\n\n\
         {text}\n\n\
         Answer with one concrete, unconventional idea that follows from this, in at most four \
         sentences. Say what would be built or dropped. Do not hedge, and do not list options."
    );
    let state = budget::to_json(&RoundState::of(provocation)).to_string();
    Prompt { system: None, user, max_tokens: MAX_TOKENS, temperature: TEMPERATURE, state }
}

/// The record comes last, so that a cut spares the question and how to answer it.
fn brief(Provocation { text, method, .. }: &Provocation, keeping: &str, record: &str) -> String {
    let brief = format!(
        "This is a question for you, and your answer is the thought.\n\n{text}\n\n\
         Method: {method} Follow whichever question bites, to one concrete idea. State the idea \
         first, then the part that could really work, and the cheapest way to find out. \
         {keeping}\n\n{record}"
    );
    brief.trim_end().to_owned()
}

fn how_to_keep(call: &ToolCall, id: &str) -> String {
    if call.can_resolve() {
        format!("Then call resolve with id \"{id}\" and the idea as `resolution`.")
    } else {
        format!(
            "Then call generate_unreasonable_thought with previousThoughtId \"{id}\" and the idea \
             as `thought`."
        )
    }
}

async fn store(call: &mut ToolCall<'_>, new: NewThought) -> Result<Stored, ToolError> {
    let (direction, origin) = (new.direction, new.origin);
    let message = match origin {
        ThoughtOrigin::Technique => "Provocation stored. Answer its `brief` now",
        ThoughtOrigin::Caller | ThoughtOrigin::Model => "Thought stored",
    };
    let (written, meta) = call.write(None, Body::Thought(new)).await?;
    let entry = &written.entry;
    Ok(Stored {
        receipt: call.receipt(message, &written, meta),
        filed: NonZeroU32::new(written.filed),
        thought_id: entry.id.short(),
        flags: ThoughtFlags::new(entry),
        branch_info: branch_info(entry, direction),
        origin,
        preview: text::one_line(&entry.text, PREVIEW_BYTES),
    })
}

fn branch_info(entry: &EntryView, direction: Option<Direction>) -> String {
    let Some(branch) = entry.thought.as_ref().and_then(|thought| thought.branch.as_deref()) else {
        return "Main branch".into();
    };
    let branch = text::headline(branch);
    match (direction, entry.linked(Relation::Follows).next()) {
        (Some(_), Some(parent)) => {
            format!("New branch {branch} from thought {}", parent.id.short())
        }
        _ => format!("Branch: {branch}"),
    }
}

impl Stored {
    fn link(&self) -> ThoughtLink {
        ThoughtLink { id: self.thought_id.clone(), preview: self.preview.clone() }
    }
}
