//! Pinned decisions, which every briefing holds.

use serde_json::json;

use super::index::briefing_at_start;
use crate::support::{Sandbox, assert_contains, each};

#[test]
fn a_pin_is_in_every_briefing_of_its_project_and_a_persons_rule_in_those_of_all() {
    let sandbox = Sandbox::new();
    let rule =
        json!({"kind": "decision", "text": "Ask first", "pin": "everywhere", "days_ago": 900});
    let old_rule = sandbox.backdate(None, &[rule]).remove(0);
    let (shop, blog) = (sandbox.repository("shop"), sandbox.repository("blog"));
    let (mut in_shop, mut in_blog) = (sandbox.code(&shop), sandbox.code(&blog));
    in_blog.decide("Posts are Markdown");
    let own = in_shop.decide_with("The server never sees plaintext", json!({"pin": "project"}));
    let rule = in_shop.decide_with("Never force-push", json!({"pin": "everywhere"}));

    for arguments in [json!({}), json!({"query": "fonts"}), json!({"scope": "recent"})] {
        let context = &in_shop.call("get_context", arguments)["context"];
        assert_eq!(each(&context["pinned"], "id"), [&old_rule, &rule, &own]);
    }
    for _ in ["while running", "after a restart"] {
        let context = in_blog.context();
        assert_eq!(each(&context["pinned"], "id"), [&old_rule, &rule]);
        assert_eq!(context["omitted"]["decisions"], 0);
        let hook = briefing_at_start(&sandbox, &blog);
        assert!(hook.contains("Never force-push") && !hook.contains("plaintext"), "{hook}");
        sandbox.kill_broker();
    }
    assert_contains(&sandbox.broker_in(&blog, &["context"]).ok(), "Never force-push");

    in_blog.call("amend", json!({"id": rule, "pin": "none"}));
    assert_eq!(each(&in_blog.context()["pinned"], "id"), [&old_rule]);
}

#[test]
fn a_pin_passes_to_the_successor_and_ends_with_the_decision() {
    let sandbox = Sandbox::new();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let old = code.decide_with("Support Rust 1.70", json!({"pin": "project"}));
    let new = code.decide_with("Support Rust 1.80", json!({"supersedes": [old]}));
    code.find("A dependency needs 1.85", json!({"challenges": [new]}));

    let context = code.context();
    assert_eq!(each(&context["pinned"], "id"), [&new]);
    assert_eq!(each(&context["needsReview"], "id"), [&new]);
    code.call("resolve", json!({"id": new, "resolution": "Latest only", "retire": true}));
    assert_eq!(code.context()["pinned"], json!([]));
}

#[test]
fn too_many_pins_are_reported_and_leave_room_for_the_rest() {
    let sandbox = Sandbox::new();
    let pin = |n| {
        let text = format!("Rule {n}: {}", "hold on to this whatever comes, ".repeat(4));
        json!({"kind": "decision", "text": text, "pin": "project", "days_ago": 30})
    };
    sandbox.backdate(Some("shop"), &Vec::from_iter((0..80).map(pin)));
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.decide("Prices are integers");
    code.call("log_question", json!({"question": "Which currency?"}));

    for briefing in
        [code.call("get_context", json!({})).to_string(), briefing_at_start(&sandbox, &shop)]
    {
        assert!(briefing.len() <= 9000);
        for part in ["Too many decisions are pinned", "Prices are integers", "Which currency?"] {
            assert_contains(&briefing, part);
        }
    }
}

#[test]
fn pins_that_do_not_fit_whole_lose_their_reasons_and_keep_their_rules() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    let rule =
        |n| format!("{}never log body {n}", "In every service, internal ones too, ".repeat(4));
    for n in 0..12 {
        code.decide_with(&rule(n), json!({"pin": "project", "reasoning": "Privacy. ".repeat(200)}));
    }
    for briefing in [code.context().to_string(), briefing_at_start(&sandbox, &shop)] {
        (0..12).for_each(|n| assert_contains(&briefing, &rule(n)));
    }
}
