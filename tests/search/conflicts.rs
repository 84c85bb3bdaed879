//! A decision that chooses what a standing one turned down puts both under review.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, assert_contains};

const REJECTING: &str = "Keep the job queue in Postgres";
const CHOOSING: &str = "Move the job queue to Redis";

fn reject(client: &mut Client) -> String {
    client.decide_with(REJECTING, json!({"alternatives": ["Redis: one more server"]}))
}

/// Each decision under review for a conflict, with the one that it conflicts with.
fn conflicts(client: &mut Client) -> Vec<[Value; 2]> {
    let context = client.context();
    let reviews = context["needsReview"].as_array().unwrap().iter();
    let pair = |review: &Value| {
        assert_eq!(review["why"], "conflict");
        [review["headline"].clone(), review["challengedBy"][0]["headline"].clone()]
    };
    let mut pairs: Vec<_> = reviews.map(pair).collect();
    pairs.sort_by_key(|[headline, _]| headline.to_string());
    pairs
}

#[test]
fn both_are_under_review_whichever_came_first() {
    for is_rejected_first in [true, false] {
        let sandbox = Sandbox::new();
        let shop = sandbox.repository("shop");
        let mut client = sandbox.code(&shop);
        if is_rejected_first {
            reject(&mut client);
            client.decide(CHOOSING);
        } else {
            client.decide(CHOOSING);
            reject(&mut client);
        }
        assert_eq!(conflicts(&mut client), [[REJECTING, CHOOSING], [CHOOSING, REJECTING]]);
        let start = json!({"hook_event_name": "SessionStart", "session_id": "one", "cwd": shop});
        assert_contains(&sandbox.hook(&start).unwrap(), "conflicts with");
    }
}

#[test]
fn the_usual_means_end_a_conflict() {
    type Ending = fn(&str, &str) -> (&'static str, Value);
    let endings: [Ending; 6] = [
        |old, new| ("amend", json!({"id": new, "supersedes": [old]})),
        |old, _| ("amend", json!({"id": old, "alternatives": []})),
        |old, _| ("resolve", json!({"id": old, "resolution": "Both hold"})),
        |_, new| ("resolve", json!({"id": new, "resolution": "Both hold"})),
        |_, new| ("resolve", json!({"id": new, "resolution": "A slip", "retire": true})),
        |_, new| ("forget", json!({"id": new})),
    ];
    let sandbox = Sandbox::new();
    for (number, ending) in endings.into_iter().enumerate() {
        let mut client = sandbox.code(&sandbox.directory(&format!("project-{number}")));
        let (tool, arguments) = ending(&reject(&mut client), &client.decide(CHOOSING));
        assert_eq!(conflicts(&mut client).len(), 2);
        client.call(tool, arguments.clone());
        assert!(conflicts(&mut client).is_empty(), "{tool} {arguments}");
    }
}

#[test]
fn another_use_of_the_option_or_another_project_is_no_conflict() {
    let sandbox = Sandbox::new();
    let mut shop = sandbox.code(&sandbox.directory("shop"));
    reject(&mut shop);
    shop.decide("Rank players in Redis");
    shop.decide("Keep the job queue out of Redis");
    sandbox.code(&sandbox.directory("blog")).decide(CHOOSING);
    assert!(conflicts(&mut shop).is_empty());
    assert!(conflicts(&mut sandbox.desktop()).is_empty());
}

#[test]
fn an_option_that_is_chosen_for_another_matter_is_no_conflict() {
    let sandbox = Sandbox::new();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    for (first, option, second) in [
        ("Use pnpm as package manager", "npm", "Publish the package to npm"),
        ("Write the backend in Go", "Python", "Write the backend load tests in Python"),
    ] {
        code.decide_with(first, json!({"alternatives": [option]}));
        code.decide(second);
    }
    assert_eq!(code.context()["needsReview"], json!([]));
}
