//! `broker demo`: two days of work through two real shims. Every line that a client shows is read
//! from a real result.

use std::{
    fs,
    path::Path,
    process::{Command, ExitCode},
    time::Duration,
};

use anyhow::Result;
use console::style;
use protocol::{HOME_VARIABLE, Home, launch};
use serde_json::{Value, json};

use super::terminal;
use crate::setup::probe::Probe;

pub fn run() -> Result<ExitCode> {
    let scratch = tempfile::Builder::new().prefix("thinking-partner-demo-").tempdir()?;
    let (home, repository) =
        (Home::at(&scratch.path().join("memory")), scratch.path().join("shop"));
    fs::create_dir(&repository)?;
    let played = play(&home, &repository);
    stop(&home)?;
    played?;
    terminal::print("\nThat ran in a throwaway memory, which is gone. Your own is untouched.")
}

fn play(home: &Home, repository: &Path) -> Result<()> {
    let nowhere = repository.ancestors().last().unwrap_or(repository);
    let mut desktop = DemoClient::open("Desktop", "claude-ai", home, nowhere)?;
    scene("Monday morning: designing in Claude Desktop, which runs in no repository")?;
    desktop.write(
        "set_focus",
        json!({"topic": "order emails", "context": "Send them without slowing checkout"}),
    )?;
    let first = desktop.write(
        "log_design_decision",
        json!({
            "decision": "Keep the job queue in Postgres",
            "reasoning": "One database to run, and jobs commit with their order",
            "alternatives": ["Redis", "RabbitMQ"],
        }),
    )?["decision"]["id"]
        .take();
    let question = desktop.write(
        "bridge_conversation",
        json!({
            "summary": "The design is ready to build",
            "open_questions": ["Does polling hold up at peak load?"],
        }),
    )?;

    scene("Noon: Claude Code opens in the repository, and is told nothing")?;
    let mut code = DemoClient::open("Code", "claude-code", home, repository)?;
    code.read_briefing()?;
    code.write("set_focus", json!({"topic": "order emails"}))?;
    code.write("resolve", json!({"id": question["bridge"]["id"], "resolution": "Picked up"}))?;
    code.write(
        "log_implementation_finding",
        json!({
            "finding": "Polling the job table locks up checkout at 200 orders a second",
            "code_context": "src/queue.rs",
            "challenges": [first],
            "answers": [question["questions"][0]["id"]],
        }),
    )?;

    scene("Evening: back in Desktop, the finding questions the decision")?;
    desktop.read_briefing()?;
    desktop.write(
        "log_design_decision",
        json!({
            "decision": "Move the job queue to Redis",
            "reasoning": "Checkout must not wait on queue locks",
            "supersedes": [first],
        }),
    )?;
    desktop
        .write("log_question", json!({"question": "How do we resend emails that Redis loses?"}))?;

    drop((desktop, code));
    stop(home)?;
    scene("Tuesday: everything has restarted, and Code knows what stands")?;
    DemoClient::open("Code", "claude-code", home, repository)?.read_briefing()
}

struct DemoClient {
    name: &'static str,
    probe: Probe,
}

impl DemoClient {
    fn open(name: &'static str, client: &str, home: &Home, directory: &Path) -> Result<Self> {
        let mut shim = Command::new(launch::sibling("thinking-partner"));
        shim.current_dir(directory).env(HOME_VARIABLE, home.path());
        for own in ["THINKING_PARTNER_GIT_REMOTE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID"] {
            shim.env_remove(own);
        }
        Ok(Self { name, probe: Probe::start(shim, client)? })
    }

    /// Makes a write, whose first argument is its gist, and shows any warning that comes back.
    fn write(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let gist = arguments.as_object().and_then(|all| all.iter().find(|(name, _)| *name != "id"));
        let gist = gist.map(|(_, value)| text(value)).unwrap_or_default();
        terminal::print(&format!("  {:8}{} {gist}", style(self.name).cyan(), style(tool).dim()))?;
        let result = self.probe.call(tool, arguments)?;
        for earlier in items(&result["rejectedBefore"]) {
            let (option, why) = (text(&earlier["alternative"]), text(&earlier["reasoning"]));
            print_row("warned", &format!("{option} was turned down before: {why}"))?;
        }
        Ok(result)
    }

    fn read_briefing(&mut self) -> Result<()> {
        terminal::print(&format!("  {:8}{}", style(self.name).cyan(), style("get_context").dim()))?;
        let context = self.probe.call("get_context", json!({}))?["context"].take();
        print_row("focus", &text(&context["currentFocus"]["topic"]))?;
        for decision in items(&context["recentDecisions"]) {
            print_row("decided", &text(&decision["decision"]))?;
            print_row("because", &text(&decision["reasoning"]))?;
            let rejected: Vec<_> = items(&decision["alternatives"]).map(text).collect();
            print_row("rejected", &rejected.join(", "))?;
        }
        for review in items(&context["needsReview"]) {
            items(&review["challengedBy"])
                .try_for_each(|finding| print_row("challenged", &text(&finding["headline"])))?;
        }
        items(&context["conversationBridges"])
            .try_for_each(|handoff| print_row("handoff", &text(&handoff["summary"])))?;
        items(&context["openQuestions"])
            .try_for_each(|open| print_row("open", &text(&open["question"])))
    }
}

fn scene(title: &str) -> Result<()> {
    terminal::print(&format!("\n{}", terminal::heading(title))).map(drop)
}

fn print_row(label: &str, text: &str) -> Result<()> {
    if !text.is_empty() {
        terminal::print(&format!("{:12}{:12}{text}", "", style(label).green()))?;
    }
    Ok(())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn stop(home: &Home) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(protocol::stop(home, Duration::from_secs(10))).map(drop)?)
}
