//! A few searches with intfloat/e5-small-v2, when `THINKING_PARTNER_TEST_MODEL` names its folder.

use serde_json::json;

use super::{assert_vector_starts, wait};
use crate::support::{Sandbox, assert_contains};

/// Decisions, their reasons, and questions that share no word with either.
const RECORD: [(&str, &str, &str); 5] = [
    (
        "Keep the job queue in Postgres",
        "One less service to run",
        "Why don't we use a message broker?",
    ),
    (
        "Passwords are hashed with argon2id",
        "It resists GPU cracking",
        "how are credentials protected",
    ),
    ("Store amounts as integer cents", "Floats lose precision", "how is money represented"),
    (
        "Thumbnails are made on first request",
        "Most uploads are never viewed",
        "when do we resize images",
    ),
    ("Take card payments through Stripe", "It keeps us out of PCI scope", "billing vendor"),
];

#[test]
#[ignore = "needs the real model, in the folder that THINKING_PARTNER_TEST_MODEL names"]
fn the_real_model_finds_by_meaning() {
    let folder = std::env::var_os("THINKING_PARTNER_TEST_MODEL");
    let folder = folder.expect("THINKING_PARTNER_TEST_MODEL should name the model's folder");
    let folder = std::path::absolute(folder).unwrap();
    let sandbox = Sandbox::new();
    let installed = sandbox.broker(&["model", "install", "--from", folder.to_str().unwrap()]).ok();
    assert_contains(&installed, "intfloat/e5-small-v2");
    for (query, expected) in [
        ("Why don't we use a message broker?", [-0.067213, 0.016112, -0.022479, 0.009939]),
        ("Größe: naïve café, src/db.rs C++ 🧾 語", [-0.064242, 0.003624, -0.01488, 0.003796]),
    ] {
        assert_vector_starts(&sandbox, query, expected);
    }

    let mut client = sandbox.desktop();
    let ids = RECORD.map(|(decision, reason, _)| {
        client.decide_with(
            decision,
            json!({
                "reasoning": reason,
            }),
        )
    });
    let japanese = client.decide("設定ファイルは起動時に一度だけ読む");
    wait(&sandbox);
    for ((.., question), id) in RECORD.iter().zip(&ids) {
        assert_eq!(client.search(question).first(), Some(id), "for {question}");
    }
    assert_eq!(client.search("設定はいつ読む"), [japanese]);
    for stranger in ["recipe for banana bread", "history of the Roman empire"] {
        assert!(client.search(stranger).is_empty(), "for {stranger}");
    }
}
