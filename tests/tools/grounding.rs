//! What a provocation aims at, and what a reflection is told of the record.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, assert_contains, text};

fn provoke(client: &mut Client, problem: &str) -> Value {
    client.call("generate_unreasonable_thought", json!({"problem": problem}))
}

fn reflect(client: &mut Client, question: &str) -> Value {
    client.call("reflect", json!({"question": question}))
}

#[test]
fn provocations_take_a_challenged_decision_first_then_the_next_and_never_a_bystander() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    client.decide_with(
        "Keep cold backups on tape",
        json!({"reasoning": "Restores are rare, and no secret"}),
    );
    let standing = client.decide_with(
        "Destroy a leaked secret by rewriting its packfile",
        json!({"alternatives": ["Key shredding", "Tombstones"]}),
    );
    let challenged = client.decide("A packfile is immutable, even with a leaked token in it");
    client.find("Auditors object", json!({"challenges": challenged}));

    let problem = "destroy a leaked secret in an immutable packfile";
    let results = [(); 4].map(|()| provoke(&mut client, problem));
    let targets = results.each_ref().map(|result| text(&result["target"]));
    assert_eq!(targets, [&challenged, &standing, &challenged, &standing]);
    for (round, option) in [(1, "Key shredding"), (3, "Tombstones")] {
        let question =
            format!("{option:?} was turned down. What would have to change for it to win?");
        assert_contains(text(&results[round]["brief"]), &question);
    }

    for problem in ["The office is too cold for the night shift in winter", "Cold coffee"] {
        let alone = provoke(&mut client, problem);
        assert!(alone["target"].is_null() && alone["challengesAssumption"] == false, "{alone}");
    }
}

#[test]
fn a_problem_in_a_findings_words_aims_at_the_decision_that_it_challenges() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision = client.decide("Keep the job queue in Postgres");
    client.find("Polling locks up checkout", json!({"challenges": decision}));
    assert_eq!(provoke(&mut client, "Checkout locks up")["target"], decision);
}

#[test]
fn a_reflection_carries_the_rules_what_was_given_up_and_the_earlier_conclusion() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("vault"));
    client.decide_with("Nobody but the owner sees plaintext", json!({"pin": "project"}));
    let retired = client.decide("Repack nightly on the server");
    let retirement = json!({"id": retired, "resolution": "It ate all the memory", "retire": true});
    client.call("resolve", retirement);
    let replaced = client.decide("Leave loose objects alone");
    client.decide_with("Clients decrypt and repack", json!({"supersedes": replaced}));
    let unrelated = reflect(&mut client, "Which font suits the logo?");
    client.call("resolve", json!({"id": unrelated["id"], "resolution": "A serif"}));

    let question = "Should the server decrypt and repack?";
    let first = reflect(&mut client, question);
    assert!(!text(&first["reflection"]).contains("Concluded before"));
    client.call("resolve", json!({"id": first["id"], "resolution": "No, it would need the keys"}));
    let second = reflect(&mut client, question);
    let brief = text(&second["reflection"]);
    for part in [
        "Nobody but the owner sees plaintext",
        "Clients decrypt and repack",
        "Repack nightly on the server",
        "It ate all the memory",
        "Leave loose objects alone",
        "No, it would need the keys",
    ] {
        assert_contains(brief, part);
    }
    assert!(!brief.contains("A serif"), "{brief}");
}

#[test]
fn one_call_concludes_a_reflection_and_challenges_the_decision_that_it_contradicts() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision = client.decide("Keep the job queue in Postgres");
    let question = "Should the job queue move?";
    let reflection = reflect(&mut client, question);
    assert_contains(text(&reflection["reflection"]), &format!("`answers` {}", reflection["id"]));
    let links = json!({"answers": reflection["id"], "challenges": decision});
    client.find("Yes, before the sale", links);
    assert_eq!(client.entry(&decision)["status"], "challenged");
    assert_eq!(client.entry(text(&reflection["id"]))["status"], "resolved");
    let again = reflect(&mut client, question);
    assert_contains(
        text(&again["reflection"]),
        &format!("on {question:?}: \"Yes, before the sale"),
    );
}
