//! From a provocation to the idea that answers it, and on to what comes of the idea.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Client, LATEST, Sandbox, assert_contains, each, text};

const GENERATE: &str = "generate_unreasonable_thought";
const IDEA: &str = "Ship the compiler cache with the checkout";

fn provoke(client: &mut Client, problem: &str) -> String {
    text(&client.call(GENERATE, json!({"problem": problem}))["thoughtId"]).to_owned()
}

/// Returns the id of the resolution.
fn answer(client: &mut Client, id: &str, idea: &str) -> String {
    let result = client.call("resolve", json!({"id": id, "resolution": idea}));
    text(&result["resolution"]["id"]).to_owned()
}

fn branch(client: &mut Client, id: &str) -> Value {
    client.call("branch_thought", json!({"thoughtId": id, "direction": "opposite"}))
}

#[test]
fn an_answered_provocation_shows_the_idea_everywhere_with_the_question_as_its_origin() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = provoke(&mut client, "Slow builds");
    let question = client.entry(&id)["content"].take();
    answer(&mut client, &id, IDEA);
    answer(&mut client, &id, "Tried it, and it saves little");

    for _ in ["as it arrived", "as it is loaded"] {
        let thought = client.resource(&format!("thought://{id}"));
        assert_eq!((text(&thought["content"]), &thought["provocation"]), (IDEA, &question));
        assert_eq!(client.search("compiler"), [id.as_str()]);
        for filters in [json!({}), json!({"query": "compiler"})] {
            assert_eq!(
                each(&client.call("search_thoughts", filters)["thoughts"], "preview"),
                [IDEA]
            );
        }
        assert_contains(&client.result("resources/list", json!({})).to_string(), IDEA);
        let shown = sandbox.broker(&["show", &id]).ok();
        assert_contains(&shown, &format!("{id} {IDEA}"));
        assert_contains(&shown, "in answer to:");
        sandbox.broker(&["stop"]).ok();
    }
    assert_contains(text(&branch(&mut client, &id)["brief"]), IDEA);
}

#[test]
fn the_idea_follows_corrections_and_goes_with_its_thought() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = provoke(&mut client, "Slow builds");
    let first = answer(&mut client, &id, "Buy hardware");
    client.call("amend", json!({"id": first, "text": "Rent hardware"}));
    assert_eq!(client.entry(&id)["content"], "Rent hardware");
    client.call("forget", json!({"id": first}));
    assert!(client.entry(&id)["unanswered"] == true && client.search("hardware").is_empty());

    answer(&mut client, &id, IDEA);
    client.call("amend", json!({"id": id, "text": "Ship the linker too"}));
    let thought = client.entry(&id);
    assert_eq!(thought["content"], "Ship the linker too");
    assert_eq!(thought["earlierWordings"][0]["text"], IDEA);

    let resolutions = |client: &mut Client| {
        client.call("search_context", json!({"kind": "resolution"}))["hits"].to_string()
    };
    client.call("forget", json!({"id": id}));
    assert!(!resolutions(&mut client).contains(IDEA));
    client.call("amend", json!({"id": id, "restore": true}));
    assert_contains(&resolutions(&mut client), IDEA);

    sandbox.broker(&["purge", "--yes", &id]).ok();
    assert!(!format!("{:?}", sandbox.export()).contains(IDEA));
}

#[test]
fn an_unanswered_provocation_is_found_only_when_asked_for_and_is_never_quoted() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let [open, one, other] = [(); 3].map(|()| provoke(&mut client, "Slow builds"));
    // Closing several at once gives none of them an idea.
    let dismissal = answer(&mut client, &format!("{one} {other}"), "Led nowhere");
    assert!(client.search("builds").is_empty());
    let listed = client.call("search_context", json!({}));
    assert_eq!(
        (each(&listed["hits"], "id"), text(&listed["message"])),
        (vec![&*dismissal], "1 match")
    );
    assert!(!sandbox.broker(&["search", "builds"]).ok().contains(&open));
    let by_kind = client.call("search_context", json!({"query": "builds", "kind": "thought"}));
    assert_eq!(each(&by_kind["hits"], "id").len(), 3);
    let thoughts = client.call("search_thoughts", json!({}))["thoughts"].take();
    assert!((0..3).all(|position| thoughts[position]["unanswered"] == true));

    let technique = client.entry(&open)["technique"].take();
    let brief = branch(&mut client, &open)["brief"].take();
    assert_contains(text(&brief), "Slow builds");
    assert!(!text(&brief).contains(text(&technique)), "{brief}");
}

#[test]
fn a_decision_or_a_question_cites_the_idea_that_it_came_from() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = provoke(&mut client, "Slow builds");
    answer(&mut client, &id, IDEA);
    let decision = client.decide_with("Commit the cache", json!({"cites": id}));
    let question = client.call("log_question", json!({"question": "How large?", "cites": [id]}));
    for outcome in [&decision, text(&question["question"]["id"])] {
        let link = client.entry(outcome)["links"][0].take();
        assert_eq!((text(&link["relation"]), text(&link["headline"])), ("cites", IDEA));
        assert_contains(&sandbox.broker(&["show", &id]).ok(), &format!("cited by: {outcome}"));
    }
    let call = client.begin("log_question", json!({"question": "Why?", "cites": decision}));
    assert_contains(&client.finish(call).unwrap_err(), "`cites`");
}

#[test]
fn the_past_shows_a_provocation_without_its_later_answer() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = provoke(&mut client, "Slow builds");
    let mut lines = sandbox.export();
    lines[0]["time"] = json!("2020-01-01T12:00:00.000000Z");
    answer(&mut client, &id, IDEA);
    lines.extend(sandbox.export().pop());

    let other = Sandbox::new();
    let file = other.home.join("thoughts.jsonl");
    // The answer arrives first.
    let lines: String = lines.iter().rev().map(|line| format!("{line}\n")).collect();
    std::fs::write(&file, lines).unwrap();
    other.broker(&["import", file.to_str().unwrap()]).ok();
    let mut client = other.desktop();
    assert_eq!(client.entry(&id)["content"], IDEA);
    let then = client.call("search_context", json!({"kind": "thought", "as_of": "2021-01-01"}));
    assert_contains(text(&then["hits"][0]["excerpt"]), "on \"Slow builds\"");
}

#[test]
fn a_client_without_resolve_is_told_another_way_to_keep_the_idea() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.shim_command();
    let mut client =
        Client::start_as(command.args(["--tools", "thoughts"]), "editor", LATEST, json!({}));
    let result = client.call(GENERATE, json!({"problem": "Slow builds"}));
    let way = format!("previousThoughtId {}", result["thoughtId"]);
    assert_contains(text(&result["brief"]), &way);
}

#[test]
fn a_technique_is_offered_only_where_it_has_something_to_work_on() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    client.decide_with("Keep the job queue in Postgres", json!({"alternatives": ["RabbitMQ"]}));
    let mut offered = |problem: &str| -> HashSet<String> {
        let mut next = |_| client.call(GENERATE, json!({"problem": problem}))["technique"].take();
        (0..34).map(|round| text(&next(round)).to_owned()).collect()
    };
    let bare = offered("S3 session storage");
    for unfit in ["Exaggeration", "Devil's advocate", "Subtraction", "Separation in time"] {
        assert!(!bare.contains(unfit), "{unfit}");
    }
    assert!(offered("ビルドに30分かかる").contains("Exaggeration"));
    assert_eq!(offered("The job queue in Postgres stalls at 900 jobs a second").len(), 34);
}
