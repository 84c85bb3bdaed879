//! `broker add`: records an entry from the terminal or a script.

use std::process::ExitCode;

use anyhow::{Result, bail};
use protocol::{
    text,
    wire::{Body, Pin, References},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg, word},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct Args {
    kind: Kind,
    #[arg(required = true)]
    text: Vec<String>,
    /// A decision's reason, or where in the code a finding is
    #[arg(long, value_name = "TEXT")]
    because: Option<String>,
    /// An option that the decision turned down. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    rejected: Vec<String>,
    /// A path that it concerns. Repeat it for more
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// Another word to find it by. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    cue: Vec<String>,
    /// Keep the decision in every briefing
    #[arg(long, value_parser = word::<Pin>(), ignore_case = true)]
    pin: Option<Pin>,
    /// Never share it with a team
    #[arg(long)]
    private: bool,
    /// An entry that it replaces. Repeat it for more
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
    /// [default: the focus's]
    #[arg(long)]
    topic: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Decision,
    Finding,
    Question,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let has_details = args.because.is_some()
        || [&args.file, &args.cue, &args.supersedes].iter().any(|list| !list.is_empty());
    if args.kind != Kind::Decision && (!args.rejected.is_empty() || args.pin.is_some()) {
        bail!("only a decision turns options down or is pinned; leave --rejected and --pin out");
    }
    if args.kind == Kind::Question && has_details {
        bail!("a question has only its text; leave --because, --file, --cue and --supersedes out");
    }
    let (text, detail) = (args.text.join(" "), args.because.unwrap_or_default());
    let private = args.private;
    let references = References {
        cites: Vec::new(),
        files: args.file,
        cues: args.cue,
        supersedes: args.supersedes,
        ..References::default()
    };
    let body = match args.kind {
        Kind::Decision => Body::Decision {
            decision: text,
            reasoning: detail,
            alternatives: args.rejected,
            pin: args.pin,
            private,
            references,
        },
        Kind::Finding => Body::Finding { finding: text, code_context: detail, private, references },
        Kind::Question => Body::Question { question: text, private, cites: Vec::new() },
    };
    let mut broker = BrokerClient::open(&args.project)?;
    let written = broker.write(args.topic, body)?;

    let rejected_before = written.rejected_before.iter().map(|rejection| &rejection.decision);
    if args.format.json {
        return terminal::print_json(&json!({
            "entry": json::entry(&written.entry),
            "related": written.related.iter().map(json::mention).collect::<Value>(),
            "rejectedBefore": rejected_before.map(json::mention).collect::<Value>(),
        }));
    }
    let (entry, project) = (&written.entry, broker.project.as_deref());
    let place = project.map_or("unfiled".into(), |name| format!("in {}", text::headline(name)));
    let mut lines = vec![format!("Added the {} {}, {place}.", entry.kind, terminal::id(entry.id))];
    lines.extend(written.related.iter().map(|old| format!("Related: {}", terminal::mention(old))));
    lines.extend(rejected_before.map(|old| format!("Turned down by: {}", terminal::mention(old))));
    terminal::print(&lines.join("\n"))
}
