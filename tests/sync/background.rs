//! Sync that nobody asks for, and the variables that steer it.

use serde_json::json;

use super::hub::{Hub, decision, holds, last_error, sync};
use crate::support::{Client, Sandbox, assert_contains, wait_until};

fn client_with(machine: &Sandbox, variable: &str, value: &str) -> Client {
    Client::start(machine.shim_command().env(variable, value), "claude-ai")
}

#[test]
fn a_write_reaches_a_client_on_another_machine_by_itself() {
    let hub = Hub::new();
    let (a, b) = (hub.machine_with(""), hub.machine_with("fetch_seconds = 1"));
    let mut reader = b.desktop();
    reader.context();
    let mut writer = a.desktop();
    let id = writer.decide("Keep the queue in Postgres");
    wait_until("the decision has arrived", || reader.search("queue") == [id.as_str()]);
}

#[test]
fn a_briefing_starts_the_fetch_that_is_due() {
    let hub = Hub::new();
    hub.add_file("a.jsonl", &decision("Decided elsewhere", "2026-01-01T00:00:00Z").to_string());
    // The wait is bounded, so a busy machine may need another go.
    wait_until("a first briefing has the news", || {
        hub.machine_with("").desktop().context().to_string().contains("Decided elsewhere")
    });
}

#[test]
fn a_briefing_says_that_sync_is_failing_until_it_has_recovered_by_itself() {
    let hub = Hub::new();
    let machine = hub.machine_with("");
    hub.set_reachable(&machine, false);
    let mut client = machine.desktop();
    client.decide("Written offline");
    let mut is_failing =
        || client.call("get_context", json!({})).to_string().contains("Sync is failing");
    wait_until("the failure is mentioned", &mut is_failing);

    hub.set_reachable(&machine, true);
    wait_until("the failure is over", || !is_failing());
    assert_contains(&hub.history(), "Written offline");
}

#[test]
fn what_is_waiting_is_pushed_before_an_idle_exit() {
    let hub = Hub::new();
    let machine = hub.machine_with("[broker]\nidle_seconds = 0");
    let mut client = machine.desktop();
    client.context();
    client.decide("The last word");
    drop(client);
    wait_until("the broker has left", || machine.broker_pid().is_none());
    assert_contains(&hub.history(), "The last word");
}

#[test]
fn what_a_killed_broker_left_waiting_goes_with_the_next_client() {
    let hub = Hub::new();
    let machine = hub.machine_with("");
    hub.set_reachable(&machine, false);
    machine.desktop().decide("Left behind");
    machine.kill_broker();
    hub.set_reachable(&machine, true);
    machine.desktop().search("anything");
    wait_until("it is pushed", || hub.history().contains("Left behind"));
}

#[test]
fn a_clients_remote_is_adopted_and_a_second_one_is_reported() {
    let (hub, other, machine) = (Hub::new(), Hub::new(), Sandbox::new());
    client_with(&machine, "THINKING_PARTNER_GIT_REMOTE", &hub.url()).decide("First");
    client_with(&machine, "THINKING_PARTNER_GIT_REMOTE", &other.url()).decide("Second");
    wait_until("both are pushed", || hub.history().contains("Second"));

    let status = &machine.status()["sync"];
    assert_eq!(status["remote"], hub.url());
    assert_contains(&status["notes"].to_string(), "is not followed");
    assert_eq!(other.history(), "");
}

#[test]
fn a_client_without_auto_sync_fetches_and_pushes_nothing() {
    let hub = Hub::new();
    hub.add_file("a.jsonl", &decision("Decided elsewhere", "2026-01-01T00:00:00Z").to_string());
    let machine = hub.machine_with("");
    let mut client = client_with(&machine, "THINKING_PARTNER_AUTO_SYNC", "false");
    client.decide("Kept here for now");
    wait_until("it has fetched", || !client.search("elsewhere").is_empty());
    machine.broker(&["stop"]).ok();
    assert_eq!(hub.commits(), 1);
    assert_eq!(sync(&machine), (0, 1));
}

#[test]
fn git_is_not_run_without_a_remote_or_when_switched_off() {
    let hub = Hub::new();
    for (machine, allowed) in
        [(Sandbox::new(), "true"), (hub.machine(), "true"), (hub.machine_with(""), "false")]
    {
        let mut client = client_with(&machine, "THINKING_PARTNER_GIT_SYNC", allowed);
        client.decide("Stays here");
        client.context();
        assert_eq!(last_error(&machine), None);
        machine.broker(&["stop"]).ok();
        // Every git command needs this repository, and makes it first.
        assert!(!machine.data.join("sync.git").exists());
        assert!(holds(&machine, "Stays here"));
    }
}
