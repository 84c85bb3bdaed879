//! What stands: links, and the status that follows from them.

use serde_json::json;

use crate::support::{Client, Sandbox, assert_contains, each, text};

fn under_review(client: &mut Client) -> Vec<String> {
    let mut ids: Vec<_> =
        each(&client.context()["needsReview"], "id").into_iter().map(str::to_owned).collect();
    ids.sort();
    ids
}

#[test]
fn a_challenge_lasts_until_the_decision_is_superseded_reaffirmed_or_retired() {
    let sandbox = Sandbox::new();
    let (mut desktop, mut code) = (sandbox.desktop(), sandbox.desktop());
    for status in ["superseded", "standing", "retired"] {
        let decision = desktop.decide("Poll the table");
        let finding = code.find("Polling is slow", json!({"challenges": decision}));
        assert_eq!(under_review(&mut desktop), [decision.as_str()]);
        match status {
            "superseded" => drop(desktop.decide_with("Listen", json!({"supersedes": decision}))),
            _ => drop(desktop.call(
                "resolve",
                json!({"id": decision, "resolution": "So", "retire": status == "retired"}),
            )),
        }
        assert!(under_review(&mut code).is_empty());
        assert_eq!(code.entry(&decision)["status"], status);
        assert_eq!(code.entry(&finding)["links"][0]["id"], decision);
        assert_eq!(
            each(&code.context()["recentDecisions"], "id").contains(&decision.as_str()),
            status == "standing"
        );
    }
}

#[test]
fn a_new_challenge_reopens_a_reaffirmed_decision_and_withdrawing_it_closes_the_review() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision = client.decide("Poll the table");
    client.find("Slow", json!({"challenges": [decision]}));
    client.call("resolve", json!({"id": decision, "resolution": "Fast enough"}));
    let second = client.find("Slower still", json!({"challenges": [decision]}));
    assert_eq!(each(&client.context()["needsReview"][0]["challengedBy"], "id"), [second.as_str()]);
    client.call("resolve", json!({"id": second, "resolution": "Mismeasured", "retire": true}));
    assert!(under_review(&mut client).is_empty());
}

#[test]
fn two_successors_of_one_decision_are_rivals_until_one_is_reaffirmed() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let old = client.decide("Poll");
    let mut rivals =
        ["Listen", "Stream"].map(|rival| client.decide_with(rival, json!({"supersedes": [old]})));
    rivals.sort();
    assert_eq!(under_review(&mut client), rivals);
    client.call("resolve", json!({"id": rivals[0], "resolution": "Both apply"}));
    assert!(under_review(&mut client).is_empty());
}

#[test]
fn forgetting_hides_an_entry_everywhere_and_voids_its_links() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let old = client.decide("Poll");
    let mistake = client.decide_with("Mistaken", json!({"supersedes": [old]}));
    for _ in 0..2 {
        client.call("forget", json!({"id": mistake}));
    }
    assert_eq!(
        (&client.entry(&old)["status"], &client.entry(&old)["links"]),
        (&json!("standing"), &json!([]))
    );
    assert!(
        client.search("mistaken").is_empty() && !client.context().to_string().contains("Mistaken")
    );
    assert_contains(&client.refusal("read_entries", json!({"ids": [mistake]})), "forgotten");
}

#[test]
fn only_an_explicit_resolution_closes_a_handoff_or_a_question() {
    let sandbox = Sandbox::new();
    let leave = |summary| {
        sandbox.desktop().call(
            "bridge_conversation",
            json!({"summary": summary, "open_questions": ["Which?", "When?"]}),
        )
    };
    let (first, _) = (leave("First"), leave("Second"));
    sandbox.desktop().context();
    let mut client = sandbox.desktop();
    assert_eq!(each(&client.context()["conversationBridges"], "summary"), ["Second", "First"]);
    assert_eq!(each(&client.context()["openQuestions"], "question"), ["When?", "Which?"]);

    client.call("resolve", json!({"id": first["bridge"]["id"], "resolution": "Taken up"}));
    client.decide_with("That one", json!({"answers": [first["questions"][0]["id"]]}));
    let context = client.context();
    assert_eq!(each(&context["openQuestions"], "question"), ["When?"]);
    assert_eq!(each(&context["conversationBridges"], "summary"), ["Second"]);
    assert_eq!(context["conversationBridges"][0]["open_questions"], json!(["When?"]));
}

#[test]
fn a_bad_link_lists_the_candidates_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let (decision, finding) = (client.decide("Poll"), client.find("Slow", json!({})));
    for (id, problem) in [("zzzzzzzzzz", "no entry has the id"), (finding.as_str(), "is a finding")]
    {
        let refusal = client.refusal(
            "log_design_decision",
            json!({"decision": "d", "reasoning": "r", "supersedes": [id]}),
        );
        assert!(refusal.contains(problem) && refusal.contains(&decision), "{refusal}");
    }
    assert_contains(
        &client.refusal("resolve", json!({"id": finding, "resolution": "r"})),
        "`retire`",
    );
    let stored = sandbox.export();
    assert_eq!(stored.len(), 2);
    assert_eq!(client.entry(&text(&stored[0]["id"]).to_uppercase())["id"], decision);
}

#[test]
fn an_ambiguous_id_lists_the_entries_that_it_fits() {
    let sandbox = Sandbox::new();
    let ids = ["a", "b"].map(|last| format!("{}{last}", "7".repeat(24)));
    let line = |id: &String| {
        format!(
            "{}\n",
            json!({
                "v": 1,
                "id": id,
                "kind": "question",
                "time": "2026-01-01T00:00:00Z",
                "text": "Which?",
            })
        )
    };
    std::fs::write(sandbox.home.join("two.jsonl"), ids.iter().map(line).collect::<String>())
        .unwrap();
    sandbox.broker(&["import", "two.jsonl"]).ok();
    let refusal = sandbox.desktop().refusal("forget", json!({"id": "7777777777"}));
    assert!(ids.iter().all(|id| refusal.contains(id)), "{refusal}");
}

#[test]
fn a_superseded_hit_names_the_end_of_its_chain_however_long() {
    let sandbox = Sandbox::new();
    let id = |n: usize| protocol::EntryId::derive(&[&n.to_string()]);
    let line = |n: usize| {
        let text = if n == 1 { "Use abacuses".into() } else { format!("Version {n}") };
        let links = json!([{"rel": "supersedes", "to": id(n - 1)}]);
        let time = "2026-01-01T00:00:00Z";
        json!({"v": 1, "id": id(n), "kind": "decision", "time": time, "text": text, "links": links})
    };
    let lines: Vec<String> = (1..=1100).map(|n| line(n).to_string()).collect();
    std::fs::write(sandbox.home.join("chain.jsonl"), lines.join("\n")).unwrap();
    sandbox.broker(&["import", "chain.jsonl"]).ok();
    let mut client = sandbox.desktop();
    let mut successor = || {
        let arguments = json!({"query": "abacuses", "status": "superseded"});
        client.call("search_context", arguments)["hits"][0]["supersededBy"].take()
    };
    assert_eq!(successor(), id(1100).short());
    sandbox.broker(&["purge", "--yes", &id(1100).short()]).ok();
    assert_eq!(successor(), serde_json::Value::Null);
}
