//! Unreasonable thoughts, with no model but the caller's.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text};

const GENERATE: &str = "generate_unreasonable_thought";

#[test]
fn a_provocation_aims_at_a_real_decisions_reason_and_puts_nothing_under_review() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision = client.decide_with(
        "Keep the job queue in Postgres",
        json!({"reasoning": "One database is all we can run"}),
    );
    let aimed =
        client.call(GENERATE, json!({"problem": "The job queue is slow", "forceRebellion": true}));
    assert_eq!(
        (text(&aimed["origin"]), text(&aimed["source"]), text(&aimed["branchInfo"])),
        ("technique", "self", "Main branch")
    );
    assert!(aimed["isRebellion"] == true && aimed["challengesAssumption"] == true);
    for part in [
        &decision,
        "One database is all we can run",
        "The job queue is slow",
        text(&aimed["thoughtId"]),
    ] {
        assert_contains(text(&aimed["brief"]), part);
    }
    assert_eq!(
        client
            .call(GENERATE, json!({"problem": "Hiring designers for a job in the Lisbon office"}))
            ["challengesAssumption"],
        false
    );
    assert_eq!(client.entry(&decision)["status"], "standing");
    assert!(!client.context().to_string().contains("The job queue is slow"));

    client.call("resolve", json!({"id": aimed["thoughtId"], "resolution": "Try no queue at all"}));
    assert_eq!(client.entry(text(&aimed["thoughtId"]))["status"], "resolved");
}

#[test]
fn no_technique_repeats_for_a_problem_and_parents_do_not_pile_up() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let mut thought = client.call(GENERATE, json!({"problem": "Slow builds"}));
    let (mut techniques, mut branches) = (HashSet::new(), HashSet::new());
    for direction in ["opposite", "more_extreme", "tangential"].iter().cycle().take(26) {
        assert!(techniques.insert(thought["technique"].take()));
        let parent = thought["thoughtId"].take();
        thought =
            client.call("branch_thought", json!({"thoughtId": parent, "direction": direction}));
        assert_eq!(
            thought["branchInfo"],
            format!("New branch {} from thought {}", text(&thought["branchId"]), text(&parent))
        );
        assert!(
            branches.insert(thought["branchId"].clone())
                && (thought["isRebellion"] == true || *direction != "opposite")
        );
        let stored = client.resource(&format!("thought://{}", text(&thought["thoughtId"])));
        assert!(
            text(&stored["content"]).contains("Slow builds")
                && text(&stored["content"]).len() < 450
        );
        assert_eq!(stored["branchFromThought"], parent);
    }
}

#[test]
fn a_callers_own_thought_is_stored_as_it_is_and_shown_in_its_tree() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let root = client.call(
        GENERATE,
        json!({"problem": "p", "thought": " No\nqueue ", "assumption": "Jobs wait"}),
    );
    assert_eq!(
        (text(&root["origin"]), &root["isRebellion"], &root["challengesAssumption"]),
        ("caller", &json!(false), &json!(true))
    );
    assert_eq!(client.entry(text(&root["thoughtId"]))["content"], " No\nqueue ");
    let branch = client.call(
        "branch_thought",
        json!({"thoughtId": root["thoughtId"], "direction": "Opposite", "thought": "Only queues"}),
    );
    let leaf = client.call(
        GENERATE,
        json!({
            "problem": "p",
            "thought": "Queue of queues",
            "previousThoughtId": branch["thoughtId"],
        }),
    );
    assert_eq!(leaf["branchInfo"], format!("Branch: {}", text(&branch["branchId"])));

    let [root, branch_id, leaf] =
        [&root, &branch, &leaf].map(|thought| text(&thought["thoughtId"]));
    for (filters, expected) in [
        (json!({"branchId": "main"}), vec![root]),
        (json!({"branchId": branch["branchId"]}), vec![leaf, branch_id]),
        (json!({"isRebellion": true, "challengesAssumption": false}), vec![branch_id]),
        (json!({"query": "jobs"}), vec![root]),
    ] {
        assert_eq!(each(&client.call("search_thoughts", filters)["thoughts"], "id"), expected);
    }
    let tree = format!(
        "- {root} No queue\n  * {branch_id} (opposite) Only queues\n    - {leaf} Queue of queues"
    );
    assert_contains(&sandbox.broker(&["show", branch_id]).ok(), &tree);
}

#[test]
fn listing_thoughts_costs_a_fraction_of_reading_them() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("shop"));
    client.decide_with(
        "Keep the job queue in Postgres",
        json!({"reasoning": "One database to run, and jobs commit with their order"}),
    );
    let problem = json!({"problem": "The job queue cannot keep up at peak"});
    let mut think = |_| client.call(GENERATE, problem.clone())["thoughtId"].take();
    let ids: Value = (0..100).map(&mut think).collect();
    let mut bytes_of = |tool: &str, mut arguments: Value, key: &str| {
        let (mut bytes, mut items) = (0, Vec::new());
        while items.len() < 100 {
            let page = client.call(tool, arguments.clone());
            bytes += page.to_string().len();
            items.extend(page[key].as_array().unwrap().iter().map(|item| item.to_string().len()));
            arguments["cursor"] = page["nextCursor"].clone();
        }
        (bytes, items.into_iter().max().unwrap())
    };
    let (listed, largest_hit) = bytes_of("search_thoughts", json!({"limit": 100}), "thoughts");
    let (read, _) = bytes_of("read_entries", json!({"ids": ids}), "entries");
    println!("100 thoughts: {listed} bytes listed, {read} bytes read whole");
    assert!(largest_hit <= 300 && listed * 3 < read);

    let (mut uris, mut cursor) = (HashSet::new(), json!({}));
    while uris.len() < 103 {
        let page = client.result("resources/list", cursor);
        assert!(each(&page["resources"], "uri").into_iter().all(|uri| uris.insert(uri.to_owned())));
        cursor = json!({"cursor": page["nextCursor"]});
    }
    assert!(cursor["cursor"].is_null());
}
