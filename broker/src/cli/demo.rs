//! `broker demo`: a few days of work through two real shims. Every line that a client shows is read
//! from a real result.

use std::{
    fs,
    path::Path,
    process::{Command, ExitCode},
    time::Duration,
};

use anyhow::{Result, ensure};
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
    let has_git = start_repository(repository).is_ok();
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
    let second = desktop.write(
        "log_design_decision",
        json!({
            "decision": "Move the job queue to Redis",
            "reasoning": "Checkout must not wait on queue locks",
            "supersedes": [first],
            "files": [repository.join("src/queue.rs")],
        }),
    )?;
    desktop
        .write("log_question", json!({"question": "How do we resend emails that Redis loses?"}))?;

    drop((desktop, code));
    stop(home)?;
    scene("Tuesday: everything has restarted, and Code knows what stands")?;
    let code = || DemoClient::open("Code", "claude-code", home, repository);
    code()?.read_briefing()?;
    if !has_git {
        return scene("The rest of the story needs git, which was not found");
    }

    scene("Wednesday: a spike on a branch, which is then deleted. On main, a file is renamed")?;
    git(repository, "checkout -q -b spike")?;
    fs::write(repository.join("src/kafka.rs"), "struct KafkaProducer;\n")?;
    commit(repository)?;
    code()?.write(
        "log_design_decision",
        json!({
            "decision": "Move the job queue to Kafka",
            "reasoning": "Jobs could be replayed",
            "supersedes": [second["decision"]["id"]],
        }),
    )?;
    for step in ["checkout -q main", "branch -q -D spike", "mv src/queue.rs src/jobs.rs"] {
        terminal::print(&format!("  {:8}{}", style("git").cyan(), step.replace(" -q", "")))?;
        git(repository, step)?;
    }
    commit(repository)?;

    scene("Thursday: the decision has followed its file, and the spike is set aside")?;
    // On a slow machine a briefing would not wait for the look at the checkout. This does.
    let mut check = Command::new(launch::sibling("broker"));
    check.arg("check").current_dir(repository).env(HOME_VARIABLE, home.path());
    check.env("THINKING_PARTNER_GIT_SYNC", "false").output()?;
    code()?.read_briefing()
}

fn start_repository(repository: &Path) -> Result<()> {
    fs::create_dir(repository.join("src"))?;
    fs::write(repository.join("src/queue.rs"), "struct Queue;\n")?;
    git(repository, "init -q -b main")?;
    commit(repository)
}

fn commit(repository: &Path) -> Result<()> {
    git(repository, "add -A")?;
    git(repository, "-c user.name=Demo -c user.email=demo@example.com commit -q -m work")
}

/// Without the user's own settings, hooks and repository.
fn git(repository: &Path, arguments: &str) -> Result<()> {
    let mut git = crate::process::git(&[]);
    git.env("GIT_CONFIG_GLOBAL", repository.join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git.args(arguments.split(' ')).current_dir(repository).output()?;
    ensure!(
        output.status.success(),
        "git {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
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
            print_row("files", &Vec::from_iter(items(&decision["files"]).map(text)).join(", "))?;
        }
        for review in items(&context["needsReview"]) {
            if review["why"] == "abandoned" {
                print_row("abandoned", &text(&review["headline"]))?;
            }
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
