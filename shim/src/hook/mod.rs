//! `thinking-partner hook`. A hook stands between a person and their prompt, so whatever is
//! broken, it prints nothing and exits 0 within three seconds.

mod briefing;
mod event;
mod shell;
mod text;
mod tool_use;

use std::{
    io::{self, Read, Write},
    sync::mpsc,
    thread,
    time::Duration,
};

use protocol::wire::{Briefing, Call, HookEvent, Reminder};
use serde::Serialize;

use crate::{
    connection::{Connection, RequestOptions, WorkingDirectory},
    lenient_json, runtime,
};
use briefing::Audience;
use event::Event;
use text::Trigger;

/// The broker may spend two seconds of this waiting for a fetch.
const LIMIT: Duration = Duration::from_millis(2600);
const LONGEST_INPUT: u64 = 32 << 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    hook_specific_output: AddedContext,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AddedContext {
    hook_event_name: String,
    additional_context: String,
}

pub fn run(pinned: Option<String>) {
    std::panic::set_hook(Box::new(|_| {}));
    let (done, outcome) = mpsc::channel();
    // On a thread, so that not even a stdin that never ends can hold us.
    let _ = thread::Builder::new().spawn(move || done.send(respond(pinned)));
    if let Ok(Some(output)) = outcome.recv_timeout(LIMIT) {
        let _ = writeln!(io::stdout(), "{output}");
    }
}

fn respond(pinned: Option<String>) -> Option<String> {
    let mut input = Vec::new();
    io::stdin().take(LONGEST_INPUT).read_to_end(&mut input).ok()?;
    let Event { name, conversation, directory, steps } =
        Event::read(&lenient_json::parse(&input).ok()?)?;
    let mut connection = Connection::new(pinned);
    if directory.is_some() {
        connection.directory = WorkingDirectory::at(directory);
    }
    if let Some(conversation) = conversation {
        connection.conversation = conversation;
    }
    let runtime = runtime::build().ok()?;
    let said =
        steps.into_iter().filter_map(|step| runtime.block_on(context(&mut connection, step)));
    let additional_context = said.reduce(|earlier, later| format!("{earlier}\n{later}"))?;
    let added = AddedContext { hook_event_name: name, additional_context };
    serde_json::to_string(&Output { hook_specific_output: added }).ok()
}

async fn context(connection: &mut Connection, event: HookEvent) -> Option<String> {
    let options = RequestOptions::without_news("hook");
    let trigger = match event {
        HookEvent::Start { .. } | HookEvent::BriefIfCleared => {
            return briefing(connection, &options, event).await;
        }
        HookEvent::Files { .. } => Trigger::Edit,
        HookEvent::Prompt(_) => Trigger::Prompt,
        HookEvent::Saw { .. } | HookEvent::SetFocus { .. } | HookEvent::SubagentReturned => {
            let _ = connection.request::<()>(&options, Call::Hook(event)).await;
            return None;
        }
    };
    let (reminder, meta) =
        connection.request::<Reminder>(&options, Call::Hook(event)).await.ok()?;
    text::reminder(&reminder, &meta, trigger)
}

async fn briefing(
    connection: &mut Connection,
    options: &RequestOptions,
    start: HookEvent,
) -> Option<String> {
    let audience = match start {
        HookEvent::Start { parent: Some(_), .. } => Audience::Subagent,
        _ => Audience::Conversation,
    };
    let (briefing, meta) = connection.request::<Briefing>(options, Call::Hook(start)).await.ok()?;
    let (text, ids) = briefing::write(&briefing, &meta, audience)?;
    // Only we know which entries fitted.
    let _ = connection.request::<()>(options, Call::Hook(HookEvent::Saw { ids })).await;
    Some(text)
}
