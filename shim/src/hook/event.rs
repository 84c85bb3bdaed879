//! Hook events as Claude Code, Codex and Gemini CLI send them.

use std::path::{Path, PathBuf};

use protocol::{text, wire::HookEvent};
use serde_json::Value;

use super::tool_use::{self, Phase};

/// A prompt says what it is about at its start; the rest is mostly pasted.
const PROMPT_BYTES: usize = 2000;
/// Real ids are shorter, so this only bounds what a client can make us send.
const SESSION_ID_BYTES: usize = 200;

pub struct Event {
    /// In the client's spelling, which the reply repeats.
    pub name: String,
    pub conversation: Option<String>,
    pub directory: Option<PathBuf>,
    /// What to tell the broker, in order.
    pub steps: Vec<HookEvent>,
}

impl Event {
    /// `None` for an event that we have nothing to say to. No broker is started for those.
    pub fn read(input: &Value) -> Option<Self> {
        let name = field(input, "hook_event_name")?;
        let directory = field(input, "cwd").map(PathBuf::from);
        let Speaker { conversation, parent } = Speaker::of(input);
        let tool_use =
            |phase| tool_use::read(input, phase, directory.as_deref().unwrap_or(Path::new("")));
        let steps = match name {
            "SessionStart" => vec![start(input, parent)],
            // Without an id of its own, a subagent would start its parent afresh.
            "SubagentStart" if parent.is_some() => vec![start(input, parent)],
            "UserPromptSubmit" => vec![prompt(input)],
            // Gemini CLI discards what a hook says at `/clear`.
            "BeforeAgent" => vec![HookEvent::BriefIfCleared, prompt(input)],
            "PreToolUse" => vec![tool_use(Phase::Before)?],
            "PostToolUse" | "AfterTool" => vec![tool_use(Phase::After)?],
            _ => return None,
        };
        Some(Self { name: name.to_owned(), conversation, directory, steps })
    }
}

/// Whose event it is. A subagent shares its parent's session id, and sees nothing that the parent
/// was told, so it counts as a conversation of its own.
struct Speaker {
    conversation: Option<String>,
    parent: Option<String>,
}

impl Speaker {
    fn of(input: &Value) -> Self {
        let id = |key| field(input, key).map(|id| text::clip(id, SESSION_ID_BYTES).into_owned());
        match (id("session_id"), id("agent_id")) {
            (Some(session), Some(agent)) => {
                Self { conversation: Some(format!("{session}/{agent}")), parent: Some(session) }
            }
            (conversation, _) => Self { conversation, parent: None },
        }
    }
}

fn start(input: &Value, parent: Option<String>) -> HookEvent {
    HookEvent::Start {
        source: text::headline(field(input, "source").unwrap_or_default()),
        via_plugin: std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some(),
        parent,
    }
}

fn prompt(input: &Value) -> HookEvent {
    // Gemini CLI puts what earlier hooks said in front of the person's words.
    let own = field(input, "prompt").and_then(|prompt| prompt.rsplit("</hook_context>").next());
    HookEvent::Prompt(text::clip(own.unwrap_or_default(), PROMPT_BYTES).into_owned())
}

fn field<'a>(input: &'a Value, key: &str) -> Option<&'a str> {
    input[key].as_str().filter(|text| !text.is_empty())
}
