//! The broker's life: starting, being found, being replaced and leaving.

use std::{
    fs,
    io::{Read, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use serde_json::json;

use crate::support::{
    BROKER, Client, Ran, SHIM, Sandbox, assert_contains, each, is_alive, signal, wait_until,
};

#[test]
fn status_never_starts_the_broker_and_stop_waits_for_it() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.broker(&["status"]).code, Some(3));
    assert!(sandbox.status()["running"] == false && !sandbox.data.exists());
    let mut client = sandbox.code(&sandbox.repository("shop"));
    client.decide("One");
    let status = sandbox.status();
    assert_eq!((&status["pid"], &status["entries"]), (&json!(sandbox.broker_pid()), &json!(1)));
    assert_eq!(
        (each(&status["clients"], "name"), each(&status["clients"], "project")),
        (vec!["code"], vec!["shop"])
    );
    assert_contains(&sandbox.broker(&["run"]).failure(), "already running");
    sandbox.broker(&["stop"]).ok();
    assert_eq!(sandbox.broker(&["status"]).code, Some(3));
    assert_eq!(client.search("one").len(), 1);
}

#[test]
fn shims_that_start_together_share_one_broker() {
    let sandbox = Sandbox::new();
    let mut clients: Vec<_> = (0..20).map(|_| sandbox.desktop()).collect();
    let calls: Vec<_> = clients
        .iter_mut()
        .map(|client| client.begin("log_question", json!({"question": "Who?"})))
        .collect();
    clients.iter_mut().zip(calls).for_each(|(client, call)| drop(client.finish(call).unwrap()));
    assert_eq!(each(&sandbox.status()["clients"], "name").len(), 20);
    assert_eq!(
        fs::read_to_string(sandbox.data.join("broker.log")).unwrap().matches(" serves ").count(),
        1
    );
}

#[test]
fn a_stale_or_deleted_socket_needs_no_cleaning_up() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("One");
    sandbox.kill_broker();
    sandbox.desktop().decide("Two");
    let pid = sandbox.broker_pid();
    fs::remove_file(sandbox.data.join("broker.sock")).unwrap();
    assert_eq!(sandbox.desktop().search("one two").len(), 2);
    assert_eq!(sandbox.broker_pid(), pid);
}

#[test]
fn a_write_is_never_acknowledged_into_a_deleted_store() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    client.decide("Before");
    fs::remove_dir_all(&sandbox.data).unwrap();
    client.decide("Later");
    sandbox.kill_broker();
    assert_eq!(client.search("later").len(), 1);
}

#[test]
fn a_frozen_broker_gives_a_timeout_and_the_repeated_write_applies_once() {
    let sandbox = Sandbox::new();
    sandbox.desktop().context();
    let mut client =
        Client::start(sandbox.shim_command().env("THINKING_PARTNER_TIMEOUT_MS", "400"), "any");
    wait_until("the client is connected", || client.try_call("get_context", json!({})).is_ok());
    let (pid, write) = (sandbox.broker_pid().unwrap(), json!({"question": "Once?"}));
    signal(pid, libc::SIGSTOP);
    let refusal = client.refusal("log_question", write.clone());
    assert!(
        refusal.contains("outcome of this write is unknown") && refusal.contains("broker stop")
    );
    client.result("tools/list", json!({}));
    sandbox.desktop().result("resources/list", json!({}));
    signal(pid, libc::SIGCONT);
    wait_until("the first attempt has landed", || sandbox.export().len() == 1);
    wait_until("the repeat is answered", || client.try_call("log_question", write.clone()).is_ok());
    assert_eq!(sandbox.export().len(), 1);
}

#[test]
fn clients_meet_whatever_their_environment_and_however_long_the_path() {
    let mut sandbox = Sandbox::new();
    sandbox.data = sandbox.directory(&"long-".repeat(30)).join("memory");
    let elsewhere = sandbox.directory("run");
    let mut command = sandbox.shim_command();
    command.env("TMPDIR", &elsewhere).env("XDG_RUNTIME_DIR", &elsewhere).env("SOME_API_KEY", "k");
    Client::start(&mut command, "any").decide("Shared");
    assert_eq!(sandbox.desktop().search("shared").len(), 1);
    if let Ok(environment) = fs::read(format!("/proc/{}/environ", sandbox.broker_pid().unwrap())) {
        assert!(!String::from_utf8_lossy(&environment).contains("SOME_API_KEY"));
    }
    sandbox.broker(&["stop"]).ok();
}

