//! `reflect`: a model examines a line of reasoning against the record. Our own text is never
//! presented as a model's.

use std::time::Instant;

use protocol::{
    text,
    wire::{
        AnswerSource, Body, Call, EntryView, Grounding, Kind, MAX_ENTRY_TEXT, NewReflection, Status,
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{self, Prompt},
    results::envelope::Receipt,
    toolkit::{Between, Effect, Group, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const DEFAULT_TOKENS: u32 = 500;
const DEFAULT_TEMPERATURE: f64 = 0.8;
/// How much of the caller's context goes into finding what bears on the question.
const CONTEXT_BYTES_SEARCHED: usize = 600;
/// For estimates, because neither sampling nor a command reports a count of tokens.
const CHARACTERS_PER_TOKEN: usize = 4;
/// A brief asks for no shorter answer than this.
const FEWEST_WORDS: u32 = 10;

#[derive(Deserialize, JsonSchema)]
pub struct Reflect {
    /// Name or path
    project: Option<String>,
    /// 1 to 4000, default 500
    max_tokens: Option<Between<1, 4000>>,
    /// 0 to 2, default 0.8
    temperature: Option<Between<0, 2>>,
    system_prompt: Option<String>,
    /// Replaces the built-in instructions
    user_prompt: Option<String>,
    question: String,
    /// Your reasoning so far
    #[serde(default)]
    context: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Reflection {
    #[serde(flatten)]
    receipt: Receipt,
    id: String,
    reflection: String,
    metadata: Metadata,
}

#[derive(Serialize, JsonSchema)]
struct Metadata {
    #[schemars(with = "String")]
    source: AnswerSource,
    fallback: Vec<String>,
    model: Option<String>,
    tokens_used: usize,
    tokens_estimated: bool,
    truncated: bool,
    reflection_time_ms: u64,
    related: Vec<String>,
}

impl Tool for Reflect {
    const INFO: ToolInfo = ToolInfo {
        name: "reflect",
        title: "Reflect",
        description: "Examine your reasoning against the project's decisions and findings. Call \
            it unasked before advice that is hard to undo. When `metadata.source` is self, the \
            result is a brief for you to answer.",
        group: Group::Reflect,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = Reflection;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let started = Instant::now();
        let Self { question, context, .. } = self;
        if question.len() + context.len() > MAX_ENTRY_TEXT {
            return Err(ToolError::ReflectionTooLong);
        }
        let ground = Call::Ground {
            question: question.clone(),
            context: text::clip(&context, CONTEXT_BYTES_SEARCHED).into_owned(),
        };
        let (grounding, meta) = call.request_without_news::<Grounding>(ground).await?;

        let instructions = self.user_prompt.unwrap_or_else(|| instructions(&grounding));
        let record = model::record_paragraph(&grounding, meta.project.as_deref());
        let so_far =
            if context.is_empty() { String::new() } else { format!("Context: {context}\n\n") };
        let prompt = Prompt {
            system: self.system_prompt,
            user: format!("Question: {question}\n\n{so_far}{record}{instructions}"),
            max_tokens: self.max_tokens.map_or(DEFAULT_TOKENS, |tokens| tokens.0 as u32),
            temperature: self.temperature.map_or(DEFAULT_TEMPERATURE, |temperature| temperature.0),
            state: "reflect".into(),
        };
        let (outcome, mut call) = call.ask_model(&prompt, grounding.command.as_ref()).await?;

        let (source, answer) = (outcome.source(), outcome.answer);
        let model = answer.as_ref().and_then(|answer| answer.model.clone());
        let truncated = answer.as_ref().is_some_and(|answer| answer.is_cut_off);
        let new = NewReflection {
            question,
            context,
            answer: answer.as_ref().map(|answer| answer.text.clone()),
            source,
            model: model.clone(),
            truncated,
            cites: grounding.entries.iter().map(|entry| entry.id).collect(),
        };
        let (written, mut meta) = call.write(None, Body::Reflection(new)).await?;

        let id = written.entry.id.short();
        if answer.is_some() && call.can_resolve() {
            meta.notes.extend(how_to_challenge(&grounding, &id));
        }
        let (message, reflection) = match answer {
            Some(answer) => ("Reflection stored", answer.text),
            None => (
                "No other model answered, so answer this brief yourself",
                brief(&prompt) + &how_to_conclude(&call, &grounding, &id),
            ),
        };
        let metadata = Metadata {
            source,
            fallback: outcome.fallback,
            model,
            tokens_used: reflection.encode_utf16().count().div_ceil(CHARACTERS_PER_TOKEN),
            tokens_estimated: true,
            truncated,
            reflection_time_ms: started.elapsed().as_millis() as u64,
            related: related(&grounding),
        };
        Ok(Reflection { receipt: call.receipt(message, &written, meta), id, reflection, metadata })
    }
}

/// The ids of what the model was shown, the nearest first.
fn related(Grounding { pinned, entries, abandoned, concluded, .. }: &Grounding) -> Vec<String> {
    let pinned = pinned.iter().filter(|rule| !entries.contains(rule));
    let precedents = abandoned.iter().chain(concluded).map(|precedent| &precedent.entry);
    entries.iter().chain(pinned).chain(precedents).map(|entry| entry.id.short()).collect()
}

/// Steps that name the entries at hand, so that the answer cannot stay general.
fn instructions(Grounding { pinned, entries, abandoned, concluded, .. }: &Grounding) -> String {
    let first = "State your answer in one sentence, and the assumption that it leans on most.";
    let mut steps = vec![first.to_owned()];
    if !pinned.is_empty() {
        steps.push(
            "Does it break a pinned rule? If so, it fails unless the user lifts that.".into(),
        );
    }
    if let Some(ids) = ids_where(entries, |entry| entry.kind == Kind::Decision) {
        steps.push(format!(
            "Check it against whichever of {ids} bear on it: does it contradict the decision, and \
             does the stated reason still hold?"
        ));
    }
    if let Some(ids) = ids_where(entries, |entry| !entry.alternatives.is_empty()) {
        steps.push(format!(
            "Does it bring back an option that {ids} rejected? If so, what has changed since?"
        ));
    }
    if let Some(ids) = ids_where(entries, |entry| entry.status == Status::Challenged) {
        steps.push(format!(
            "Weigh the challenge to {ids}, and say whether to supersede, reaffirm or retire."
        ));
    }
    if let Some(ids) = ids_where(entries, |entry| entry.kind == Kind::Finding) {
        steps.push(format!("Say what the evidence in {ids} means for it."));
    }
    if let Some(ids) = ids_of(abandoned.iter().map(|precedent| &precedent.entry)) {
        steps.push(format!("Does it repeat {ids}? If so, why would it end differently now?"));
    }
    if let Some(ids) = ids_of(concluded.iter().map(|precedent| &precedent.entry)) {
        steps.push(format!("If you depart from the conclusion of {ids}, say what is new."));
    }
    steps.push("Make the strongest case against your answer.".into());
    let last = "Conclude: keep or change it, how sure you are, and which evidence would change \
        your mind.";
    steps.push(last.into());
    let numbered: Vec<_> =
        (1..).zip(steps).map(|(number, step)| format!("{number}. {step}")).collect();
    format!("Examine the reasoning:\n{}", numbered.join("\n"))
}

/// `None` when no entry matches.
fn ids_where(entries: &[EntryView], matches: fn(&EntryView) -> bool) -> Option<String> {
    ids_of(entries.iter().filter(|entry| matches(entry)))
}

fn ids_of<'a>(entries: impl Iterator<Item = &'a EntryView>) -> Option<String> {
    let ids: Vec<_> = entries.map(|entry| format!("[{}]", entry.id.short())).collect();
    (!ids.is_empty()).then(|| ids.join(", "))
}

fn how_to_conclude(call: &ToolCall, grounding: &Grounding, id: &str) -> String {
    if !call.can_resolve() {
        return String::new();
    }
    let keeping = format!("\n\nThen keep your conclusion: call resolve with id \"{id}\".");
    match how_to_challenge(grounding, id) {
        Some(challenging) => format!("{keeping} {challenging}"),
        None => keeping,
    }
}

/// One finding both concludes the reflection and puts the decision under review.
fn how_to_challenge(grounding: &Grounding, id: &str) -> Option<String> {
    let mut shown = grounding.pinned.iter().chain(&grounding.entries);
    shown.any(|entry| entry.kind == Kind::Decision).then(|| {
        format!(
            "If the conclusion contradicts a decision, keep it by this one call: \
             log_implementation_finding with the conclusion as `finding`, `answers` \"{id}\" and \
             that decision's id as `challenges`."
        )
    })
}

fn brief(prompt: &Prompt) -> String {
    let stance = prompt.system.as_ref().map(|system| format!("Take this stance: {system}\n\n"));
    // Five tokens make about three words.
    let words = (prompt.max_tokens * 3 / 5).max(FEWEST_WORDS);
    format!(
        "This is a brief and not an answer: no other model was reached. Answer it yourself now, in \
         about {words} words.\n\n{}{}",
        stance.unwrap_or_default(),
        prompt.user
    )
}
