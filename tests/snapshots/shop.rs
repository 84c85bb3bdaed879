//! A small project with an entry of every kind and status, for the tests that only read.

use serde_json::json;

use super::transcript::Transcript;
use crate::support::{Client, text};

/// A client in the project, and the ids of its entries.
pub struct Shop {
    pub code: Client,
    pub superseded: String,
    pub challenged: String,
    pub standing: String,
    pub finding: String,
    pub question: String,
    pub handoff: String,
    pub thought: String,
    pub reflection: String,
}

impl Shop {
    pub fn new(transcript: &mut Transcript) -> Self {
        let mut code = transcript.enter_project("shop");
        code.call("set_focus", json!({"topic": "Checkout", "context": "Take card payments"}));
        let standing = code.decide_with(
            "Store amounts as integer cents",
            json!({"reasoning": "Floats lose precision", "files": ["src/money.rs"]}),
        );
        let retired = code.decide("Print receipts on paper");
        code.call("resolve", json!({"id": retired, "resolution": "Nobody asks", "retire": true}));
        let answered = code.call("log_question", json!({"question": "Which currency?"}));
        code.call("resolve", json!({"id": answered["question"]["id"], "resolution": "Euros"}));

        code.call("set_focus", json!({"topic": "Job queue", "context": "For order emails"}));
        let superseded = code.decide("Keep the job queue in memory");
        let challenged = code.decide_with(
            "Keep the job queue in Postgres",
            json!({
                "reasoning": "One database to run",
                "alternatives": ["Redis", "RabbitMQ"],
                "supersedes": [superseded],
                "files": ["src/queue.rs"],
            }),
        );
        let finding = code.find(
            "Polling the job queue locks up checkout",
            json!({"challenges": [challenged], "code_context": "src/queue.rs:40"}),
        );
        code.find("Workers starve the connection pool", json!({"challenges": [challenged]}));
        code.find("Vacuum falls behind on the job table", json!({"challenges": [challenged]}));
        let question = code.call("log_question", json!({"question": "How many jobs at peak?"}));
        let handoff = code.call(
            "bridge_conversation",
            json!({"summary": "The queue works; measure it next", "to_tool": "desktop"}),
        );
        let thought =
            code.call("generate_unreasonable_thought", json!({"problem": "The job queue is slow"}));
        code.call(
            "branch_thought",
            json!({
                "thoughtId": thought["thoughtId"],
                "direction": "opposite",
                "thought": "Send no emails at all",
            }),
        );
        let reflection = code.call("reflect", json!({"question": "Is the job queue sound?"}));
        Self {
            code,
            superseded,
            challenged,
            standing,
            finding,
            question: text(&question["question"]["id"]).to_owned(),
            handoff: text(&handoff["bridge"]["id"]).to_owned(),
            thought: text(&thought["thoughtId"]).to_owned(),
            reflection: text(&reflection["id"]).to_owned(),
        }
    }
}
