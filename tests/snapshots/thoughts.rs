//! Thoughts and reflections, and what a model that is asked for one gets.

use serde_json::json;

use super::{shop::Shop, transcript::Transcript};
use crate::support::{Client, LATEST, MODERN};

#[test]
fn without_a_model() {
    let mut transcript = Transcript::new();
    let mut shop = Shop::new(&mut transcript);
    let code = &mut shop.code;
    for arguments in [
        json!({"problem": "The job queue in Postgres is slow", "forceRebellion": true}),
        json!({"problem": "Slow builds", "assumption": "We must compile"}),
        json!({"problem": "Slow builds", "thought": "Never", "previousThoughtId": shop.thought}),
    ] {
        transcript.call(code, "generate_unreasonable_thought", arguments);
    }
    for direction in ["more_extreme", "opposite", "tangential"] {
        let arguments = json!({"thoughtId": shop.thought, "direction": direction});
        transcript.call(code, "branch_thought", arguments);
    }
    for arguments in [
        json!({"limit": 2}),
        json!({"query": "builds", "branchId": "main"}),
        json!({"isRebellion": true, "challengesAssumption": false}),
    ] {
        transcript.call(code, "search_thoughts", arguments);
    }
    let question = json!({"question": "Should the job queue move?", "context": "Peak is near"});
    let reflection = transcript.call(code, "reflect", question);
    transcript.call(code, "resolve", json!({"id": reflection["id"], "resolution": "Not yet"}));
    let own_prompts = json!({
        "question": "Why?",
        "system_prompt": "Be brief",
        "user_prompt": "Rhyme",
        "max_tokens": 50,
    });
    transcript.call(code, "reflect", own_prompts);
    transcript.assert_matches("thoughts-without-a-model");
}

#[test]
fn with_a_model() {
    let mut transcript = Transcript::new();
    Shop::new(&mut transcript);
    let calls = [
        ("generate_unreasonable_thought", json!({"problem": "The job queue in Postgres is slow"})),
        ("reflect", json!({"question": "Should the job queue move?"})),
    ];
    let [mut sampler, mut stateless] = [LATEST, MODERN].map(|revision| {
        let mut command = transcript.sandbox.shim_command();
        command.current_dir(&transcript.directory);
        Client::start_as(&mut command, "editor", revision, json!({"sampling": {}}))
    });

    transcript.heading("By sampling");
    for (tool, arguments) in &calls {
        let call = sampler.begin(tool, arguments.clone());
        let request = sampler.incoming("sampling/createMessage");
        transcript.record(&format!("> {tool} {arguments}"), &format!("{:#}", request["params"]));
        let content = json!({"type": "text", "text": "Drop the queue"});
        let sample = json!({"role": "assistant", "model": "small", "content": content});
        sampler.send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": sample}));
        transcript.finish(&mut sampler, &format!("> the client answers {sample}"), call);
    }

    transcript.heading("A stateless client is asked for a second round");
    let (tool, arguments) = &calls[1];
    transcript.request(&mut stateless, "tools/call", json!({"name": tool, "arguments": arguments}));

    for command in ["['sh', '-c', 'cat >/dev/null; echo Drop it']", "['no-such-program']"] {
        transcript.heading(&format!("By the command {command}"));
        transcript.sandbox.configure(&format!("[reflect]\ncommand = {command}"));
        let code = &mut transcript.sandbox.code(&transcript.directory);
        for (tool, arguments) in &calls {
            transcript.call(code, tool, arguments.clone());
        }
    }
    transcript.assert_matches("thoughts-with-a-model");
}
