//! The tools that write to the record.

use protocol::{
    text,
    wire::{Body, Kind, Mention, References, Rejection, Relation, Written},
};
use serde_json::{Value, json};

use super::{Outcome, ToolCall, arguments::Arguments, client_name};
use crate::{
    link::{Aside, Refusal},
    results::{self, budget, records},
};

/// The caller knows what it wrote, so a long entry is not echoed at length.
const ECHO_BYTES: usize = 6000;
const QUESTIONS_BYTES: usize = 7000;

pub async fn set_focus(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let body = Body::Focus { context: call.arguments.text("context") };
    let (written, result) = store(call, body, "Focus set").await?;
    echo(result, "focus", &written)
}

pub async fn log_design_decision(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let (decision, reasoning) = (given.text("decision"), given.text("reasoning"));
    let body = Body::Decision {
        decision,
        reasoning,
        alternatives: given.list("alternatives"),
        references: ties(given),
    };
    let (written, mut result) = store(call, body, "Decision logged").await?;
    result["related"] = written.related.iter().map(with_status).collect();
    result["rejectedBefore"] = written.rejected_before.iter().map(rejection).collect();
    if !written.related.is_empty() {
        result["message"] = json!(
            "Decision logged. If it replaces a related one, repeat this call with `supersedes`; no duplicate remains."
        );
    }
    echo(result, "decision", &written)
}

pub async fn log_implementation_finding(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let (finding, code_context) = (given.text("finding"), given.text("code_context"));
    let body = Body::Finding { finding, code_context, references: ties(given) };
    let (written, mut result) = store(call, body, "Finding logged").await?;
    result["related"] = written.related.iter().map(with_status).collect();
    echo(result, "discovery", &written)
}

pub async fn bridge_conversation(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let to = given.take("to_tool").map(client_name);
    let body = Body::Handoff {
        to,
        summary: given.text("summary"),
        questions: given.list("open_questions"),
    };
    let (written, mut result) = store(call, body, "Handoff left").await?;

    // Every question's id is given, however little of its text there is room for.
    let questions = &written.entry.questions;
    let each =
        QUESTIONS_BYTES.min(budget::room(&result).saturating_sub(600)) / questions.len().max(1);
    let question = |question: &Mention| {
        let shown = |limit| json!({"id": question.id.short(), "question": text::clip(&question.headline, limit)});
        let limits =
            std::iter::successors(Some(each), |limit| Some(limit * 3 / 4).filter(|&it| it > 3));
        limits.map(shown).find(|shown| budget::size(shown) < each).unwrap_or_else(|| shown(0))
    };
    result["questions"] = questions.iter().map(question).collect();
    echo(result, "bridge", &written)
}

pub async fn log_question(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let body = Body::Question { question: call.arguments.text("question") };
    let (written, result) = store(call, body, "Question logged").await?;
    echo(result, "question", &written)
}

pub async fn resolve(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let given = &mut call.arguments;
    let retire = given.flag("retire").unwrap_or(false);
    let body =
        Body::Resolution { of: given.text("id"), resolution: given.text("resolution"), retire };
    let (written, mut result) =
        store(call, body, if retire { "Retired" } else { "Resolved" }).await?;
    let relation = if retire { Relation::Retires } else { Relation::Resolves };
    if let Some(resolved) = written.entry.linked(relation).next() {
        result["resolved"] = with_status(resolved);
        if resolved.kind == Kind::Decision && !retire {
            result["message"] = json!("Reaffirmed");
        }
    }
    echo(result, "resolution", &written)
}

pub async fn forget(mut call: ToolCall<'_>) -> Result<Outcome, Refusal> {
    let body = Body::Forgetting { of: call.arguments.text("id") };
    let (written, aside) = call.link.write(&call.origin, None, body).await?;
    let message = "Hidden everywhere. To destroy its text too, the user can run `broker purge ID`.";
    let mut result = results::envelope(message, &aside);
    result["forgotten"] = json!({"id": written.entry.id.short(), "kind": written.entry.kind});
    Ok(Outcome::Done(result))
}

async fn store(
    mut call: ToolCall<'_>,
    body: Body,
    message: &str,
) -> Result<(Written, Value), Refusal> {
    let (written, aside) =
        call.link.write(&call.origin, call.arguments.take("topic"), body).await?;
    let result = receipt(message, &written, aside);
    Ok((written, result))
}

/// What every write's result says.
pub fn receipt(message: &str, written: &Written, mut aside: Aside) -> Value {
    if !written.redacted.is_empty() {
        aside
            .notes
            .insert(0, "A secret was redacted before storage. If it was real, rotate it.".into());
    }
    if aside.project.is_none() {
        aside.notes.push(
            "This is unfiled. Pass `project` to file it; set_focus with one covers later entries."
                .into(),
        );
    }
    let mut result = results::envelope(message, &aside);
    for (key, list) in
        [("redacted", &written.redacted), ("suggestedProjects", &written.suggested_projects)]
    {
        if !list.is_empty() {
            result[key] = json!(list);
        }
    }
    if written.filed > 0 {
        result["filed"] = json!(written.filed);
    }
    result
}

fn echo(mut result: Value, key: &str, written: &Written) -> Result<Outcome, Refusal> {
    let mut record = records::record(&written.entry, None);
    record.as_object_mut().map(|fields| fields.shift_remove("project"));
    result[key] = budget::shrunk(record, budget::room(&result).min(ECHO_BYTES));
    Ok(Outcome::Done(result))
}

fn ties(given: &mut Arguments) -> References {
    let [supersedes, challenges, answers, files] =
        ["supersedes", "challenges", "answers", "files"].map(|it| given.list(it));
    References { supersedes, challenges, answers, files }
}

fn with_status(entry: &Mention) -> Value {
    let mut shown = records::headline(entry);
    shown["status"] = json!(entry.status);
    shown
}

fn rejection(rejection: &Rejection) -> Value {
    let mut shown = with_status(&rejection.decision);
    results::extend(
        &mut shown,
        json!({"alternative": rejection.alternative, "reasoning": rejection.reasoning}),
    );
    shown
}
