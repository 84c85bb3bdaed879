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
        let about = format!("{question} {}", text::clip(&context, CONTEXT_BYTES_SEARCHED));
        let (grounding, meta) =
            call.request_without_news::<Grounding>(Call::Ground { question: about }).await?;

        let instructions = self.user_prompt.unwrap_or_else(|| instructions(&grounding.entries));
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
        let (written, meta) = call.write(None, Body::Reflection(new)).await?;

        let id = written.entry.id.short();
        let (message, reflection) = match answer {
            Some(answer) => ("Reflection stored", answer.text),
            None => (
                "No other model answered, so answer this brief yourself",
                brief(&prompt) + &call.how_to_conclude(&id),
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
            related: grounding.entries.iter().map(|entry| entry.id.short()).collect(),
        };
        Ok(Reflection { receipt: call.receipt(message, &written, meta), id, reflection, metadata })
    }
}

/// Steps that name the entries at hand, so that the answer cannot stay general.
fn instructions(entries: &[EntryView]) -> String {
    let first = "State your answer in one sentence, and the assumption that it leans on most.";
    let mut steps = vec![first.to_owned()];
    if let Some(ids) = ids_where(entries, |entry| entry.kind == Kind::Decision) {
        steps.push(format!(
            "Check it against {ids}: does it contradict the decision, and does the stated reason \
             still hold?"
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
    let matching = entries.iter().filter(|entry| matches(entry));
    let ids: Vec<_> = matching.map(|entry| format!("[{}]", entry.id.short())).collect();
    (!ids.is_empty()).then(|| ids.join(", "))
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
