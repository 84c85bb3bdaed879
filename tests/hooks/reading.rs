//! A file's entries come when it is read, which is in time for the edit.

use std::{fs, path::PathBuf};

use serde_json::json;

use super::Conversation;
use crate::support::{Sandbox, assert_contains};

const RULE: &str = "Keep amounts in whole cents";

/// A repository with one rule, for everything in `src`.
fn shop(sandbox: &Sandbox) -> PathBuf {
    let shop = sandbox.repository("shop");
    sandbox.directory("shop/src/(admin)");
    for file in ["src/prices.py", "src/old prices.py", "src/(admin)/[id].py", "README.md"] {
        fs::write(shop.join(file), "").unwrap();
    }
    sandbox.code(&shop).decide_with(RULE, json!({"files": "src"}));
    shop
}

#[test]
fn what_came_with_the_read_is_not_repeated_at_the_edit() {
    let sandbox = Sandbox::new();
    let conversation = Conversation::new(&sandbox, "one", &shop(&sandbox));
    assert_eq!(conversation.read("README.md"), None);
    assert_contains(&conversation.read("src/prices.py").unwrap(), RULE);
    assert_eq!(conversation.run("cat src/prices.py"), None);
    assert_eq!(conversation.use_tool("Edit", json!({"file_path": "src/prices.py"})), None);
}

#[test]
fn a_command_that_names_the_file_counts_as_reading_it() {
    let sandbox = Sandbox::new();
    let shop = shop(&sandbox);
    for command in [
        "sed -n '1,200p' src/prices.py",
        "nl -ba ./src/prices.py|head",
        "cat README.md;wc -l<src/prices.py",
        "cd src && LC_ALL=C grep -n PRICE prices.py 2>/dev/null",
        "cat \"src/old prices.py\"",
        "cat 'src/(admin)/[id].py'",
        "git show HEAD:src/prices.py",
        "ruff check --stdin-filename=src/prices.py",
        "bash -lc 'cat src/prices.py'",
        "python -c \"print(open('src/prices.py').read())\"",
        "echo $(cat src/prices.py) 'unclosed",
    ] {
        let said = Conversation::new(&sandbox, command, &shop).run(command);
        assert!(said.is_some_and(|said| said.contains(RULE)), "{command}");
    }
    for (tool, input) in [
        ("run_shell_command", json!({"command": "cat prices.py", "dir_path": "src"})),
        ("read_many_files", json!({"include": ["README.md", "src/prices.py"]})),
    ] {
        let gemini = Conversation::new(&sandbox, tool, &shop);
        let said = gemini.hook("AfterTool", json!({"tool_name": tool, "tool_input": input}));
        assert_contains(&said.unwrap(), RULE);
    }
}

#[test]
fn a_command_that_names_no_existing_file_starts_no_broker() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    fs::write(sandbox.directory("shop/src").join("build"), "").unwrap();
    let conversation = Conversation::new(&sandbox, "one", &shop);
    let endless = "echo a\0b é ".repeat(100_000);
    for command in
        ["", "git status", "ls src . >/dev/null", "cat gone.py", "CI=1 src/build", &endless]
    {
        assert_eq!(conversation.run(command), None);
    }
    assert!(!sandbox.data.join("broker.lock").exists());
    assert_eq!(conversation.run("cat src/build"), None);
    assert!(sandbox.data.join("broker.lock").exists());
}

#[test]
fn a_command_that_names_many_files_uses_up_only_what_it_showed() {
    let sandbox = Sandbox::new();
    let shop = shop(&sandbox);
    let mut code = sandbox.code(&shop);
    for number in 0..8 {
        code.decide_with(&format!("Wording {number}"), json!({"files": "README.md"}));
    }
    let conversation = Conversation::new(&sandbox, "one", &shop);
    let crowded = conversation.run("wc README.md src/prices.py").unwrap();
    assert!(!crowded.contains(RULE), "{crowded}");
    assert_contains(&conversation.read("src/prices.py").unwrap(), RULE);
}
