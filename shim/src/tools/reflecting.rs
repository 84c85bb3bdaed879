//! `reflect`: a model examines a line of reasoning against the record. Our own text is never
//! presented as a model's.

use std::time::Instant;

use protocol::{
    text,
    wire::{AnswerSource, Body, Call, Grounding, Kind, MAX_ENTRY_TEXT, NewReflection, Status},
};
use serde_json::json;

use super::{Outcome, ToolCall, how_to_conclude, writing};
use crate::{
    asking::{self, Asked, Prompt},
    link::{Origin, Refusal},
    results,
};

const DEFAULT_TOKENS: f64 = 500.0;
const DEFAULT_TEMPERATURE: f64 = 0.8;
/// How much of the caller's context goes into finding what bears on the question.
const CONTEXT_BYTES_SEARCHED: usize = 600;

pub async fn reflect(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let started = Instant::now();
    let given = &mut call.arguments;
    let (question, context) = (given.text("question"), given.text("context"));
    if question.len() + context.len() > MAX_ENTRY_TEXT {
        return Err(format!(
            "`question` and `context` together hold at most 64 KiB ({MAX_ENTRY_TEXT} bytes). Shorten `context`."
        ));
    }
    let about = format!("{question} {}", text::clip(&context, CONTEXT_BYTES_SEARCHED));
    let quiet = Origin { wants_news: false, ..call.origin.clone() };
    let (grounding, aside) =
        call.link.ask::<Grounding>(&quiet, Call::Ground { question: about }).await?;

    let instructions = given.take("user_prompt").unwrap_or_else(|| instructions(&grounding));
    let record = asking::record(&grounding, aside.project.as_deref());
    let so_far = if context.is_empty() { String::new() } else { format!("Context: {context}\n\n") };
    let prompt = Prompt {
        system: given.take("system_prompt"),
        user: format!("Question: {question}\n\n{so_far}{record}{instructions}"),
        max_tokens: given.number("max_tokens").unwrap_or(DEFAULT_TOKENS) as u32,
        temperature: given.number("temperature").unwrap_or(DEFAULT_TEMPERATURE),
        state: "reflect".into(),
    };
    let asked;
    (asked, call.link) =
        asking::ask(call.link, call.peer, &prompt, grounding.command.as_ref()).await?;
    let (answer, fallback) = match asked {
        Asked::NextRound(round) => return Ok(Outcome::NextRound(round)),
        Asked::Done { answer, fallback } => (answer, fallback),
    };

    let source = answer.as_ref().map_or(AnswerSource::Caller, |answer| answer.source);
    let model = answer.as_ref().and_then(|answer| answer.model.clone());
    let truncated = answer.as_ref().is_some_and(|answer| answer.is_cut_off);
    let cites: Vec<_> = grounding.entries.iter().map(|entry| entry.id).collect();
    let related: Vec<_> = cites.iter().map(|id| id.short()).collect();
    let answer = answer.map(|answer| answer.text);
    let new = NewReflection {
        question,
        context,
        answer: answer.clone(),
        source,
        model: model.clone(),
        truncated,
        cites,
    };
    let (written, aside) = call.link.write(&call.origin, None, Body::Reflection(new)).await?;

    let id = written.entry.id.short();
    let message = if answer.is_some() {
        "Reflection stored"
    } else {
        "No other model answered, so answer this brief yourself"
    };
    let reflection =
        answer.unwrap_or_else(|| brief(&prompt) + &how_to_conclude(&id, call.can_resolve));
    let mut result = writing::receipt(message, &written, aside);
    let metadata = json!({
        "source": source,
        "fallback": fallback,
        "model": model,
        // Neither sampling nor a command reports a count.
        "tokens_used": reflection.encode_utf16().count().div_ceil(4),
        "tokens_estimated": true,
        "truncated": truncated,
        "reflection_time_ms": started.elapsed().as_millis() as u64,
        "related": related,
    });
    results::extend(&mut result, json!({"id": id, "reflection": reflection, "metadata": metadata}));
    Ok(Outcome::Done(result))
}

/// Steps that name the entries at hand, so that the answer cannot stay general.
fn instructions(grounding: &Grounding) -> String {
    let ids = |is: &dyn Fn(&protocol::wire::EntryView) -> bool| {
        let ids: Vec<_> = grounding
            .entries
            .iter()
            .filter(|it| is(it))
            .map(|it| format!("[{}]", it.id.short()))
            .collect();
        Some(ids.join(", ")).filter(|ids| !ids.is_empty())
    };
    let steps = [
        Some("State your answer in one sentence, and the assumption that it leans on most.".to_owned()),
        ids(&|it| it.kind == Kind::Decision)
            .map(|ids| format!("Check it against {ids}: does it contradict the decision, and does the stated reason still hold?")),
        ids(&|it| !it.alternatives.is_empty())
            .map(|ids| format!("Does it bring back an option that {ids} rejected? If so, what has changed since?")),
        ids(&|it| it.status == Status::Challenged)
            .map(|ids| format!("Weigh the challenge to {ids}, and say whether to supersede, reaffirm or retire.")),
        ids(&|it| it.kind == Kind::Finding).map(|ids| format!("Say what the evidence in {ids} means for it.")),
        Some("Make the strongest case against your answer.".to_owned()),
        Some("Conclude: keep or change it, how sure you are, and which evidence would change your mind.".to_owned()),
    ];
    let numbered = (1..).zip(steps.into_iter().flatten()).map(|(n, step)| format!("{n}. {step}"));
    format!("Examine the reasoning:\n{}", numbered.collect::<Vec<_>>().join("\n"))
}

fn brief(prompt: &Prompt) -> String {
    let stance = prompt.system.as_ref().map(|system| format!("Take this stance: {system}\n\n"));
    format!(
        "This is a brief and not an answer: no other model was reached. Answer it yourself now, in \
         about {} words.\n\n{}{}",
        (prompt.max_tokens * 3 / 5).max(10),
        stance.unwrap_or_default(),
        prompt.user
    )
}
