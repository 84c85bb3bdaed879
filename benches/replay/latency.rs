//! Times hooks and calls in the generated repository: at rest, and through a `git pull`.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    generated::{self, COMMITS, PULLED},
    support::{Sandbox, each},
};

const ROUNDS: usize = 40;
const SPIKES: usize = 3;
/// Real hooks come seconds apart, so one must not profit from the look of the one before.
const PAUSE: Duration = Duration::from_millis(50);

pub fn measure() {
    let sandbox = Sandbox::new();
    let (remote, root) = (sandbox.directory("remote.git"), sandbox.directory("large"));
    let commits = generated::history(&sandbox, &remote);
    let set_remote_main =
        |number| sandbox.git(&remote, &["update-ref", "refs/heads/main", commits.name(number)]);
    set_remote_main(COMMITS);
    sandbox.git(&root, &["clone", "-q", "--no-local", remote.to_str().unwrap(), "."]);
    (0..SPIKES).for_each(|number| delete_a_spike(&sandbox, &root, number));
    sandbox.backdate(root.to_str(), &generated::entries(&commits));

    // This command waits for the look to end.
    let look = || sandbox.broker_in(&root, &["check", "--json"]).json();
    println!("\n| In the generated repository | Median, ms | Slowest, ms |\n|---|---|---|");
    print_row("The first look, in the background", vec![time(look)]);
    let flagged_before = look();

    let hook = |event: &str, session: usize| {
        let input = json!({
            "hook_event_name": event,
            "session_id": format!("{event}-{session}"),
            "cwd": root,
            "prompt": "Which files should stay small?",
            "tool_name": "Edit",
            "tool_input": {"file_path": root.join(generated::governed_path(session))},
        });
        thread::sleep(PAUSE);
        time(|| sandbox.hook(&input))
    };
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse"] {
        hook(event, 0);
        print_row(&format!("Hook at {event}"), (1..=ROUNDS).map(|at| hook(event, at)).collect());
    }
    let mut client = sandbox.code(&root);
    client.context();
    let mut call = |tool: &str, arguments: Value| {
        thread::sleep(PAUSE);
        time(|| client.call(tool, arguments))
    };
    print_row("`get_context`", (0..ROUNDS).map(|_| call("get_context", json!({}))).collect());

    set_remote_main(COMMITS + PULLED);
    let (mut calls, mut hooks) = (Vec::new(), Vec::new());
    let flagged_after = thread::scope(|scope| {
        let pull = scope.spawn(|| {
            sandbox.git(&root, &["pull", "-q", "--ff-only"]);
            look()
        });
        while !pull.is_finished() {
            hooks.extend(["UserPromptSubmit", "PreToolUse"].map(|event| hook(event, calls.len())));
            calls.push(call("get_context", json!({})));
            calls.push(call("search_context", json!({"query": "small"})));
            calls.push(call("log_implementation_finding", json!({"finding": "It is slow"})));
        }
        pull.join().unwrap()
    });
    print_row(&format!("{} hooks during the pull and its look", hooks.len()), hooks);
    print_row(&format!("{} calls during the pull and its look", calls.len()), calls);

    for why in ["files_gone", "abandoned"] {
        let [before, after] = [&flagged_before, &flagged_after].map(|check| {
            each(&check["decisions"], "why").into_iter().filter(|&found| found == why).count()
        });
        println!("Flagged as {why}: {before} before the pull, and {after} after");
    }
}

fn delete_a_spike(sandbox: &Sandbox, root: &Path, number: usize) {
    let git = |arguments: &[&str]| sandbox.git(root, arguments);
    let name = format!("spike-{number}");
    git(&["checkout", "-qb", &name]);
    fs::write(root.join(&name), format!("an experiment called {name}\n")).unwrap();
    git(&["add", &name]);
    // The generated commits are old, and a branch is abandoned only once newer ones have come.
    let mut commit = sandbox.command("git");
    commit.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qmwork"]);
    commit.env("GIT_COMMITTER_DATE", "1600000000 +0000").current_dir(root);
    assert!(commit.status().unwrap().success());
    sandbox.code(root).decide(&format!("Try {name}"));
    git(&["checkout", "-q", "main"]);
    git(&["branch", "-qD", &name]);
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn print_row(what: &str, mut samples: Vec<Duration>) {
    samples.sort();
    let [median, slowest] =
        [samples.len() / 2, samples.len() - 1].map(|at| samples[at].as_secs_f64() * 1000.0);
    println!("| {what} | {median:.1} | {slowest:.1} |");
}
