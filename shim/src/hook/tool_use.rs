//! What a client's use of a tool means to us: it opens files, it commits, or it has shown entries.

use std::path::{Path, PathBuf};

use protocol::{
    text,
    wire::{HookEvent, MAX_LIST_ITEMS},
};
use serde_json::Value;

use super::shell;
use crate::{
    toolkit::{Effect, ToolInfo},
    tools,
};

const MOST_IDS: usize = 500;
/// Real ids are shorter, so this only bounds what a client can make us send.
const ENTRY_ID_BYTES: usize = 32;
/// The arguments in which tools take a file, or a list of them.
const FILE_KEYS: [&str; 4] = ["file_path", "notebook_path", "absolute_path", "include"];

/// Whether the hook runs before the tool or after it.
#[derive(Clone, Copy)]
pub enum Phase {
    Before,
    After,
}

enum Tool {
    /// Reads or edits the files in its arguments.
    File,
    Shell,
    Subagent,
    Ours(&'static ToolInfo),
}

impl Tool {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Read" | "Edit" | "MultiEdit" | "NotebookEdit" | "Write" | "apply_patch" => Self::File,
            "read_file" | "read_many_files" | "replace" | "write_file" => Self::File,
            "Bash" | "PowerShell" | "run_shell_command" => Self::Shell,
            "invoke_agent" => Self::Subagent,
            _ if name.starts_with("mcp") => {
                let mut ours = tools::all().map(|tool| &tool.info);
                Self::Ours(ours.find(|ours| name.ends_with(ours.name))?)
            }
            _ => return None,
        })
    }
}

/// Empty for a use that the broker need not hear of. `directory` is the client's.
pub fn read(event: &Value, phase: Phase, directory: &Path) -> Vec<HookEvent> {
    let Some(tool) = event["tool_name"].as_str().and_then(Tool::named) else { return Vec::new() };
    let command = event["tool_input"]["command"].as_str();
    let commits = matches!(tool, Tool::Shell) && command.is_some_and(shell::commits);
    let commit = commits.then_some(HookEvent::Commit);
    let write = writes(&tool, event, phase);
    write.into_iter().chain(shows(tool, event, phase, directory)).chain(commit).collect()
}

fn writes(tool: &Tool, event: &Value, phase: Phase) -> Option<HookEvent> {
    let (Tool::Ours(ours), Phase::After) = (tool, phase) else { return None };
    // A correction shows an entry that it did not write.
    let adds_entry = ours.effect == Effect::Adds && ours.name != "amend";
    let response = event["tool_response"].to_string().replace("thoughtId", "id");
    adds_entry.then(|| HookEvent::Wrote { ids: ids_in(&response) })
}

fn shows(tool: Tool, event: &Value, phase: Phase, directory: &Path) -> Option<HookEvent> {
    let input = &event["tool_input"];
    match (tool, phase) {
        (Tool::File, _) => opens(files_in(input).map(|file| directory.join(file)).collect()),
        (Tool::Shell, _) => {
            // Gemini CLI names the command's directory here. The others send it as their own.
            let directory = directory.join(input["dir_path"].as_str().unwrap_or_default());
            opens(shell::named_files(input["command"].as_str()?, &directory))
        }
        (Tool::Subagent, Phase::After) => Some(HookEvent::SubagentReturned),
        (Tool::Ours(ours), Phase::After) => {
            let ids = ids_in(&event["tool_response"].to_string());
            Some(match ours.name {
                "set_focus" => HookEvent::SetFocus { ids },
                _ => HookEvent::Saw { ids },
            })
        }
        (Tool::Subagent | Tool::Ours(_), Phase::Before) => None,
    }
}

fn opens(files: Vec<PathBuf>) -> Option<HookEvent> {
    let files: Vec<_> = files.iter().take(MAX_LIST_ITEMS).map(|file| resolved(file)).collect();
    (!files.is_empty()).then_some(HookEvent::Files { files })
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
    let named = FILE_KEYS.into_iter().flat_map(|key| match &input[key] {
        Value::Array(files) => files.as_slice(),
        file => std::slice::from_ref(file),
    });
    // Codex edits through a patch, which names its files in header lines.
    let patches = [input, &input["command"], &input["input"], &input["patch"]].map(Value::as_str);
    let headers = patches.into_iter().flatten().flat_map(str::lines).filter_map(|line| {
        let (action, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
        matches!(action, "Add" | "Update" | "Delete").then_some(path)
    });
    named.filter_map(Value::as_str).chain(headers)
}

/// With links resolved, as the worktree's own path is.
fn resolved(path: &Path) -> String {
    let resolve =
        |known: &Path| Some(dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?));
    let resolved = path.ancestors().skip(1).find_map(resolve);
    resolved.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}
