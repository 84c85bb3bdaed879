//! Where the live page opens, and what needs a person there.

use protocol::wire::Opening;

use super::{
    lists,
    navigator::{Navigator, Shown},
    outline,
};
use crate::{
    memory::{Refusal, entry::Kind, lists::List, lookup, reading_order},
    server::{
        context::RequestContext,
        convert::view::{self, Viewer},
        handlers::projects,
    },
};

/// Of each list, about as many as a result has room for.
const MOST_LISTED: usize = 40;

pub fn open(context: &mut RequestContext, typed: Option<&str>) -> Result<Opening, Refusal> {
    projects::note_if_unknown(context);
    // The page could not ask again for a project that is named, but not on record.
    let is_unknown = context.caller.named.is_some()
        && context.scope.project.as_ref().is_some_and(|project| project.is_new);
    let typed = typed.map(str::to_owned);
    context.include_projects_of(&typed);
    let entry = match &typed {
        Some(typed) => {
            let memory = context.memory();
            let node = &memory[lookup::find(&memory, &context.scope, "id", typed, &Kind::SHOWN)?];
            Some((node.id, node.project))
        }
        None => None,
    };
    let navigator = Navigator::new(context);
    let shown = match entry {
        Some((_, project)) => Shown::Only(project),
        None if is_unknown => Shown::All,
        None => navigator.own,
    };
    navigator.show(context, shown);
    context.project = context.scope.project.as_ref().map(|own| navigator.name(Some(own.id)));

    let (memory, scope) = (context.memory(), &context.scope);
    let (decisions, under_review) = lists::under_review(&memory, scope);
    let questions = scope.newest(&memory, List::InForce(Kind::Question));
    let questions = reading_order::after(&memory, questions, None).take(MOST_LISTED);
    Ok(Opening {
        project: shown.key(),
        entry: entry.map(|(id, _)| id),
        needs_review: Viewer::new(&memory, scope).entries(decisions.take(MOST_LISTED).collect()),
        open_questions: questions.map(|slot| view::mention(&memory[slot])).collect(),
        under_review: under_review as u32,
        in_force: outline::count_kinds(&memory, scope, List::InForce).collect(),
    })
}
