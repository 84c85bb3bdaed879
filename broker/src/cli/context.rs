//! `broker context`: the briefing, for a person.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{
    Bound, text,
    wire::{
        Brief, Briefing, BriefingScope, Call, Change, Changes, EntryView, IndexLine, Kind, Section,
    },
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg, end_of_period, start_of_period, word},
    client::BrokerClient,
    json, patterns, show, terminal,
};

/// Each section's title, and its key in JSON.
const SECTIONS: [(Section, &str, &str); 7] = [
    (Section::NeedsReview, "Needs review", "needsReview"),
    (Section::Handoffs, "Open handoffs", "handoffs"),
    (Section::Questions, "Open questions", "openQuestions"),
    (Section::Decisions, "Decisions", "decisions"),
    (Section::Findings, "Findings", "findings"),
    (Section::Resolutions, "Resolutions", "resolutions"),
    (Section::EarlierFoci, "Earlier foci", "focusHistory"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Choose by this, and not by the focus
    query: Vec<String>,
    #[arg(long, default_value = "current", ignore_case = true)]
    #[arg(value_parser = word::<BriefingScope>())]
    scope: BriefingScope,
    /// Show only what governs this path. Repeat it for more
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// Show what stood then: a date, a time, or an age such as 7d
    #[arg(long, value_parser = end_of_period)]
    as_of: Option<Bound>,
    /// Also list what changed from then on
    #[arg(long, value_parser = start_of_period)]
    since: Option<Bound>,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let query = Some(args.query.join(" ")).filter(|query| !query.trim().is_empty());
    let Args { scope, file: files, as_of, since, .. } = args;
    let is_for_files = !files.is_empty();
    let briefing = fetch(&mut broker, Brief { scope, query, cursor: None, files, as_of, since })?;

    let in_lists = || briefing.entries.iter().chain(&briefing.peripheral);
    let entries = || in_lists().chain(&briefing.abandoned).chain(&briefing.earlier_foci);
    let is_listed = |id| in_lists().any(|entry| entry.id == id);
    let pinned: Vec<_> = briefing.pinned.iter().collect();
    let is_pinned = |id| pinned.iter().any(|pin| pin.id == id);
    let lines = briefing.index.lines.iter();
    let index: Vec<_> = lines.filter(|line| !is_listed(line.id) && !is_pinned(line.id)).collect();
    let sections = SECTIONS
        .map(|(section, ..)| Vec::from_iter(entries().filter(|entry| entry.section() == section)));
    let project = broker.project.as_deref();
    let counted_pins = pinned.iter().filter(|pin| {
        scope == BriefingScope::Current && pin.is_in_scope_of(project) && !is_listed(pin.id)
    });
    let listed = in_lists().filter(|entry| entry.section() != Section::Resolutions).count()
        + if is_for_files { 0 } else { counted_pins.count() };
    let in_force = briefing.totals.iter().filter(|(kind, _)| *kind != Kind::Focus);
    let omitted = in_force.map(|&(_, total)| total as usize).sum::<usize>().saturating_sub(listed);
    if args.format.json {
        let mut output = json!({
            "project": broker.project,
            "focus": briefing.focus.as_ref().map(json::entry),
            "patterns": briefing.patterns.iter().map(json::pattern).collect::<Value>(),
            "pinned": pinned.into_iter().map(json::entry).collect::<Value>(),
            "index": index.into_iter().map(json::index_line).collect::<Value>(),
            "omitted": omitted,
        });
        for ((_, _, key), entries) in SECTIONS.iter().zip(sections) {
            output[key] = entries.into_iter().map(json::entry).collect();
        }
        if let Some(end) = as_of {
            output["asOf"] = json!(end.time.iso());
        }
        if let Some(changes) = &briefing.changes {
            output["changes"] = changes.latest.iter().map(json::change).collect();
            output["totalChanges"] = json!(changes.total);
        }
        return terminal::print_json(&output);
    }

    let mut title = project.unwrap_or("All projects").to_owned();
    title.extend(as_of.map(|end| format!(", as of {}", terminal::local(end.time))));
    let mut blocks = vec![terminal::heading(&title).underlined().to_string()];
    blocks.extend(briefing.changes.as_ref().map(describe_changes));
    let focus: Vec<_> = briefing.focus.iter().collect();
    let titled = SECTIONS.iter().map(|(_, title, _)| *title).zip(&sections);
    for (title, entries) in [("Focus", &focus), ("Pinned", &pinned)]
        .into_iter()
        .chain(titled)
        .filter(|(_, entries)| !entries.is_empty())
    {
        let cards: Vec<_> = entries.iter().map(|entry| show::card(entry, project)).collect();
        blocks.push(format!("{}\n{}", terminal::heading(title), cards.join("\n")));
    }
    if !index.is_empty() {
        let lines: Vec<_> = index.iter().map(|line| describe_index_line(line)).collect();
        blocks.push(format!("{}\n{}", terminal::heading("Other decisions"), lines.join("\n")));
    }
    if !briefing.patterns.is_empty() {
        blocks.push(format!(
            "{}\n{}",
            terminal::heading("Patterns"),
            patterns::describe(&briefing.patterns)
        ));
    }
    if let unnamed @ 1.. = omitted.saturating_sub(index.len()) {
        let more = text::count(unnamed, "more entry is", "more entries are");
        blocks.push(format!("{more} in force: `broker context --scope all`."));
    } else if blocks.len() == 1 {
        blocks.push("Nothing is on record yet.".into());
    }
    terminal::print(&blocks.join("\n\n"))
}

fn describe_index_line(line: &IndexLine) -> String {
    let mut text = format!("{} {}", line.id.short(), line.headline);
    if !line.rejected.is_empty() {
        text += &format!(" (not: {})", line.rejected.join("; "));
    }
    text.extend(line.branch.iter().map(|branch| format!(" [only on {}]", text::headline(branch))));
    text + &terminal::by_teammate(line.person.as_deref())
}

fn describe_changes(changes: &Changes) -> String {
    let describe = |Change { event, subject, by, time }: &Change| {
        let by = by.as_ref().map(|by| format!("\n    by {}", terminal::mention(by)));
        let (time, subject) = (terminal::local(*time), terminal::mention(subject));
        format!("{time} {event} {subject}{}", by.unwrap_or_default())
    };
    let mut lines = vec![terminal::heading("Changes").to_string()];
    lines.extend(changes.latest.iter().map(describe));
    match changes.total as usize - changes.latest.len() {
        0 if changes.total == 0 => lines.push("None.".into()),
        0 => {}
        more => lines.push(format!("{more} earlier ones; --as-of ends the period sooner.")),
    }
    lines.join("\n")
}

/// A person gets every page of `all` at once.
fn fetch(broker: &mut BrokerClient, mut brief: Brief) -> Result<Briefing> {
    let mut whole: Briefing = broker.call(Call::Brief(brief.clone()))?;
    while brief.scope == BriefingScope::All && brief.files.is_empty() {
        let last = |entries: &[EntryView]| {
            entries.last().map(|entry| entry.id.to_string()).unwrap_or_default()
        };
        brief.cursor = Some(format!("{}.{}", last(&whole.entries), last(&whole.earlier_foci)));
        let page: Briefing = broker.call(Call::Brief(brief.clone()))?;
        if page.entries.is_empty() && page.earlier_foci.is_empty() {
            break;
        }
        whole.entries.extend(page.entries);
        whole.earlier_foci.extend(page.earlier_foci);
    }
    Ok(whole)
}
