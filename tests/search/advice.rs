//! What a write brings up beside the sure alarms: nearby decisions, endings and open questions.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, each};

fn log(client: &mut Client, decision: &str, mut more: Value) -> Value {
    (more["decision"], more["reasoning"]) = (json!(decision), json!("Agreed"));
    client.call("log_design_decision", more)
}

#[test]
fn cues_bring_up_a_decision_in_other_words_without_an_alarm() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let more = json!({"alternatives": ["Streaming"], "cues": ["Kafka", "freshness"]});
    let batches = client.decide_with("Load data in nightly batches", more);
    client.decide("Format code with Prettier");
    let result = log(&mut client, "Consume orders through Kafka", json!({}));
    assert_eq!((&result["related"], &result["rejectedBefore"]), (&json!([]), &json!([])));
    let headline = "Load data in nightly batches";
    assert_eq!(
        result["nearby"],
        json!([{"id": batches, "headline": headline, "rejected": ["Streaming"]}])
    );
    let finding = client.call("log_implementation_finding", json!({"finding": "Poor freshness"}));
    assert_eq!(each(&finding["nearby"], "id"), [batches]);
}

#[test]
fn a_shared_file_or_topic_brings_up_a_decision_that_shares_no_word() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("shop"));
    let by_file = client.decide_with("Never block here", json!({"files": ["src/net"]}));
    let by_topic = client.decide_with("Integer cents", json!({"topic": "billing"}));
    let result = log(&mut client, "Resolve names eagerly", json!({"files": ["src/net/dns.rs"]}));
    assert_eq!(each(&result["nearby"], "id"), [by_file]);
    let result = log(&mut client, "Round half up", json!({"topic": "billing"}));
    assert_eq!(result["nearby"][0]["id"], by_topic);
}

#[test]
fn three_decisions_are_shown_in_all() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for matter in ["Tailwind styling", "Sentry reports", "Stripe payments", "Postmark mail"] {
        client.decide_with(matter, json!({"cues": ["queue"]}));
    }
    let queue =
        client.decide_with("Keep the queue in Postgres", json!({"alternatives": ["Redis"]}));
    let result = log(&mut client, "Keep the queue in Redis", json!({}));
    assert_eq!(each(&result["rejectedBefore"], "id"), [&queue]);
    let nearby = each(&result["nearby"], "id");
    assert!(nearby.len() == 2 && !nearby.contains(&queue.as_str()), "{result}");
}

#[test]
fn forbidding_a_rejected_option_is_no_alarm() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    client.decide_with("Hold prices as integers", json!({"alternatives": ["Floats"]}));
    for agreeing in
        ["Ban floats in prices", "Floats are forbidden in prices", "No floats in prices"]
    {
        let result = log(&mut client, agreeing, json!({}));
        assert_eq!(result["rejectedBefore"], json!([]), "{agreeing}");
    }
    assert_eq!(client.context()["needsReview"], json!([]));
}

#[test]
fn making_an_ended_decision_again_brings_back_why_it_ended() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let retired = client.decide_with("Cache pages in Varnish", json!({"cues": ["proxy"]}));
    let retiring = json!({"id": retired, "resolution": "It served stale prices", "retire": true});
    client.call("resolve", retiring);
    let old = client.decide("Keep the job queue in Redis");
    let more = json!({"supersedes": [old], "reasoning": "Jobs were lost on restart"});
    let new = client.decide_with("Keep the job queue in Postgres", more);

    let again = &log(&mut client, "Cache the pages with Varnish", json!({}))["rejectedBefore"][0];
    assert_eq!(
        [&again["id"], &again["status"], &again["reasoning"]],
        [&retired, "retired", "It served stale prices"]
    );
    let again = &log(&mut client, "Move the job queue to Redis", json!({}))["rejectedBefore"][0];
    assert_eq!(
        [&again["id"], &again["endedBy"]["id"], &again["reasoning"]],
        [&old, &new, "Jobs were lost on restart"]
    );
    for other in ["Keep the job queue in SQS", "Cache pages in Nginx", "Rank players in Redis"] {
        assert_eq!(log(&mut client, other, json!({}))["rejectedBefore"], json!([]), "{other}");
    }
    let in_other_words = log(&mut client, "Put a proxy in front", json!({}));
    assert_eq!(in_other_words["nearby"][0]["whyRetired"], "It served stale prices");
}

#[test]
fn a_decision_that_seems_to_answer_an_open_question_says_so() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let asked = client.call("log_question", json!({"question": "Which store for the job queue?"}));
    let id = &asked["question"]["id"];
    assert_eq!(log(&mut client, "Store photos in S3", json!({})).get("mayAnswer"), None);
    let result = log(&mut client, "Keep the job queue in Postgres", json!({}));
    assert_eq!(&result["mayAnswer"][0]["id"], id);
    let linked = log(&mut client, "Poll the job queue", json!({"answers": [id]}));
    assert_eq!(linked.get("mayAnswer"), None);
}
