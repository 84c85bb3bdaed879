//! Saying something again loses nothing and doubles nothing.

use serde_json::json;

use crate::support::{Sandbox, each};

#[test]
fn setting_the_same_focus_without_a_context_keeps_the_context() {
    let sandbox = Sandbox::new();
    sandbox.desktop().call("set_focus", json!({"topic": "Checkout", "context": "Ship by May"}));
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let mut set = |arguments| code.call("set_focus", arguments)["focus"]["context"].take();
    assert_eq!(set(json!({"topic": "checkout"})), "Ship by May");
    assert_eq!(set(json!({"topic": "checkout", "context": "Ship by June"})), "Ship by June");
    assert_eq!(set(json!({"topic": "checkout"})), "Ship by June");
    assert_eq!(set(json!({"topic": "search"})), "");
}

#[test]
fn a_decision_repeated_with_supersedes_is_the_only_one_in_force() {
    let with_secret = concat!("Connect as postgres://app:", "hunter2x@db/shop");
    for case in ["a secret", "another conversation", "a challenge", "other supersedes"] {
        let sandbox = Sandbox::new();
        let mut client = sandbox.desktop();
        let old = client.decide("Keep orders in files");
        let decision = if case == "a secret" { with_secret } else { "Keep orders in Postgres" };
        let first_supersedes =
            if case == "other supersedes" { vec![client.decide("Use CSV")] } else { Vec::new() };
        let first = client.decide_with(decision, json!({"supersedes": first_supersedes}));
        if case == "a challenge" {
            client.find("Connections run out", json!({"challenges": first}));
        }
        if case == "another conversation" {
            client = sandbox.desktop();
        }
        let repeat = client.decide_with(decision, json!({"supersedes": old}));
        assert_eq!(each(&client.context()["recentDecisions"], "id"), [repeat], "{case}");
    }
}
