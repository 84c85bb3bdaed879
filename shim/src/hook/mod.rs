//! `thinking-partner hook`. A hook stands between a person and their prompt, so whatever is
//! broken, it prints nothing and exits 0 within three seconds.

mod event;
mod text;

use std::{
    io::{self, Read, Write},
    sync::mpsc,
    thread,
    time::Duration,
};

use protocol::wire::{Briefing, Call, HookEvent, Reminder};
use serde_json::json;

use crate::{
    link::{Link, Origin},
    repair,
    whereabouts::Whereabouts,
};
use event::Event;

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
    let Event { name, conversation, directory, what } = Event::read(&repair::parse(&input).ok()?)?;
    let mut link = Link::new(pinned);
    if directory.is_some() {
        link.whereabouts = Whereabouts::at(directory);
    }
    link.conversation = conversation.unwrap_or(link.conversation);
    let context = crate::runtime().ok()?.block_on(context(&mut link, what))?;
    Some(
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})
            .to_string(),
    )
}

async fn context(link: &mut Link, event: HookEvent) -> Option<String> {
    let origin = Origin::quiet("hook");
    let is_edit = matches!(event, HookEvent::Edit { .. });
    if !matches!(event, HookEvent::Start { .. }) {
        let (reminder, aside) = link.ask::<Reminder>(&origin, Call::Hook(event)).await.ok()?;
        return text::reminder(&reminder, aside.project.as_deref(), is_edit);
    }
    let (briefing, aside) = link.ask::<Briefing>(&origin, Call::Hook(event)).await.ok()?;
    let (text, ids) = text::briefing(&briefing, &aside)?;
    // Only we know which entries fitted.
    let _ = link.ask::<()>(&origin, Call::Hook(HookEvent::Saw { ids })).await;
    Some(text)
}
