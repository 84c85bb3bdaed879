//! Limits hold under a cap on memory, and other users stay out.

use std::{
    fs::{self, File, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
};

use serde_json::json;

use crate::{
    server::lifecycle::install,
    support::{BROKER, Client, Ran, SHIM, Sandbox, assert_contains},
};

const NOBODY: u32 = 65534;

/// The program, and any broker that it starts, with 48 MiB to allocate.
fn capped(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = sandbox.command("sh");
    command.args(["-c", r#"ulimit -d 49152 && exec "$0" "$@""#, program]);
    command
}

#[test]
fn each_stated_limit_is_refused_without_taking_the_input_in() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&mut capped(&sandbox, SHIM), "any");
    let start = concat!(
        r#"{"jsonrpc":"2.0","id":99,"method":"tools/call","#,
        r#""params":{"name":"log_question","arguments":{"question":""#
    );
    client.send_line(&[start.as_bytes(), &vec![b'x'; 64 << 20], br#""}}}"#].concat());
    assert_contains(&client.finish(99).unwrap_err(), "64 KiB");
    let many = json!({"summary": "s", "open_questions": vec!["q"; 50_000]});
    assert_contains(&client.refusal("bridge_conversation", many), "100 items");
    client.decide("Still serving");

    File::create(sandbox.home.join("large.jsonl")).unwrap().set_len((512 << 20) + 1).unwrap();
    let refused = Ran::of(capped(&sandbox, BROKER).args(["import", "large.jsonl"]), b"");
    assert_contains(&refused.failure(), "512 MiB");
}

#[test]
fn an_export_larger_than_the_commands_memory_goes_in_and_out() {
    let sandbox = Sandbox::new();
    // The broker starts here, with no cap.
    sandbox.broker(&["export"]).ok();
    let line = |_| {
        let (id, padding) = (protocol::EntryId::random(), " ".repeat(100_000));
        let head = format!(r#""v":1,"id":"{id}","kind":"finding","time":"2025-01-01T00:00:00Z""#);
        format!("{{{head},{padding}\"text\":\"a\"}}\n")
    };
    let lines: String = (0..520).map(line).collect();
    fs::write(sandbox.home.join("in.jsonl"), &lines).unwrap();
    Ran::of(capped(&sandbox, BROKER).args(["import", "in.jsonl"]), b"").ok();
    Ran::of(capped(&sandbox, BROKER).args(["export", "--out", "out.jsonl"]), b"").ok();
    assert!(fs::read_to_string(sandbox.home.join("out.jsonl")).unwrap() == lines);
}

#[test]
fn only_the_owner_may_use_the_data_directory_and_the_socket() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("Private");
    let socket = sandbox.data.join("broker.sock");
    for path in [&sandbox.data, &socket] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
#[ignore = "needs root, to act as another user"]
fn another_user_can_neither_connect_nor_read() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("Private");
    let socket = sandbox.data.join("broker.sock");
    let open = |path: &std::path::Path| fs::set_permissions(path, Permissions::from_mode(0o777));
    sandbox.home.ancestors().take(2).try_for_each(open).unwrap();
    let broker = install(&sandbox.home, BROKER, protocol::hello::version());
    let as_nobody = |command: &mut Command| Ran::of(command.uid(NOBODY).gid(NOBODY), b"").failure();
    assert_contains(
        &as_nobody(sandbox.command("cat").arg(sandbox.data.join("store.redb"))),
        "denied",
    );
    assert_contains(&as_nobody(sandbox.command(&broker).arg("log")), "Only the user who owns");

    // Should someone open the modes, the two ends still check each other.
    [&sandbox.data, &socket].into_iter().try_for_each(|path| open(path)).unwrap();
    assert_contains(&as_nobody(sandbox.command(&broker).arg("log")), "belongs to another user");
}
