//! A `[reflect] command` as npm installs it: a `.cmd` file that starts the real program.

use std::{env, fs, io, thread};

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, assert_contains, text, wait_until};

const BEHAVIOUR: &str = "THINKING_PARTNER_TEST_MODEL_BEHAVIOUR";

/// Not a test: the real program, which the `.cmd` file reaches by running this executable.
#[test]
#[ignore = "other tests run it"]
fn stand_in_model() {
    let Ok(behaviour) = env::var(BEHAVIOUR) else { return };
    println!("{}", io::read_to_string(io::stdin()).unwrap());
    if behaviour == "hang" {
        let lock = fs::File::create("running").unwrap();
        lock.lock().unwrap();
        thread::sleep(crate::support::PATIENCE * 2);
    }
}

fn reflect(sandbox: &Sandbox, behaviour: &str, seconds: u64, question: &str) -> (Client, Value) {
    let npm = sandbox.directory("npm (global) & co");
    let arguments = "--ignored --nocapture --exact windows::reflection::stand_in_model";
    fs::write(npm.join("model.cmd"), format!("@\"%TEST_PROGRAM%\" {arguments}\r\n")).unwrap();
    // npm puts a script for Git Bash beside it.
    fs::write(npm.join("model"), "#!/bin/sh\n").unwrap();
    // A file in the working directory must not stand in for the installed one.
    fs::write(sandbox.home.join("model.cmd"), "@echo planted\r\n").unwrap();
    sandbox.configure(&format!("[reflect]\ncommand = ['model']\ntimeout_seconds = {seconds}"));
    let mut command = sandbox.shim_command();
    command.env("PATH", npm).env(BEHAVIOUR, behaviour);
    let mut client = Client::start(command.env("TEST_PROGRAM", env::current_exe().unwrap()), "any");
    let result = client.call("reflect", json!({"question": question}));
    (client, result)
}

#[test]
fn a_cmd_file_is_found_and_the_question_reaches_it_as_written() {
    let sandbox = Sandbox::new();
    let question = r#"Is "50%" of %PATH% & echo x > made | more ^ !né! enough?"#;
    let (_, result) = reflect(&sandbox, "answer", 60, question);
    assert_eq!(result["metadata"]["source"], "command", "{result}");
    assert_contains(text(&result["reflection"]), question);
    assert!(!sandbox.home.join("made").exists());
}

#[test]
fn a_timeout_ends_the_program_behind_the_cmd_file() {
    let sandbox = Sandbox::new();
    let (_client, result) = reflect(&sandbox, "hang", 10, "Why?");
    assert_contains(&result["metadata"]["fallback"].to_string(), "timed out");
    let lock = fs::File::open(sandbox.home.join("running")).unwrap();
    wait_until("the program has ended", || lock.try_lock().is_ok());
}
