//! Sync works as git does in the user's terminal, whichever client started the broker.

use std::{ffi::OsString, fs, process::Command};

use super::hub::{Hub, configure_git, last_error, script, traces};
use crate::support::{Client, Ran, Sandbox, wait_until};

const TOKEN: &str = "opensesame";
const PROXY: &str = "http://me:opensesame@proxy.invalid";

/// A machine that reaches the hub through a program which only its terminal has on the `PATH`.
struct Machine {
    sandbox: Sandbox,
    terminal_path: OsString,
}

impl Machine {
    /// The program lets git through when the shell's `condition` holds.
    fn new(hub: &Hub, condition: &str, settings: &str) -> Self {
        let sandbox = Sandbox::new();
        let tools = sandbox.directory("tools");
        let refusal = "echo 'Permission denied (publickey).' >&2; exit 255";
        script(&tools.join("tunnel"), &format!("{condition} && exec sh -c \"$2\"\n{refusal}"));
        configure_git(&sandbox, "[core]\nsshCommand = tunnel\n[ssh]\nvariant = simple");
        sandbox.configure(&format!("[sync]\nremote = 'stub.invalid:{}'\n{settings}", hub.url()));
        let path = std::env::var_os("PATH").unwrap();
        let folders = [tools].into_iter().chain(std::env::split_paths(&path));
        Self { sandbox, terminal_path: std::env::join_paths(folders).unwrap() }
    }

    fn in_terminal(&self, mut command: Command) -> Command {
        command
            .env("PATH", &self.terminal_path)
            .env("COMPANY_LOGIN", "yes")
            .env("GIT_TOKEN", "yes");
        command.env("GH_TOKEN", TOKEN).env("https_proxy", PROXY);
        command
    }

    fn sync_in_terminal(&self) -> Ran {
        Ran::of(&mut self.in_terminal(self.sandbox.broker_command(&["sync"])), b"")
    }

    fn code_in_terminal(&self) -> Client {
        Client::start(&mut self.in_terminal(self.sandbox.shim_command()), "claude-code")
    }
}

#[test]
fn the_command_has_its_terminals_whole_environment_and_no_secret_is_stored() {
    let hub = Hub::new();
    let condition = format!("[ \"$GH_TOKEN $COMPANY_LOGIN $GIT_TOKEN\" = '{TOKEN} yes yes' ]");
    let machine = Machine::new(&hub, &condition, "auto = false");
    let mut desktop = machine.sandbox.desktop();
    desktop.decide("Written in Desktop");
    machine.sandbox.broker(&["sync"]).failure();

    machine.sync_in_terminal().ok();
    assert!(hub.history().contains("Written in Desktop"));
    assert!(machine.sandbox.data.join("sync-environment.json").exists());
    let traces = traces(&machine.sandbox, TOKEN);
    assert!(traces.is_empty(), "{traces:?}");
}

#[test]
fn background_sync_works_in_either_order_of_launch() {
    let condition = format!("[ \"$GH_TOKEN $https_proxy\" = '{TOKEN} {PROXY}' ]");
    for is_desktop_first in [true, false] {
        let hub = Hub::new();
        let machine = Machine::new(&hub, &condition, "");
        if is_desktop_first {
            machine.sandbox.desktop().decide("Before Code");
            wait_until("sync has failed", || last_error(&machine.sandbox).is_some());
        }
        let mut code = machine.code_in_terminal();
        code.context();
        let mut desktop = machine.sandbox.desktop();
        desktop.decide("Written in Desktop");
        wait_until("it is pushed", || hub.history().contains("Written in Desktop"));
    }
}

#[test]
fn a_broker_that_desktop_starts_finds_the_programs_that_once_worked_in_a_terminal() {
    let hub = Hub::new();
    let machine = Machine::new(&hub, "true", "");
    machine.sync_in_terminal().ok();
    machine.sandbox.broker(&["stop"]).ok();

    let mut desktop = machine.sandbox.desktop();
    desktop.decide("Written the next day");
    wait_until("it is pushed", || hub.history().contains("Written the next day"));
}

#[test]
fn neither_a_bad_client_nor_an_expired_token_stops_background_sync() {
    let hub = Hub::new();
    let machine = Machine::new(&hub, "[ \"$GH_TOKEN\" = \"$(cat ~/valid)\" ]", "");
    let valid = machine.sandbox.home.join("valid");
    fs::write(&valid, TOKEN).unwrap();
    machine.sync_in_terminal().ok();
    let client = |variable, value| {
        let mut shim = machine.in_terminal(machine.sandbox.shim_command());
        Client::start(shim.env(variable, value), "claude-code")
    };
    let mut bad = client("GIT_SSH_COMMAND", "false");
    bad.decide("Beside a bad client");
    wait_until("it is pushed", || hub.history().contains("Beside a bad client"));

    fs::write(&valid, "renewed").unwrap();
    let mut renewed = client("GH_TOKEN", "renewed");
    renewed.decide("With the new token");
    wait_until("it is pushed", || hub.history().contains("With the new token"));
}

#[test]
fn an_ssh_command_may_be_relative_and_is_never_saved() {
    let hub = Hub::new();
    let machine = Machine::new(&hub, "true", "auto = false");
    let mut sync = machine.sandbox.broker_command(&["sync"]);
    sync.env("GIT_SSH_COMMAND", format!("env PW={TOKEN} ../tools/tunnel"));
    Ran::of(&mut sync, b"").ok();
    assert!(traces(&machine.sandbox, TOKEN).is_empty());
}

#[test]
fn a_token_in_a_url_that_git_quotes_is_not_kept() {
    let hub = Hub::new();
    let complaint = format!("echo 'no Password for http://{TOKEN}@host.invalid' >&2; false");
    let machine = Machine::new(&hub, &complaint, "auto = false");
    let error = machine.sync_in_terminal().failure();
    assert!(error.contains("http://host.invalid") && !error.contains(TOKEN), "{error}");
    assert!(traces(&machine.sandbox, TOKEN).is_empty());
}
