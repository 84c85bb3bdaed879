//! `thinking-partner hook`. A hook stands between a person and their prompt, so whatever is
//! broken, it prints nothing and exits 0 within three seconds.

mod briefing;
mod client;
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
    let Event { client, is_subagent, name, conversation, directory, steps } =
        Event::read(&lenient_json::parse(&input).ok()?)?;
    let mut connection = Connection::new(pinned);
    if directory.is_some() {
        connection.directory = WorkingDirectory::at(directory);
    }
    if let Some(conversation) = conversation {
        connection.conversation = conversation;
    }
    let runtime = runtime::build().ok()?;
    let said = steps
        .into_iter()
        .filter_map(|step| runtime.block_on(context(&mut connection, step, is_subagent)));
    let additional_context = said.reduce(one_after_another)?;
    Some(client.reply(&name, &additional_context).to_string())
}

fn one_after_another(earlier: String, later: String) -> String {
    format!("{earlier}\n{later}")
}

async fn context(
    connection: &mut Connection,
    event: HookEvent,
    is_subagent: bool,
) -> Option<String> {
    let options = RequestOptions::without_news("hook");
    let trigger = match event {
        HookEvent::Start { .. } | HookEvent::BriefIfCleared => {
            return briefing(connection, &options, event).await;
        }
        HookEvent::Files { .. } => Trigger::Edit,
        HookEvent::Wrote { .. } | HookEvent::Prompt(_) | HookEvent::Commit | HookEvent::TurnEnd => {
            Trigger::Prompt
        }
        HookEvent::Saw { .. } | HookEvent::SetFocus { .. } | HookEvent::SubagentReturned => {
            let _ = connection.request::<()>(&options, Call::Hook(event)).await;
            return None;
        }
    };
    let (reminder, meta) =
        connection.request::<Reminder>(&options, Call::Hook(event)).await.ok()?;
    // A subagent's prompt is a model's, and what it settles is for its parent to record.
    let nudge = reminder.nudge.filter(|_| !is_subagent).map(text::nudge);
    text::reminder(&reminder, &meta, trigger).into_iter().chain(nudge).reduce(one_after_another)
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
