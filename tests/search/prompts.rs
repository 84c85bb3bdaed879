//! Which decisions the prompt hook offers.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_prompt_gets_one_line_candidates_and_a_chore_gets_none() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut client = sandbox.code(&shop);
    let more = json!({"alternatives": ["Kafka"], "cues": ["real time", "stream", "freshness"]});
    let batches = client.decide_with("Load data in nightly batches", more);
    let links = client.decide("Symbolic links are never followed");
    client.decide("Commit the lock file");
    let offered = |prompt: &str| {
        let event = json!({
            "hook_event_name": "UserPromptSubmit",
            "session_id": prompt.len().to_string(),
            "cwd": shop,
            "prompt": prompt,
        });
        let text = sandbox.hook(&event).unwrap_or_default();
        Vec::from_iter(text.lines().filter(|line| line.starts_with("- ")).map(str::to_owned))
    };
    for idle in ["perfect, commit that", "thanks!", "add a comment to the data class"] {
        assert_eq!(offered(idle), [""; 0], "{idle}");
    }
    let line = format!(r#"- [{batches}] "Load data in nightly batches"; rejected "Kafka""#);
    for prompt in ["could we stream the orders in real time?", "Switch to Kafka"] {
        assert_eq!(offered(prompt), [line.as_str()], "{prompt}");
    }

    let steps = "I installed the latest version on my laptop and started a scan. ".repeat(30);
    let report = format!("{steps}It misses every folder behind a symbolic link.");
    assert_eq!(offered(&report), [format!(r#"- [{links}] "Symbolic links are never followed""#)]);
}
