//! Which client runs the hook, and the shape in which it takes a reply.

use std::{
    env,
    fs::File,
    io::{BufRead, BufReader, Read},
};

use serde_json::{Value, json};

/// The first line of a transcript holds the client's instructions too.
const FIRST_LINE_BYTES: u64 = 256 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    /// Also any client that cannot be told from it.
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    VsCode,
}

impl Client {
    pub fn of(input: &Value) -> Self {
        let has = |key| input.get(key).is_some();
        match input["hook_event_name"].as_str() {
            _ if has("cursor_version") => Self::Cursor,
            Some("sessionStart") => Self::Cursor,
            Some("BeforeAgent" | "AfterAgent" | "AfterTool") => Self::Gemini,
            _ if has("turn_id") => Self::Codex,
            _ if has("hookEventName") || input["source"] == "new" => Self::VsCode,
            _ => Self::ClaudeCode,
        }
    }

    /// These can run Claude Code's hooks beside their own. We only brief there, and once.
    pub fn borrows_hooks(self) -> bool {
        matches!(self, Self::Cursor | Self::VsCode)
    }

    /// Whether a script takes the run's last message as its answer. Gemini CLI prints them all.
    pub fn prints_only_the_last_message(self, input: &Value) -> bool {
        match self {
            Self::ClaudeCode => {
                env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk"))
            }
            Self::Codex => {
                transcript_header(input).is_some_and(|header| header["payload"]["source"] == "exec")
            }
            Self::Gemini | Self::Cursor | Self::VsCode => false,
        }
    }

    pub fn reply(self, event: &str, text: &str) -> Value {
        let added = json!({"hookEventName": event, "additionalContext": text});
        match (self, event) {
            (Self::Codex, "Stop") => json!({"decision": "block", "reason": text}),
            (Self::Gemini, "AfterAgent") => json!({"decision": "deny", "reason": text}),
            (Self::Cursor, _) => json!({"additional_context": text}),
            // Its two agent harnesses look in different places.
            (Self::VsCode, _) => json!({"hookSpecificOutput": added, "additionalContext": text}),
            _ => json!({"hookSpecificOutput": added}),
        }
    }
}

fn transcript_header(input: &Value) -> Option<Value> {
    let transcript = File::open(input["transcript_path"].as_str()?).ok()?;
    let line = BufReader::new(transcript.take(FIRST_LINE_BYTES)).lines().next()?.ok()?;
    serde_json::from_str(&line).ok()
}
