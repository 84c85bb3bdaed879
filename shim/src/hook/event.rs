//! Hook events as Claude Code, Codex and Gemini CLI send them.

use std::path::PathBuf;

use protocol::{
    text,
    wire::{HookEvent, MAX_LIST_ITEMS},
};
use serde_json::Value;

use crate::tools;

/// A prompt says what it is about at its start; the rest is mostly pasted.
const PROMPT_BYTES: usize = 2000;
const MOST_IDS: usize = 500;
/// Real ids are shorter than these, which only bound what a client can make us send.
const SESSION_ID_BYTES: usize = 200;
const ENTRY_ID_BYTES: usize = 32;
/// Gemini CLI cannot add context before a tool runs, but its model reads a file before editing it.
const FILE_TOOLS: [&str; 8] = [
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "Write",
    "apply_patch",
    "read_file",
    "replace",
    "write_file",
];

pub struct Event {
    pub name: String,
    pub conversation: Option<String>,
    pub directory: Option<PathBuf>,
    pub what: HookEvent,
}

impl Event {
    /// `None` for an event that we have nothing to say to.
    pub fn read(input: &Value) -> Option<Self> {
        let field = |name: &str| input[name].as_str().filter(|text| !text.is_empty());
        let (name, directory) = (field("hook_event_name")?, field("cwd").map(PathBuf::from));
        let tool = field("tool_name").unwrap_or_default();
        let what = match name {
            "SessionStart" => HookEvent::Start {
                source: text::headline(field("source").unwrap_or_default()),
                via_plugin: std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some(),
            },
            "UserPromptSubmit" | "BeforeAgent" => {
                // Gemini CLI puts what earlier hooks said in front of the person's words.
                let own =
                    field("prompt").and_then(|prompt| prompt.rsplit("</hook_context>").next());
                HookEvent::Prompt(text::clip(own.unwrap_or_default(), PROMPT_BYTES).into_owned())
            }
            "PostToolUse" | "AfterTool" if is_ours(tool) => {
                HookEvent::Saw { ids: ids_in(&input["tool_response"].to_string()) }
            }
            "PreToolUse" | "AfterTool" if FILE_TOOLS.contains(&tool) => {
                let files =
                    files_in(&input["tool_input"]).map(|file| absolute(file, directory.as_ref()));
                HookEvent::Edit { files: files.take(MAX_LIST_ITEMS).collect() }
            }
            _ => return None,
        };
        let conversation =
            field("session_id").map(|id| text::clip(id, SESSION_ID_BYTES).into_owned());
        Some(Self { name: name.to_owned(), conversation, directory, what })
    }
}

fn is_ours(tool: &str) -> bool {
    tool.starts_with("mcp") && tools::all().any(|ours| tool.ends_with(ours.info.name))
}

/// The entries that a result showed, however often its JSON was wrapped in a string. A headline
/// under `news` shows too little to count.
fn ids_in(response: &str) -> Vec<String> {
    let response = response.replace('\\', "");
    let after_keys = response.split("\"id\":\"").skip(1).filter_map(|rest| rest.split_once('"'));
    let shown = after_keys
        .filter(|(_, rest)| !rest.split('}').next().unwrap_or_default().contains("\"headline\":"));
    shown.map(|(id, _)| text::clip(id, ENTRY_ID_BYTES).into_owned()).take(MOST_IDS).collect()
}

fn files_in(input: &Value) -> impl Iterator<Item = &str> {
    let named = ["file_path", "notebook_path", "absolute_path"].map(|key| input[key].as_str());
    // Codex edits through a patch, which names its files in header lines.
    let patches = [input, &input["command"], &input["input"], &input["patch"]].map(Value::as_str);
    let headers = patches.into_iter().flatten().flat_map(str::lines).filter_map(|line| {
        let (action, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
        matches!(action, "Add" | "Update" | "Delete").then_some(path)
    });
    named.into_iter().flatten().chain(headers)
}

/// With links resolved, as the worktree's own path is.
fn absolute(file: &str, directory: Option<&PathBuf>) -> String {
    let path = directory.map_or(PathBuf::from(file), |directory| directory.join(file));
    let resolve = |known: &std::path::Path| {
        Some(dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?))
    };
    let resolved = path.ancestors().skip(1).find_map(resolve);
    resolved.as_ref().unwrap_or(&path).to_string_lossy().into_owned()
}
