//! Recall by meaning, with a generated model. Only `real` uses a published one.

mod hub;
mod installing;
mod real;
mod tiny;

use std::{fs, path::PathBuf};

use broker::model::{Installed, Model};
use protocol::Home;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text, wait_until};

#[test]
fn the_encoder_gives_the_vector_that_pytorch_gives() {
    let expected = [0.315572, -0.089799, -0.069166, -0.10837];
    assert_vector_starts(&with_model(), "Queue unknown prices zebra", expected);
}

#[test]
fn a_question_finds_an_entry_that_shares_no_word_with_it() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the job queue in Postgres");
    client.decide("Store amounts as integer cents");
    assert!(client.search("Why no message broker?").is_empty());

    install(&sandbox, &tiny::SUBJECTS);
    assert_contains(&wait(&sandbox), "2 entries are embedded");
    let result = client.call("search_context", json!({"query": "Why no message broker?"}));
    assert_eq!(each(&result["hits"], "id"), [&queue]);
    assert_contains(text(&result["notes"][0]), "may be unrelated");
    assert!(client.call("search_context", json!({"query": "queue"}))["notes"].is_null());
}

#[test]
fn a_write_brings_up_a_decision_by_meaning_alone() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the job queue in Postgres");
    client.decide("Thumbnails get one size");
    wait(&sandbox);
    let new = json!({"decision": "Add a message broker", "reasoning": "Agreed"});
    assert_eq!(client.call("log_design_decision", new)["nearby"][0]["id"], queue);
}

#[test]
fn a_briefing_for_a_query_goes_by_meaning() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the job queue in Postgres");
    for number in 0..40 {
        client.decide(&format!("Thumbnails get size {number}"));
    }
    wait(&sandbox);
    assert!(!client.context()["recentDecisions"].to_string().contains(&queue));
    let result = client.call("get_context", json!({"query": "broker"}));
    assert_contains(&result["context"]["recentDecisions"].to_string(), &queue);
}

#[test]
fn strangers_stay_out_and_guesses_are_few() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    for number in 0..12 {
        client.decide(&format!("Thumbnails get size {number}"));
    }
    wait(&sandbox);
    assert!(client.search("a giraffe").is_empty());
    assert_eq!(client.search("the pictures").len(), 5);
}

#[test]
fn meaning_keeps_to_filters_and_projects() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let decision = client.decide_with("One queue", json!({"project": "shop"}));
    client.find("The queue stalls", json!({"project": "shop"}));
    client.decide_with("Another queue", json!({"project": "blog"}));
    wait(&sandbox);
    let asked = json!({"query": "broker", "project": "shop", "kind": "decision"});
    assert_eq!(each(&client.call("search_context", asked)["hits"], "id"), [&decision]);
}

#[test]
fn an_exact_identifier_comes_before_what_is_closer_in_meaning() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let exact = client.decide("Prices, money and cents pass through src/queue.rs and drainQueue");
    client.decide("The queue has a broker, and src drains jobs");
    wait(&sandbox);
    for query in ["src/queue.rs", "drainQueue", "which jobs does src/queue.rs run?"] {
        assert_eq!(client.search(query)[0], exact, "for {query}");
    }
}

#[test]
fn the_end_of_a_long_entry_counts() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let long = client.decide(&format!("{}{}", "money ".repeat(900), "cookies ".repeat(40)));
    wait(&sandbox);
    assert_eq!(client.search("login"), [long]);
}

#[test]
fn an_unknown_script_is_ranked_by_words_alone() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let chinese = client.decide("缓存层改用 queue 实现");
    let english = client.decide("Keep the queue");
    wait(&sandbox);
    assert_eq!(client.search("broker"), [english]);
    assert_eq!(client.search("缓存层改用 broker"), [chinese]);
}

#[test]
fn vectors_outlive_the_broker_and_an_idle_model_is_dropped() {
    let sandbox = with_model();
    sandbox.configure("[model]\nidle_seconds = 0");
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the queue");
    wait(&sandbox);
    wait_until("the model is dropped", || status(&sandbox)["loaded"] == false);

    sandbox.configure("");
    sandbox.kill_broker();
    client.context();
    let expected =
        json!({"name": "tiny", "loaded": false, "embedded": 1, "waiting": 0, "problem": null});
    assert_eq!(status(&sandbox), expected);
    assert_eq!(client.search("broker"), [queue]);
    assert_eq!(status(&sandbox)["loaded"], true);
}