#[test]
fn the_broker_holds_nothing_of_its_launcher_and_outlives_it() {
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new();
    let directory = sandbox.directory("worktree");
    let mut launcher = sandbox.command("sh");
    launcher.args(["-c", r#"exec 7>&1; "$0" log >/dev/null"#, BROKER]).current_dir(&directory);
    let mut launcher = launcher.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
    // This ends only when no process holds the extra descriptor.
    launcher.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
    let pid = sandbox.broker_pid();
    // SAFETY: `killpg` touches no memory of ours, and the unreaped launcher keeps the id its own.
    unsafe { libc::killpg(launcher.id() as libc::pid_t, libc::SIGKILL) };
    launcher.wait().unwrap();
    fs::remove_dir(directory).unwrap();
    sandbox.desktop().decide("Still here");
    assert!(pid.is_some() && sandbox.broker_pid() == pid);
}

#[test]
fn the_broker_leaves_when_no_client_is_connected() {
    let sandbox = Sandbox::new();
    sandbox.configure("[broker]\nidle_seconds = 1");
    let mut last = sandbox.desktop();
    last.decide("One");
    let pid = sandbox.broker_pid().unwrap();
    for n in 0..50 {
        let mut client = sandbox.desktop();
        client.context();
        // The others are killed.
        assert!(n % 2 == 0 || client.hang_up().success());
    }
    assert_eq!(sandbox.broker_pid(), Some(pid));
    drop(last);
    wait_until("the broker has left", || !is_alive(pid));
    assert!(!sandbox.data.join("broker.sock").exists());
}

#[test]
fn the_directory_is_closed_to_others_and_an_unusable_one_is_named() {
    let mut sandbox = Sandbox::new();
    fs::create_dir(&sandbox.data).unwrap();
    fs::set_permissions(&sandbox.data, fs::Permissions::from_mode(0o777)).unwrap();
    sandbox.desktop().context();
    assert_eq!(sandbox.data.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    sandbox.kill_broker();

    sandbox.data = sandbox.home.join("a-file");
    fs::write(&sandbox.data, "").unwrap();
    let refusal = sandbox.desktop().refusal("get_context", json!({}));
    assert!(refusal.contains("a-file") && refusal.contains("THINKING_PARTNER_HOME"), "{refusal}");
}

#[test]
fn a_shim_without_its_broker_says_so_and_looks_no_further() {
    let sandbox = Sandbox::new();
    let alone = install(&sandbox.directory("bin"), SHIM, protocol::hello::version());
    let mut command = sandbox.command(alone);
    command.env("PATH", Path::new(BROKER).parent().unwrap());
    assert_contains(
        &Client::start(&mut command, "any").refusal("get_context", json!({})),
        "Install both programs",
    );
}

#[test]
fn a_newer_shim_replaces_the_broker_once_and_the_older_keeps_working() {
    let sandbox = Sandbox::new();
    let directory = sandbox.directory("newer");
    let [newer, _] = [SHIM, BROKER].map(|program| install(&directory, program, "9.9.9"));
    let mut old = sandbox.desktop();
    old.decide("Old");
    let mut new = Client::start(&mut sandbox.command(newer), "any");
    new.decide("New");
    let pid = sandbox.broker_pid();
    for _ in 0..3 {
        assert_eq!((old.search("old new").len(), new.search("old new").len()), (2, 2));
    }
    assert_eq!((sandbox.broker_pid(), &sandbox.status()["version"]), (pid, &json!("9.9.9")));
}

#[test]
fn a_shim_that_cannot_speak_to_a_newer_broker_asks_for_a_restart_and_leaves_it_alone() {
    let sandbox = Sandbox::new();
    sandbox.configure("");
    let listener =
        std::os::unix::net::UnixListener::bind(sandbox.data.join("broker.sock")).unwrap();
    let mut client = sandbox.desktop();
    let call = client.begin("get_context", json!({}));
    let (mut socket, _) = listener.accept().unwrap();
    let hello = json!({
        "product": "thinking-partner",
        "version": "7.0.0",
        "wire": 99,
        "pid": 0,
        "later": [],
    });
    writeln!(socket, "{hello}").unwrap();
    assert_contains(
        &client.finish(call).unwrap_err(),
        "upgraded to 7.0.0 while this client was open. Restart",
    );
    let mut said = String::new();
    socket.read_to_string(&mut said).unwrap();
    assert_contains(&said, r#""stop":false"#);
}

/// A copy of `program` that takes itself for another release.
pub fn install(directory: &Path, program: &str, version: &str) -> PathBuf {
    let mark = |version: &str| format!("thinking-partner release {version}").into_bytes();
    let (old, new) = (mark(protocol::hello::version()), mark(version));
    let mut bytes = fs::read(program).unwrap();
    let at = memchr::memmem::find(&bytes, &old).unwrap();
    bytes[at..at + old.len()].copy_from_slice(&new);
    // Another process writes it: one of our threads could fork while we held it open for writing.
    let copy = directory.join(Path::new(program).file_name().unwrap());
    let script =
        r#"cat > "$0" && chmod +x "$0" && if command -v codesign; then codesign -f -s - "$0"; fi"#;
    Ran::of(std::process::Command::new("sh").args(["-c", script]).arg(&copy), &bytes).ok();
    copy
}
