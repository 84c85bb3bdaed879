//! The main job: decide in Desktop, continue in Code.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, each};

#[test]
fn code_knows_what_desktop_decided_and_desktop_what_code_found() {
    let sandbox = Sandbox::new();
    let mut desktop = sandbox.desktop();
    desktop.call("set_focus", json!({"topic": "Job queue", "context": "For order emails"}));
    let options = json!({"reasoning": "One database to run", "alternatives": ["Redis"]});
    let decision = desktop.decide_with("Keep the queue in Postgres", options);
    desktop.call(
        "bridge_conversation",
        json!({"summary": "Ready to build", "open_questions": ["Is polling enough?"]}),
    );

    let mut code = sandbox.code(&sandbox.repository("shop"));
    let context = code.context();
    assert_eq!(context["currentFocus"]["topic"], "Job queue");
    assert_eq!(context["recentDecisions"][0]["reasoning"], "One database to run");
    assert_eq!(context["recentDecisions"][0]["alternatives"], json!(["Redis"]));
    assert_eq!(each(&context["conversationBridges"], "summary"), ["Ready to build"]);
    assert_eq!(each(&context["openQuestions"], "question"), ["Is polling enough?"]);

    let finding = code.find("Polling locks up checkout", json!({"challenges": [decision]}));
    sandbox.broker(&["stop"]).ok();
    let review = &desktop.context()["needsReview"][0];
    assert_eq!(review["id"], decision);
    assert_eq!(each(&review["challengedBy"], "id"), [finding]);
}

#[test]
fn the_demo_shows_a_decision_challenged_and_superseded_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let story = sandbox.broker(&["demo"]).ok();
    let (monday, tuesday) = story.split_once("Tuesday").unwrap();
    assert_contains(monday, "decided     Keep the job queue in Postgres");
    assert_contains(monday, "challenged  Polling the job table");
    assert_contains(monday, "warned      Redis was turned down before");
    assert_contains(tuesday, "decided     Move the job queue to Redis");
    assert!(!tuesday.contains("Postgres") && !sandbox.data.exists());
}
