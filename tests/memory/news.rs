//! What one client writes, another that is already open hears of.

use serde_json::json;

use crate::support::{Client, MODERN, Sandbox, each};

const DECISIONS: &str = "thinking-partner://recent-decisions";
const FOCUS: &str = "thinking-partner://current-focus";
const UPDATED: &str = "notifications/resources/updated";

#[test]
fn the_next_result_tells_what_others_wrote_to_the_project_once() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let (mut reader, mut writer) = (sandbox.code(&shop), sandbox.code(&shop));
    reader.decide("Own");
    (1..=4).for_each(|n| drop(writer.decide(&format!("Theirs {n}"))));
    writer.decide_with("Elsewhere", json!({"project": "other"}));
    sandbox.kill_broker();
    reader.resource(DECISIONS);
    reader.refusal("forget", json!({"id": "zzzz"}));

    let news = reader.call("log_question", json!({"question": "Own?"}))["news"].take();
    assert_eq!(news["count"], 4);
    assert_eq!(each(&news["headlines"], "headline"), ["Theirs 4", "Theirs 3", "Theirs 2"]);
    assert_eq!(reader.call("get_context", json!({})).get("news"), None);
    sandbox.backdate(Some("shop"), &[json!({"kind": "finding", "text": "Late", "days_ago": 7})]);
    assert_eq!(reader.call("get_context", json!({}))["news"]["count"], 1);
}

#[test]
fn a_subscriber_hears_of_changes_to_what_it_watches_even_after_a_restart() {
    let sandbox = Sandbox::new();
    let (mut watcher, mut writer) = (sandbox.desktop(), sandbox.desktop());
    for uri in [FOCUS, DECISIONS] {
        watcher.result("resources/subscribe", json!({"uri": uri}));
    }
    writer.decide("One");
    assert_eq!(watcher.incoming(UPDATED)["params"]["uri"], DECISIONS);
    watcher.result("resources/unsubscribe", json!({"uri": DECISIONS}));
    sandbox.kill_broker();
    writer.decide("Two");
    writer.call("set_focus", json!({"topic": "t"}));
    assert_eq!(watcher.incoming(UPDATED)["params"]["uri"], FOCUS);
}

#[test]
fn a_stateless_client_listens_and_can_still_hang_up() {
    let sandbox = Sandbox::new();
    let mut watcher = Client::start_as(&mut sandbox.shim_command(), "any", MODERN, json!({}));
    watcher.ask(
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": [DECISIONS]}}),
    );
    watcher.incoming("notifications/subscriptions/acknowledged");
    sandbox.desktop().decide("One");
    assert_eq!(watcher.incoming(UPDATED)["params"]["uri"], DECISIONS);
    assert!(watcher.hang_up().success());
}

#[test]
fn an_old_entry_that_arrives_before_the_first_call_hides_no_news() {
    for restarts in [false, true] {
        let sandbox = Sandbox::new();
        let mut writer = sandbox.desktop();
        writer.decide("Known before the reader started");
        let mut reader = sandbox.desktop();
        let new = writer.decide("Use redb");
        sandbox.backdate(None, &[json!({"kind": "decision", "text": "Use C", "days_ago": 400})]);
        if restarts {
            sandbox.broker(&["stop"]).ok();
        }
        let news = reader.call("get_context", json!({}))["news"].take();
        assert!(crate::support::each(&news["headlines"], "id").contains(&new.as_str()), "{news}");
        // A broker that started later cannot tell when the old entry came.
        assert_eq!(news["count"], if restarts { 1 } else { 2 });
    }
}
