//! Each command's help, its text and its `--json`.

use std::{fs, path::Path};

use serde_json::json;

use super::{shop::Shop, transcript::Transcript};
use crate::support::{BROKER, SHIM, help};

#[test]
fn help() {
    let mut transcript = Transcript::new();
    for program in [SHIM, BROKER] {
        for page in help::pages(&transcript.sandbox, program) {
            transcript.record(&format!("$ {} --help", page.command), &page.text);
        }
        transcript.run(transcript.sandbox.command(program).arg("--version"));
    }
    transcript.assert_matches("commands-help");
}

#[test]
fn reading() {
    let mut transcript = Transcript::new();
    let shop = Shop::new(&mut transcript);
    for command in [
        "context",
        "log",
        "search job queue --kind decision",
        "search giraffe",
        &format!("show {}", shop.challenged),
        &format!("show {}", shop.handoff),
        &format!("show {}", shop.thought),
        &format!("show {}", shop.reflection),
        "patterns",
    ] {
        transcript.broker_text_and_json(command);
    }
    transcript.broker("context --scope all");
    transcript.broker("log --project * --status open -n 1");
    transcript.broker("view --out page.html");
    transcript.assert_matches("commands-reading");
}

#[test]
fn an_empty_memory_and_mistakes() {
    let mut transcript = Transcript::new();
    for command in ["context", "log", "patterns", "project list"] {
        transcript.broker_text_and_json(command);
    }
    for command in [
        "remember",
        "show",
        "show zzzz",
        "show zzzz --json",
        "log --kind idea",
        "log --since lately",
        "log --project nowhere",
        "resolve zzzz Done",
        "purge zzzz --yes",
        "project rename store",
        "project merge nowhere elsewhere",
        "import missing.json",
        "export --format markdown",
        "sync",
        "model wait",
        "model remove",
        "model install --from missing",
    ] {
        transcript.broker(command);
    }
    transcript.assert_matches("commands-empty-and-mistaken");
}

#[test]
fn correcting() {
    let mut transcript = Transcript::new();
    let shop = Shop::new(&mut transcript);
    for command in [
        format!("resolve {} About ten", shop.question),
        format!("resolve {} Fast enough --json", shop.challenged),
        format!("resolve {} No prices --retire", shop.standing),
        format!("forget {}", shop.finding),
        format!("forget {} --yes", shop.finding),
        format!("forget {} --yes --json", shop.challenged),
        format!("purge {}", shop.handoff),
        format!("purge {} --yes", shop.handoff),
        format!("purge {} --yes --json", shop.finding),
        format!("show {}", shop.finding),
    ] {
        transcript.broker(&command);
    }
    transcript.assert_matches("commands-correcting");
}

#[test]
fn projects() {
    let mut transcript = Transcript::new();
    transcript.enter_project("shop").decide("Take card payments");
    for (field, name) in
        [("project", "blog"), ("project", "wiki"), ("topic", "Login"), ("topic", "Search")]
    {
        transcript.sandbox.desktop().decide_with(&format!("Start {name}"), json!({field: name}));
    }
    transcript.broker_text_and_json("project list");
    for command in [
        "project file Login",
        "project file Search --json",
        "project rename store",
        "project rename blog journal --json",
        "project merge journal",
        "project merge journal --yes",
        "project merge wiki store --yes --json",
        "log",
    ] {
        transcript.broker(command);
    }
    transcript.assert_matches("commands-projects");
}

#[test]
fn importing() {
    let mut transcript = Transcript::new();
    transcript.enter_project("trails");
    for source in ["context.json", ".thoughts", "memory.jsonl", "adr", "format-1.jsonl"] {
        // A copy, so that nothing depends on what git knows of this checkout.
        let fixture =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/import").join(source);
        copy(&fixture, &transcript.sandbox.home.join(source));
        let path = format!("~/{source}");
        for flags in [&["--dry-run"][..], &["--dry-run", "--json"], &[], &["--json"]] {
            let arguments = [&["import", &path, "--project", "trails"], flags].concat();
            transcript.run(&mut transcript.sandbox.broker_command(&arguments));
        }
    }
    transcript.assert_matches("commands-importing");
}

fn copy(from: &Path, to: &Path) {
    let Ok(children) = fs::read_dir(from) else {
        fs::copy(from, to).unwrap();
        return;
    };
    fs::create_dir(to).unwrap();
    children.flatten().for_each(|child| copy(&child.path(), &to.join(child.file_name())));
}

#[test]
fn exporting() {
    let mut transcript = Transcript::new();
    Shop::new(&mut transcript);
    transcript.broker("export");
    transcript.broker("export --out all.jsonl");
    transcript.broker("export --format markdown --out records");
    let records = fs::read_dir(transcript.directory.join("records")).unwrap();
    let mut records: Vec<_> = records.map(|record| record.unwrap().path()).collect();
    records.sort();
    for record in records {
        transcript.file(&record);
    }
    transcript.assert_matches("commands-exporting");
}

#[test]
fn status_and_sync() {
    let mut transcript = Transcript::new();
    transcript.broker_text_and_json("status");
    transcript.broker("stop");
    transcript.sandbox.configure("[sync]\nauto = false");
    let mut code = transcript.enter_project("shop");
    code.decide("Take card payments");
    transcript.broker_text_and_json("status");

    let remote = transcript.sandbox.directory("remote.git");
    transcript.sandbox.git(&remote, &["init", "-q", "--bare"]);
    transcript.broker(&format!("sync --remote {}", remote.display()));
    code.decide("Use passkeys");
    transcript.broker("sync --json");
    transcript.broker_text_and_json("status");
    transcript.broker("stop");
    transcript.assert_matches("commands-status-and-sync");
}

#[test]
fn demo() {
    let mut transcript = Transcript::new();
    transcript.broker("demo");
    transcript.assert_matches("commands-demo");
}

/// Other systems keep their clients' files elsewhere.
#[cfg(target_os = "linux")]
#[test]
fn setup_and_doctor() {
    let mut transcript = Transcript::new();
    let path = transcript.sandbox.path_with_only_git();
    let clients = "claude-desktop claude-code codex gemini cursor vscode";
    for arguments in [
        "setup",
        "doctor",
        &format!("setup {clients} --dry-run"),
        &format!("setup {clients}"),
        "setup",
        "doctor",
        "doctor --json",
        "setup --remove",
    ] {
        let arguments: Vec<_> = arguments.split(' ').collect();
        transcript.run(transcript.sandbox.broker_command(&arguments).env("PATH", &path));
    }
    transcript.assert_matches("commands-setup-and-doctor");
}
