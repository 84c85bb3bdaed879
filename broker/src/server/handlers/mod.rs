//! The way from a request to its reply. Handlers block, each on its connection's thread.

mod briefing;
mod files;
mod grounding;
mod hooks;
mod nudges;
mod page;
pub mod placing;
mod projects;
mod prompt;
mod reads;
mod sharing;
mod status;
mod syncing;
mod thinking;
mod transfer;
mod writes;

use protocol::wire::{Answer, Call, Reply, Request};

use super::{
    completeness, context::RequestContext, convert, error::CallError, service::Service,
    sessions::Session,
};
use syncing::SyncTrigger;

pub fn handle(service: &Service, session: &Session, request: Request) -> Result<Reply, CallError> {
    let _open = service.admit_call();
    let trigger = SyncTrigger::of(&request.call);
    // Taken before the call reads anything, since the rebuild may finish meanwhile.
    let mut notes = Vec::from_iter(completeness::rebuild_note(service));
    if trigger == SyncTrigger::Briefing || matches!(request.call, Call::Export { .. }) {
        notes.extend(completeness::loss_note(service));
    }
    notes.extend(trigger.before(service, session, &request.caller.sync));
    let (caller, sync, news_cursor) = convert::request::caller(request.caller);
    let mut context =
        RequestContext { notes, ..RequestContext::new(service, session, caller, sync)? };
    session.describe(&context.caller.client, context.project.as_deref());
    if trigger == SyncTrigger::Briefing {
        syncing::wait_for_team(&mut context);
    }

    let terminal = context.sync.terminal.take();
    let answer = service.syncer.in_terminal(terminal, || answer(&mut context, request.call))?;
    trigger.after(session);
    let (news, heard) = match news_cursor {
        Some(cursor) => reads::news(&context, cursor),
        None => (None, service.store.catalog().last_arrival()),
    };
    Ok(Reply { project: context.project, heard, news, notes: context.notes, answer })
}

fn answer(context: &mut RequestContext, call: Call) -> Result<Answer, CallError> {
    Ok(match call {
        Call::Write(write) => writes::write(context, write)?.into(),
        Call::Brief(brief) => {
            context.read_as_of(brief.as_of, |context| briefing::for_call(context, &brief))?.into()
        }
        Call::Check { files } => files::check(context, &files).into(),
        Call::Patterns => briefing::patterns(context).into(),
        Call::FocusHistory { limit, cursor } => {
            reads::focus_history(context, limit, cursor.as_deref())?.into()
        }
        Call::Search(search) => {
            context.read_as_of(search.as_of, |context| reads::search(context, &search))?.into()
        }
        Call::Read { ids } => reads::entries(context, &ids)?.into(),
        Call::Projects => projects::list(context).into(),
        Call::ChangeProject { id, change } => projects::change(context, id, change)?.into(),
        Call::Provoke(ask) => thinking::provoke(context, ask)?.into(),
        Call::Ground { question, context: so_far } => {
            thinking::ground(context, &question, &so_far).into()
        }
        Call::Hook(event) => hooks::handle(context, event)?,
        Call::Import { lines, dry_run: true } => transfer::preview_import(context, &lines)?.into(),
        Call::Import { lines, dry_run: false } => transfer::import(context, &lines)?.into(),
        Call::ImportSources { found, dry_run: true } => {
            transfer::preview_sources(context, &found)?.into()
        }
        Call::ImportSources { found, dry_run: false } => {
            transfer::import_sources(context, &found)?.into()
        }
        Call::Export { after } => transfer::export(context, after)?.into(),
        Call::Purge { ids } => syncing::purge(context, &ids)?.into(),
        Call::Sync { remote } => syncing::sync(context, remote.as_deref())?.into(),
        Call::Share(share) => sharing::handle(context, share)?,
        Call::Page(call) => page::handle(context, call)?,
        Call::Status => status::report(context).into(),
        Call::ReloadModel => {
            context.service.meaning.reload();
            ().into()
        }
        // The connection has done the waiting.
        Call::Watch { .. } => ().into(),
    })
}
