//! `broker show`: one entry whole, with its links, and for a thought its tree.

use std::{collections::HashSet, process::ExitCode};

use anyhow::Result;
use console::style;
use protocol::{
    EntryId, text,
    wire::{EntryView, Kind, Relation, Wording},
};
use serde_json::json;

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    json, terminal,
};

/// The width of an id and a space.
const MARGIN: usize = 11;

#[derive(clap::Args)]
pub struct Args {
    id: String,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let entry = broker.entry(&args.id)?;
    let tree = if entry.kind == Kind::Thought { tree(&mut broker, &entry)? } else { Vec::new() };
    if args.format.json {
        let mut output = json::entry(&entry);
        if !tree.is_empty() {
            let node = |(depth, thought): &(usize, EntryView)| {
                let id = thought.id.short();
                json!({"id": id, "depth": depth, "text": thought.text})
            };
            output["tree"] = tree.iter().map(node).collect();
        }
        return terminal::print_json(&output);
    }

    let mut lines = vec![format!(
        "{}, {}",
        terminal::heading(&entry.kind.to_string()),
        terminal::status(entry.status)
    )];
    lines.push(card(&entry, None));
    for (relation, other) in entry.links.iter().filter(|(relation, _)| !is_on_card(*relation)) {
        lines.push(format!(
            "{:MARGIN$}{} {}",
            "",
            label(&spaced(*relation)),
            terminal::mention(other)
        ));
    }
    if !entry.earlier.is_empty() {
        lines.push(format!("\n{}", terminal::heading("Earlier wordings")));
        lines.extend(entry.earlier.iter().map(earlier_wording));
    }
    if tree.len() > 1 {
        lines.push(format!("\n{}", terminal::heading("Tree")));
        lines.extend(tree.iter().map(|(depth, thought)| tree_line(*depth, thought, entry.id)));
    }
    terminal::print(&lines.join("\n"))
}

/// An entry with what a reader needs to rely on it.
pub fn card(entry: &EntryView, shown_project: Option<&str>) -> String {
    let mut lines =
        vec![format!("{} {}", terminal::id(entry.id), terminal::indented(&entry.text, MARGIN))];
    let mut add = |name: &str, text: &str| {
        if !text.trim().is_empty() {
            lines.push(format!("{} {}", label(name), terminal::indented(text, MARGIN + 2)));
        }
    };
    let detail = match entry.kind {
        Kind::Decision => "because",
        Kind::Thought => "problem",
        Kind::Reflection => "question",
        _ => "context",
    };
    add(detail, &entry.detail);
    entry.alternatives.iter().for_each(|option| add("rejected", option));
    add("files", &entry.files.join(", "));
    if !entry.files_gone.is_empty() {
        add("gone", &format!("{}, which {}", entry.files_gone.join(", "), entry.how_files_went()));
    }
    if let Some(state) = entry.branch_state {
        add("branch", &format!("{}, {state}", entry.branch));
    }
    for successor in entry.pending_successors() {
        let by = terminal::by_teammate(successor.person.as_deref());
        add(
            "another branch would replace it with",
            &format!("{} {}{by}", successor.id.short(), successor.headline),
        );
    }
    add("cues", &entry.cues.join(", "));
    add("pinned", &entry.pin.map(|pin| pin.to_string()).unwrap_or_default());
    add("from", entry.source_file.as_deref().unwrap_or_default());
    add("private", if entry.private { "yes" } else { "" });
    add("for", entry.to.as_deref().unwrap_or_default());
    if let Some(thought) = &entry.thought {
        add("against", thought.assumption.as_deref().unwrap_or_default());
        add("in answer to", thought.provocation.as_deref().unwrap_or_default());
        add("origin", &thought.origin);
    }
    if let Some(reflection) = &entry.reflection {
        add("context", &reflection.context);
        add("source", &reflection.source);
    }
    for (relation, other) in entry.links.iter().filter(|(relation, _)| is_on_card(*relation)) {
        lines.push(format!("{} {}", label(&spaced(*relation)).red(), terminal::mention(other)));
    }
    lines.push(terminal::origin(entry, shown_project).to_string());
    lines.join(&format!("\n{:MARGIN$}", ""))
}

fn earlier_wording(wording: &Wording) -> String {
    let list = |items: &Option<Vec<String>>| items.as_ref().map(|items| items.join(", "));
    let fields = [
        ("text", wording.text.clone()),
        ("because", wording.detail.clone()),
        ("rejected", list(&wording.alternatives)),
        ("files", list(&wording.files)),
        ("topic", wording.topic.clone()),
    ];
    let corrector = text::headline(wording.person.as_ref().unwrap_or(&wording.client));
    let until = terminal::local(wording.until);
    let mut lines = vec![format!("Until {until}, when {corrector} corrected it")];
    for (name, value) in fields {
        let Some(value) = value else { continue };
        let value = if value.is_empty() { "(none)" } else { &value };
        lines.push(format!("  {} {}", label(name), terminal::indented(value, 4)));
    }
    lines.join("\n")
}

fn is_on_card(relation: Relation) -> bool {
    matches!(relation, Relation::ChallengedBy | Relation::Rival | Relation::ConflictsWith)
}

fn label(name: &str) -> console::StyledObject<String> {
    style(format!("{name}:")).dim()
}

/// `superseded by` for `supersededBy`.
fn spaced(relation: Relation) -> String {
    let space =
        |c: char| if c.is_uppercase() { format!(" {}", c.to_ascii_lowercase()) } else { c.into() };
    relation.to_string().replace('_', " ").chars().map(space).collect()
}

/// Every thought of the tree with its depth, parents first.
fn tree(broker: &mut BrokerClient, thought: &EntryView) -> Result<Vec<(usize, EntryView)>> {
    // Imported thoughts can follow one another in a circle.
    let mut visited = HashSet::from([thought.id]);
    let mut root = thought.clone();
    while let Some(parent) = parent_of(&root).filter(|&id| visited.insert(id)) {
        root = broker.entry(&parent.to_string())?;
    }
    visited = HashSet::from([root.id]);
    let (mut tree, mut unvisited) = (Vec::new(), vec![(0, root)]);
    while let Some((depth, thought)) = unvisited.pop() {
        let children: Vec<_> = thought.linked(Relation::FollowedBy).map(|child| child.id).collect();
        for child in children.into_iter().rev().filter(|&id| visited.insert(id)) {
            unvisited.push((depth + 1, broker.entry(&child.to_string())?));
        }
        tree.push((depth, thought));
    }
    Ok(tree)
}

fn parent_of(thought: &EntryView) -> Option<EntryId> {
    thought.linked(Relation::Follows).next().map(|parent| parent.id)
}

fn tree_line(depth: usize, thought: &EntryView, shown: EntryId) -> String {
    let direction = thought.thought.as_ref().and_then(|details| details.direction.as_deref());
    let direction =
        direction.map(|name| format!("({}) ", text::headline(name))).unwrap_or_default();
    let mark = if thought.id == shown { '*' } else { '-' };
    let headline = match &thought.thought {
        Some(details) if details.unanswered => {
            format!("{}, unanswered", text::headline(details.technique.as_deref().unwrap_or("?")))
        }
        _ => text::headline(&thought.text),
    };
    let indent = "  ".repeat(depth);
    format!("{indent}{mark} {} {}{headline}", terminal::id(thought.id), style(direction).dim())
}