#[test]
fn another_model_rebuilds_the_vectors() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    client.decide("Keep the queue");
    let cents = client.decide("Count in cents");
    wait(&sandbox);
    install(&sandbox, &["cents broker", "queue", "zebra"]);
    wait(&sandbox);
    assert_eq!(client.search("broker"), [cents]);
}

#[test]
fn forgetting_erases_the_vector_even_when_the_model_is_damaged() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let ids = [client.decide("Keep the queue"), client.decide("Count in cents")];
    wait(&sandbox);
    client.call("forget", json!({"id": ids[0]}));
    assert!(client.search("broker").is_empty() && !has_no_vectors(&sandbox));
    fs::write(sandbox.data.join("model/model.safetensors"), "").unwrap();
    client.call("forget", json!({"id": ids[1]}));
    assert!(has_no_vectors(&sandbox));
}

#[test]
fn purging_erases_the_vector() {
    let sandbox = with_model();
    let id = sandbox.desktop().decide("Keep the queue");
    wait(&sandbox);
    assert!(!has_no_vectors(&sandbox));
    sandbox.broker(&["purge", "--yes", &id]).ok();
    assert!(has_no_vectors(&sandbox));
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the queue");
    wait(&sandbox);
    fs::write(Home::at(&sandbox.data).vectors(), "rubbish").unwrap();
    assert_eq!(client.search("queue"), [queue.as_str()]);
    wait(&sandbox);
    assert_eq!(client.search("broker"), [queue]);
}

#[test]
fn a_damaged_model_leaves_word_search_working_and_status_says_why() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the queue");
    type Harm = fn(Vec<u8>) -> Option<Vec<u8>>;
    let reverse: Harm = |bytes| Some(bytes.into_iter().rev().collect());
    for (file, harm, cause) in [
        ("model.safetensors", (|bytes| Some(bytes[..999].to_vec())) as Harm, "cut off"),
        ("model.safetensors", reverse, "checksum"),
        ("tokenizer.json", |_| None, "tokenizer.json"),
        ("installed.json", reverse, "installed.json"),
    ] {
        wait(&sandbox);
        assert_eq!(client.search("broker"), [queue.as_str()]);
        let path = sandbox.data.join("model").join(file);
        match harm(fs::read(&path).unwrap()) {
            Some(bytes) => fs::write(&path, bytes).unwrap(),
            None => fs::remove_file(&path).unwrap(),
        }
        assert_eq!(client.search("queue"), [queue.as_str()]);
        let problem = text(&status(&sandbox)["problem"]).to_owned();
        assert_contains(&problem, cause);
        assert_contains(&problem, "broker model install");
        assert_contains(&sandbox.broker(&["model", "wait"]).failure(), cause);
        install(&sandbox, &tiny::SUBJECTS);
    }
}

fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    install(&sandbox, &tiny::SUBJECTS);
    sandbox
}

fn generate(sandbox: &Sandbox, subjects: &[&str]) -> PathBuf {
    let directory = sandbox.directory("tiny");
    tiny::write(&directory, subjects);
    directory
}

fn install(sandbox: &Sandbox, subjects: &[&str]) {
    let directory = generate(sandbox, subjects);
    sandbox.broker(&["model", "install", "--from", directory.to_str().unwrap()]).ok();
}

#[track_caller]
fn wait(sandbox: &Sandbox) -> String {
    sandbox.broker(&["model", "wait"]).ok()
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox.status()["model"].take()
}

fn has_no_vectors(sandbox: &Sandbox) -> bool {
    fs::read(Home::at(&sandbox.data).vectors()).unwrap_or_default().iter().all(|&byte| byte == 0)
}

/// `expected` comes from `BertModel` in transformers 5.17 on PyTorch 2.13, pooled and normalised.
#[track_caller]
fn assert_vector_starts(sandbox: &Sandbox, query: &str, expected: [f32; 4]) {
    let model = Model::load(&Installed::find(&Home::at(&sandbox.data)).unwrap().unwrap()).unwrap();
    let start = model.encode(&model.query(query)).unwrap()[..4].to_vec();
    assert!(start.iter().zip(expected).all(|(a, b)| (a - b).abs() < 5e-6), "{start:?}");
}
