//! Hook events as the clients send them.

use std::path::{Path, PathBuf};

use protocol::{text, wire::HookEvent};
use serde_json::Value;

use super::{
    client::Client,
    tool_use::{self, Phase},
};
use crate::quoting::FRAME;

/// A prompt says what it is about at its start; the rest is mostly pasted.
const PROMPT_BYTES: usize = 2000;
/// Real ids are shorter, so this only bounds what a client can make us send.
const SESSION_ID_BYTES: usize = 200;

pub struct Event {
    pub client: Client,
    pub is_subagent: bool,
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
        let client = Client::of(input);
        let name = field(input, "hook_event_name").or_else(|| field(input, "hookEventName"))?;
        // Cursor runs a person's hooks in its own folder.
        let directory = input["workspace_roots"][0].as_str().or_else(|| field(input, "cwd"));
        let directory = directory.map(PathBuf::from);
        let Speaker { conversation, parent } = Speaker::of(input);
        let tool_use =
            |phase| tool_use::read(input, phase, directory.as_deref().unwrap_or(Path::new("")));
        let is_subagent = parent.is_some();
        let steps = match name {
            "SessionStart" | "sessionStart" => vec![start(input, client, parent)],
            _ if client == Client::Cursor => return None,
            // Without an id of its own, a subagent would start its parent afresh.
            "SubagentStart" if is_subagent => vec![start(input, client, parent)],
            "UserPromptSubmit" => vec![prompt(input)?],
            // Gemini CLI discards what a hook says at `/clear`.
            "BeforeAgent" => vec![HookEvent::BriefIfCleared, prompt(input)?],
            "PreToolUse" => tool_use(Phase::Before),
            "PostToolUse" | "AfterTool" => tool_use(Phase::After),
            "Stop" | "AfterAgent" if may_continue(input, client) => vec![HookEvent::TurnEnd],
            _ => return None,
        };
        let name = name.to_owned();
        (!steps.is_empty()).then_some(Self {
            client,
            is_subagent,
            name,
            conversation,
            directory,
            steps,
        })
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
        let session = ["session_id", "sessionId", "conversation_id"].into_iter().find_map(id);
        match (session, id("agent_id")) {
            (Some(session), Some(agent)) => {
                Self { conversation: Some(format!("{session}/{agent}")), parent: Some(session) }
            }
            (conversation, _) => Self { conversation, parent: None },
        }
    }
}

/// Whether a turn that is ending may be asked for more: not twice, and not at its answer's cost.
fn may_continue(input: &Value, client: Client) -> bool {
    input["stop_hook_active"] != true
        && !client.borrows_hooks()
        && !client.prints_only_the_last_message(input)
}

fn start(input: &Value, client: Client, parent: Option<String>) -> HookEvent {
    HookEvent::Start {
        source: text::headline(field(input, "source").unwrap_or_default()),
        via_plugin: std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some(),
        borrows_hooks: client.borrows_hooks(),
        parent,
    }
}

/// `None` for our own request at a turn's end, which Gemini CLI sends as the next prompt.
fn prompt(input: &Value) -> Option<HookEvent> {
    // Gemini CLI puts what earlier hooks said in front of the person's words.
    let own = field(input, "prompt").and_then(|prompt| prompt.rsplit("</hook_context>").next());
    let own = own.unwrap_or_default();
    let is_ours = own.trim_start().starts_with(&format!("<{FRAME}>"));
    (!is_ours).then(|| HookEvent::Prompt(text::clip(own, PROMPT_BYTES).into_owned()))
}

fn field<'a>(input: &'a Value, key: &str) -> Option<&'a str> {
    input[key].as_str().filter(|text| !text.is_empty())
}
