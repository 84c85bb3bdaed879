//! What a project's briefing makes of entries that belong to no project.

use serde_json::json;

use super::index::briefing_at_start;
use crate::support::{Sandbox, assert_contains, each};

#[test]
fn personal_notes_come_after_the_projects_entries_and_take_a_small_share() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let (mut code, mut desktop) = (sandbox.code(&shop), sandbox.desktop());
    code.call("set_focus", json!({"topic": "checkout"}));
    let own: Vec<_> = (0..16).map(|n| code.decide(&format!("Step {n} is its own page"))).collect();
    desktop.call("set_focus", json!({"topic": "holiday"}));
    for n in 0..30 {
        desktop.decide(&format!("Holiday day {n} is for hiking"));
    }

    let context = sandbox.code(&shop).context();
    assert_eq!(context["currentFocus"]["topic"], "checkout");
    let decisions = each(&context["recentDecisions"], "decision");
    assert!(decisions.is_sorted_by_key(|text| text.starts_with("Holiday")), "{decisions:?}");
    let hook = briefing_at_start(&sandbox, &shop);
    assert!(hook.rfind("Step ").unwrap() < hook.find("Holiday").unwrap(), "{hook}");
    for briefing in [context.to_string(), hook] {
        own.iter().for_each(|id| assert_contains(&briefing, id));
        assert!((1..=6).contains(&briefing.matches("Holiday day").count()), "{briefing}");
    }
}

#[test]
fn a_design_decision_from_desktop_reaches_a_project_that_has_plenty() {
    let sandbox = Sandbox::new();
    let entry = |n| json!({"kind": "decision", "topic": "search", "text": format!("Index field {n}"), "detail": "x ".repeat(200)});
    sandbox.backdate(Some("shop"), &Vec::from_iter((0..400).map(entry)));
    let old =
        |text, topic| json!({"kind": "decision", "text": text, "topic": topic, "days_ago": 9});
    let notes = (0..20).map(|_| old("Water the plants", "home"));
    let bearing = [old("The shop sells no gift cards", "plans")];
    let newest = json!({"kind": "decision", "text": "Sessions live in cookies", "topic": "auth"});
    sandbox.backdate(None, &Vec::from_iter(notes.chain([newest])));
    let shop = sandbox.repository("shop");
    sandbox.backdate(None, &bearing);

    for briefing in [sandbox.code(&shop).context().to_string(), briefing_at_start(&sandbox, &shop)]
    {
        assert_contains(&briefing, "Sessions live in cookies");
        assert_contains(&briefing, "The shop sells no gift cards");
    }
}

#[test]
fn personal_notes_do_not_push_the_projects_news_out() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": shop});
    sandbox.hook(&prompt);
    sandbox.code(&shop).find("The pool runs dry", json!({}));
    let mut desktop = sandbox.desktop();
    for n in 0..6 {
        desktop.decide(&format!("Holiday day {n} is for hiking"));
    }
    let news = sandbox.hook(&prompt).unwrap();
    assert_contains(&news, "The pool runs dry");
    assert_eq!(news.matches("Holiday").count(), 3);
}
