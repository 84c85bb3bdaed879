//! Drives the real programs, and writes down what was asked and what came back.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use super::normalize::normalize;
use crate::support::{Client, Ran, Sandbox, text};

/// Steps taken through it are recorded. Steps taken on `sandbox` or on a client directly are not,
/// which suits setting a scene. End each test with [`Self::assert_matches`].
pub struct Transcript {
    pub sandbox: Sandbox,
    /// Where commands and hooks run. At first the home directory, which is in no project.
    pub directory: PathBuf,
    recorded: String,
}

impl Transcript {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        Self { directory: sandbox.home.clone(), sandbox, recorded: String::new() }
    }

    /// Makes a repository, runs later commands in it, and returns a client that works there.
    pub fn enter_project(&mut self, name: &str) -> Client {
        self.directory = self.sandbox.repository(name);
        self.sandbox.code(&self.directory)
    }

    /// Tells the reader what the next steps show.
    pub fn heading(&mut self, heading: &str) {
        self.recorded += &format!("# {heading}\n\n");
    }

    /// Records anything for which there is no method.
    pub fn record(&mut self, step: &str, outcome: &str) {
        self.recorded += format!("{step}\n{outcome}").trim_end();
        self.recorded += "\n\n";
    }

    /// Calls a tool, which must succeed, and returns its result object.
    #[track_caller]
    pub fn call(&mut self, client: &mut Client, tool: &str, arguments: Value) -> Value {
        let step = format!("> {tool} {arguments}");
        let call = client.begin(tool, arguments);
        self.finish(client, &step, call)
    }

    /// Waits for a call that `Client::begin` started.
    #[track_caller]
    pub fn finish(&mut self, client: &mut Client, step: &str, call: u64) -> Value {
        let reply = client.reply(call);
        let result = &reply["result"];
        assert!(result.is_object() && result["isError"] != true, "{step}: {reply}");
        let (last, links) = result["content"].as_array().unwrap().split_last().unwrap();
        let object: Value = serde_json::from_str(text(&last["text"])).unwrap();
        assert_eq!(result["structuredContent"], object);
        let links: String = links.iter().map(|link| format!("{link}\n")).collect();
        self.record(step, &format!("{links}{object:#}"));
        object
    }

    /// Calls a tool, which must refuse.
    #[track_caller]
    pub fn refusal(&mut self, client: &mut Client, tool: &str, arguments: Value) {
        let step = format!("> {tool} {arguments}");
        self.record(&step, &format!("refused: {}", client.refusal(tool, arguments)));
    }

    /// Sends any MCP request, and returns its result or its error.
    pub fn request(&mut self, client: &mut Client, method: &str, params: Value) -> Value {
        let step = format!("> {method} {params}");
        let reply = client.request(method, params);
        let outcome = reply.get("result").cloned().unwrap_or(json!({"error": reply["error"]}));
        self.record(&step, &format!("{outcome:#}"));
        outcome
    }

    /// Runs `broker` with arguments that are separated by spaces.
    pub fn broker(&mut self, arguments: &str) -> Ran {
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        self.run(&mut self.sandbox.broker_command(&arguments))
    }

    /// Runs `broker` for its text, and again with `--json`.
    pub fn broker_text_and_json(&mut self, arguments: &str) {
        self.broker(arguments);
        self.broker(&format!("{arguments} --json"));
    }

    /// Runs any command. Lines on stderr start with `!`, and any exit code but 0 is shown.
    pub fn run(&mut self, command: &mut Command) -> Ran {
        let program = Path::new(command.get_program()).file_name().unwrap();
        let words = std::iter::once(program).chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let step = format!("$ {}", words.join(" "));
        let ran = Ran::of(command.current_dir(&self.directory), b"");
        let mut outcome = ran.stdout.clone();
        outcome.extend(ran.stderr.lines().map(|line| format!("! {line}\n")));
        let code = ran.code.expect("the command should not die of a signal");
        if code != 0 {
            outcome += &format!("[exit {code}]");
        }
        self.record(&step, &outcome);
        ran
    }

    /// Sends an event to `thinking-partner hook`.
    pub fn hook(&mut self, conversation: &str, name: &str, details: Value) {
        let step = format!("> {name} in conversation {conversation} {details}");
        let mut event = details;
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!(conversation);
        event["cwd"] = json!(self.directory);
        let ran = Ran::of(self.sandbox.shim_command().arg("hook"), event.to_string().as_bytes());
        let output = ran.ok();
        if output.is_empty() {
            return self.record(&step, "(silent)");
        }
        // The text is shown below its envelope, with its line breaks.
        let mut envelope: Value = serde_json::from_str(&output).unwrap();
        let context = &mut envelope["hookSpecificOutput"]["additionalContext"];
        let context = std::mem::replace(context, json!("(below)"));
        self.record(&step, &format!("{envelope}\n{}", text(&context)));
    }

    /// Records a file that a command wrote.
    pub fn file(&mut self, path: &Path) {
        self.record(&format!("$ cat {}", path.display()), &std::fs::read_to_string(path).unwrap());
    }

    /// Compares the transcript with `recorded/NAME.snap`.
    pub fn assert_matches(self, name: &str) {
        let transcript = normalize(&self.recorded, &self.sandbox);
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("recorded");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, transcript));
    }
}
