//! Listing and changing projects.

use protocol::{
    EntryId, text,
    wire::{ProjectChange, ProjectChanged, ProjectSummary},
};

use super::sharing::Audiences;
use crate::{
    memory::{entry::Kind, projects::manage},
    server::{context::RequestContext, convert, error::CallError},
};

const MOST_PROJECTS_NAMED: usize = 12;

pub fn list(context: &mut RequestContext) -> Vec<ProjectSummary> {
    context.include_everything();
    let memory = context.memory();
    let summaries = manage::summaries(&memory).into_iter();
    summaries.map(|summary| convert::reply::project(memory.projects(), summary)).collect()
}

pub fn change(
    context: &mut RequestContext,
    id: EntryId,
    change: ProjectChange,
) -> Result<ProjectChanged, CallError> {
    context.include_everything();
    let store = &context.service.store;
    let audiences = Audiences::of_all(context);
    let (moved, pending) = context.queue(|memory, scope, caller, draft| {
        let is_retry = store.catalog().head(id).is_some();
        let change = convert::request::project_change(change);
        if is_retry { Ok(0) } else { manage::plan(memory, scope, caller, id, change, draft) }
    })?;
    pending.wait()?;
    audiences.note_changes(context);
    let split_off = store
        .catalog()
        .get(id)
        .filter(|entry| entry.kind == Kind::Split)
        .and_then(|split| split.other);
    if let Some(project) = split_off {
        let memory = context.memory();
        let moved = manage::visible_in(&memory, Some(memory.projects().root(project))).count();
        let name = memory.projects().name(project);
        drop(memory);
        context.project = Some(name);
        return Ok(ProjectChanged { moved: moved as u32 });
    }
    let project = context.scope.project.as_ref();
    context.project = project.map(|project| store.catalog().projects().name(project.id));
    Ok(ProjectChanged { moved: moved as u32 })
}

/// A misspelt name, or a clone that has left its starter, must not look like a project that holds nothing.
pub fn note_if_unknown(context: &mut RequestContext) {
    let Some(project) = &context.scope.project else { return };
    if let Some(starter) = &project.starter {
        let name = text::one_line(&context.service.store.catalog().projects().name(starter.id), 60);
        context.notes.push(format!(
            "This checkout has left the remote that it shared with {name:?}, and is a project of \
             its own. Its next write brings along what it wrote there. If the two are one \
             project, `broker project merge` joins them."
        ));
    }
    if !project.is_new || !context.caller.gives_project_by_name() {
        return;
    }
    let projects = context.service.store.catalog().projects().clone();
    let known = projects.all().take(MOST_PROJECTS_NAMED);
    let known: Vec<_> = known.map(|(_, project)| text::one_line(&project.name, 40)).collect();
    if !known.is_empty() {
        let (name, known) = (text::one_line(&project.name, 60), known.join(", "));
        context.notes.push(format!("Nothing is stored for {name:?} yet. Projects: {known}."));
    }
}
