//! `broker check`: the decisions that govern a change, and those that the code has left behind.

use std::{path::Path, process::ExitCode};

use anyhow::{Context, Result};
use protocol::{
    text,
    wire::{Call, EntryView, Governing, Mention, ReviewReason},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    json::with_person,
    terminal,
};
use crate::{
    checkout::diff::{Diff, Lines},
    export::markdown,
    search::RejectedOption,
};

const LINE_BYTES: usize = 160;
const REASON_BYTES: usize = 400;
const MOST_FILES_NAMED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Compare with where HEAD left this [default: the default branch, or HEAD when on it]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 when a decision needs attention
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    json: JsonArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
}

struct Item {
    decision: EntryView,
    /// The changed files that it governs, or else its own.
    files: Vec<String>,
    revived: Option<Revived>,
}

/// An added line that names an option which the decision turned down.
struct Revived {
    option: String,
    file: String,
    number: usize,
    line: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let place = match &broker.caller.named {
        Some(protocol::ProjectRef::Place(place)) => Some(place),
        _ => broker.caller.directory.as_ref(),
    };
    let root = place.context("this is no git checkout; run it in one")?.root.clone();
    let diff = Diff::since(Path::new(&root), args.base.as_deref())?;
    let found: Vec<Governing> =
        broker.call(Call::Check { files: diff.paths().cloned().collect() })?;
    let mut items = Vec::new();
    for Governing { decision, files } in found {
        let revived = find_revived(&diff, &decision, &files)?;
        let files = if files.is_empty() { decision.files.clone() } else { files };
        items.push(Item { decision, files, revived });
    }
    items.sort_by_key(|item| item.why().is_none());

    if args.json.json {
        let decisions: Value = items.iter().map(Item::as_json).collect();
        terminal::print_json(&json!({"base": diff.base, "decisions": decisions}))?;
    } else if items.is_empty() {
        terminal::print("No decision governs this change, and the code has left none behind.")?;
    } else {
        terminal::print(&match args.format {
            Format::Text => items.iter().map(Item::as_text).collect::<Vec<_>>().join("\n"),
            Format::Markdown => {
                let listed: Vec<_> = items.iter().map(Item::as_markdown).collect();
                format!("### Decisions that bear on this change\n\n{}", listed.join("\n"))
            }
        })?;
    }
    let fails = args.strict && items.iter().any(|item| item.why().is_some());
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn find_revived(diff: &Diff, decision: &EntryView, files: &[String]) -> Result<Option<Revived>> {
    let options = decision.alternatives.iter();
    let mut options: Vec<_> =
        options.filter_map(|option| RejectedOption::new(option, &decision.text)).collect();
    if options.is_empty() {
        return Ok(None);
    }
    let changes: Vec<Lines> = files.iter().map(|file| diff.lines(file)).collect::<Result<_>>()?;
    // A line that was only edited or moved, as in a renamed file, revives nothing.
    let removed = || changes.iter().flat_map(|lines| &lines.removed);
    options.retain(|option| !removed().any(|line| option.is_named_in(line)));
    for (file, lines) in files.iter().zip(&changes) {
        for option in &options {
            if let Some((number, line)) =
                lines.added.iter().find(|(_, line)| option.is_named_in(line))
            {
                let (option, file) = (option.text.to_owned(), file.clone());
                return Ok(Some(Revived { option, file, number: *number, line: line.clone() }));
            }
        }
    }
    Ok(None)
}

impl Item {
    fn why(&self) -> Option<String> {
        match self.revived {
            Some(_) => Some("rejected_option".into()),
            None => self.decision.review.map(|reason| reason.to_string()),
        }
    }

    fn as_json(&self) -> Value {
        let Self { decision, files, revived } = self;
        let mut item =
            json!({"id": decision.id.short(), "decision": decision.text, "files": files});
        if let Some(why) = self.why() {
            item["why"] = json!(why);
        }
        if let Some(commit) = &decision.gone_in {
            item["goneIn"] = json!(commit);
        }
        if let Some(Revived { option, file, number, line }) = revived {
            item["rejectedOption"] =
                json!({"option": option, "file": file, "line": number, "text": line});
        }
        with_person(item, decision.person.as_deref())
    }

    /// What to say under the decision. `quote` makes text that is not ours harmless.
    fn details(&self, quote: impl Fn(&str, usize) -> String) -> Vec<String> {
        let Self { decision, files, revived } = self;
        let short = |text: &str| quote(text, LINE_BYTES);
        let mention = |other: &Mention| match &other.person {
            Some(person) => format!("{} (by {})", short(&other.headline), short(person)),
            None => short(&other.headline),
        };
        let mut lines = Vec::new();
        if let Some(Revived { option, file, number, line }) = revived {
            let (file, option, line) = (short(file), short(option), short(line));
            lines.push(format!(
                "It turned down {option}, which line {number} of {file} adds: {line}"
            ));
        }
        lines.extend(decision.review.map(|reason| match reason {
            ReviewReason::FilesGone => format!("Its files {}.", decision.how_files_went()),
            ReviewReason::Abandoned => {
                format!("Its branch, {}, was abandoned.", short(&decision.branch))
            }
            _ => {
                let others: Vec<_> = decision.challengers().map(mention).collect();
                format!("It is under review, because of: {}", others.join("; "))
            }
        }));
        if !decision.detail.trim().is_empty() {
            lines.push(format!("Reason: {}", quote(&decision.detail, REASON_BYTES)));
        }
        lines.extend(decision.person.iter().map(|person| format!("Decided by: {}", short(person))));
        let mut named: Vec<_> =
            files.iter().take(MOST_FILES_NAMED).map(|file| short(file)).collect();
        if let more @ 1.. = files.len() - named.len() {
            named.push(format!("and {more} more"));
        }
        if !named.is_empty() {
            lines.push(format!("Files: {}", named.join(", ")));
        }
        lines
    }

    fn as_text(&self) -> String {
        let why = self.why().map(|why| format!(" [{}]", console::style(why).red()));
        let (id, decision) =
            (terminal::id(self.decision.id), text::one_line(&self.decision.text, REASON_BYTES));
        let details: String =
            self.details(text::one_line).iter().map(|line| format!("\n    {line}")).collect();
        format!("{id}{} {decision}{details}", why.unwrap_or_default())
    }

    /// Stored text is in code spans, so that it can be no markup, and mentions nobody.
    fn as_markdown(&self) -> String {
        let quote = |stored: &str, limit| markdown::code_span(&text::one_line(stored, limit));
        let why = self.why().map(|why| format!("**{}**: ", why.replace('_', " ")));
        let (id, decision) = (self.decision.id.short(), quote(&self.decision.text, REASON_BYTES));
        let details: String =
            self.details(quote).iter().map(|line| format!("\n  - {line}")).collect();
        format!("- {}{decision} ({id}){details}", why.unwrap_or_default())
    }
}
