//! Briefings, and the patterns in them.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use protocol::{
    Time, text,
    wire::{self, Brief, BriefingScope},
};

use super::{files, nudges, projects, sharing};
use crate::{
    checkout::spelling,
    memory::{
        Memory, Node, Refusal,
        briefing::{Briefer, Relevance, Subject},
        catalog, changes,
        entry::Kind,
        focus, governing,
        lists::List,
        patterns::{self, Depth, Recurring},
    },
    search::Closeness,
    server::{
        context::RequestContext,
        convert::{self, view::Viewer},
        observing::Patience,
    },
    settings::Settings,
};

/// The start of a focus's context says what the work is about.
const FOCUS_CONTEXT_BYTES: usize = 600;

pub fn for_call(context: &mut RequestContext, asked: &Brief) -> Result<wire::Briefing, Refusal> {
    let mut briefing = brief(context, asked)?;
    if asked.scope == BriefingScope::Current && asked.files.is_empty() && asked.as_of.is_none() {
        briefing.invitation = nudges::invitation(context);
    }
    Ok(briefing)
}

pub fn brief(context: &mut RequestContext, brief: &Brief) -> Result<wire::Briefing, Refusal> {
    let files = files::stored_forms(context, &brief.files)?;
    projects::note_if_unknown(context);
    if brief.scope == BriefingScope::Current && files.is_empty() && brief.as_of.is_none() {
        sharing::note_unconfirmed(context);
    }
    let is_first = !context.session.is_briefed.swap(true, Relaxed);
    context.observe(if is_first { Patience::Long } else { Patience::Usual });
    let mut closeness = None;
    if brief.query.is_some() || brief.as_of.is_some() {
        context.partition.index(&context.scope);
    }
    if let Some(query) = &brief.query
        && brief.scope == BriefingScope::Current
        && brief.cursor.is_none()
    {
        closeness = context.service.meaning.closeness(query);
    }
    let memory = context.memory();
    let (scope, caller) = (&context.scope, &context.caller);
    let briefer = Briefer { memory: &memory, scope, caller, now: now(&memory) };
    let briefing = match (brief.scope, &brief.query) {
        _ if brief.cursor.is_some() => briefer.all(brief.cursor.as_deref())?,
        _ if !brief.files.is_empty() => briefer.only(
            files::governing(context, &memory, &files).into_iter().map(|(slot, _)| slot).collect(),
        ),
        (BriefingScope::All, _) => briefer.all(None)?,
        (BriefingScope::Recent, _) => briefer.recent(),
        (BriefingScope::Current, Some(query)) => {
            briefer.current(&relevance_to_query(context, &memory, query, closeness.as_ref()))
        }
        (BriefingScope::Current, None) => briefer.current(&relevance_to_focus(context, &memory)),
    };
    let bytes = Settings::load(&context.service.home).unwrap_or_default().briefing.bytes();
    let mut briefing = convert::reply::briefing(Viewer::new(&memory, scope), briefing, bytes);
    if brief.cursor.is_none() {
        if brief.files.is_empty() {
            briefing.patterns = find_patterns(context, &memory, Depth::BRIEFING);
        }
        let changes = brief.since.map(|start| changes::since(&memory, scope, start));
        briefing.changes = changes.map(|changes| convert::reply::changes(&memory, &changes));
    }
    Ok(briefing)
}

/// In a memory of the past, ages are counted from then.
fn now(memory: &Memory) -> Time {
    memory.as_of().map_or_else(Time::now, |end| end.time)
}

fn relevance_to_query(
    context: &RequestContext,
    memory: &Memory,
    query: &str,
    closeness: Option<&Closeness>,
) -> Relevance {
    let scores = context.searcher().relevant(memory, &context.scope, query, closeness);
    Relevance { scores, to: Subject::Query, in_package: Vec::new() }
}

fn relevance_to_focus(context: &RequestContext, memory: &Memory) -> Relevance {
    let mut scores = Vec::new();
    if context.partition.is_index_ready(memory, &context.scope)
        && let Some(focus) = focus::working(memory, &context.scope, &context.caller, now(memory))
    {
        let focus = memory[focus].entry();
        let about = format!("{} {}", focus.text, text::clip(&focus.detail, FOCUS_CONTEXT_BYTES));
        scores = context.searcher().relevant(memory, &context.scope, &about, None);
    }
    let package = context.caller.worktree().and_then(spelling::package);
    let in_package = package.map(|folder| governing::within(memory, &context.scope, &folder));
    Relevance { scores, to: Subject::Focus, in_package: in_package.unwrap_or_default() }
}

pub fn patterns(context: &mut RequestContext) -> Vec<wire::Pattern> {
    projects::note_if_unknown(context);
    context.observe(Patience::Long);
    find_patterns(context, &context.memory(), Depth::REPORT)
}

/// The findings of all projects that say the same thing, in groups, as deep as a report looks.
pub fn alike_findings(context: &RequestContext, memory: &Memory) -> Recurring {
    let findings = newest_findings(context, memory, Depth::REPORT.findings);
    Recurring::new(context.searcher().recurring(&findings))
}

fn find_patterns(context: &RequestContext, memory: &Memory, depth: Depth) -> Vec<wire::Pattern> {
    let alike = context.searcher().recurring(&newest_findings(context, memory, depth.findings));
    let patterns =
        patterns::find(memory, &context.scope, &Recurring::new(alike), now(memory), depth);
    patterns.into_iter().map(convert::reply::pattern).collect()
}

/// A finding may recur across projects, so these come from the catalog. That knows only the present.
fn newest_findings(context: &RequestContext, memory: &Memory, most: usize) -> Vec<Node> {
    if memory.as_of().is_some() {
        let findings = context.scope.newest(memory, List::InForce(Kind::Finding));
        return findings.take(most).map(|slot| memory[slot].clone()).collect();
    }
    let findings: Vec<_> =
        context.service.store.catalog().standing_findings().take(most).cloned().collect();
    catalog::load(findings.iter().map(Arc::as_ref));
    findings.into_iter().map(|row| Node::new(row, memory.projects())).collect()
}
