//! Where calls meet sync: what each sets going, and the two that ask for it outright.

use protocol::wire::{Call, HookEvent, PageCall, Purged, Share, SyncOptions, Synced};

use crate::{
    memory::lookup,
    server::{context::RequestContext, error::CallError, service::Service, sessions::Session},
};

/// What a call means for sync in the background.
#[derive(Clone, Copy, PartialEq)]
pub enum SyncTrigger {
    Briefing,
    Write,
    Read,
    /// It starts nothing: `status` and the page only look, and the others run their own round.
    Nothing,
}

impl SyncTrigger {
    pub fn of(call: &Call) -> Self {
        match call {
            Call::Brief(_) | Call::Hook(HookEvent::Start { parent: None, .. }) => Self::Briefing,
            Call::Write(_)
            | Call::Hook(HookEvent::Wrote { .. })
            | Call::Page(PageCall::Act { .. })
            | Call::ChangeProject { .. }
            | Call::Share(Share::Confirm { .. } | Share::Start { .. } | Share::Stop { .. })
            | Call::Import { .. }
            | Call::ImportSources { .. } => Self::Write,
            Call::Status | Call::Sync { .. } | Call::Purge { .. } | Call::Share(_) => Self::Nothing,
            Call::Page(PageCall::Html | PageCall::Version) => Self::Nothing,
            _ => Self::Read,
        }
    }

    /// Comes before the call looks at the memory. Returns notes for the reply.
    pub fn before(
        self,
        service: &Service,
        session: &Session,
        options: &SyncOptions,
    ) -> Vec<String> {
        if self == Self::Nothing {
            return Vec::new();
        }
        match session.sync_client.get_or_init(|| service.syncer.register_client(options)) {
            Some(client) if self == Self::Briefing => Vec::from_iter(client.before_briefing()),
            _ => Vec::new(),
        }
    }

    pub fn after(self, session: &Session) {
        if let (Self::Write, Some(Some(client))) = (self, session.sync_client.get()) {
            client.after_write();
        }
    }
}

/// A briefing waits only for its own project's team.
pub fn wait_for_team(context: &mut RequestContext) {
    if let Some(Some(client)) = context.session.sync_client.get() {
        let project = context.scope.project.as_ref().map(|project| project.id);
        context.notes.extend(client.before_team_briefing(project));
    }
}

pub fn sync(context: &RequestContext, remote: Option<&str>) -> Result<Synced, CallError> {
    Ok(context.service.syncer.sync(remote, &context.sync)?)
}

pub fn purge(context: &mut RequestContext, typed_ids: &[String]) -> Result<Purged, CallError> {
    context.include_projects_of(typed_ids);
    let memory = context.memory();
    let mut ids = Vec::new();
    for typed in typed_ids {
        let id = memory[lookup::find_hidden_too(&memory, &context.scope, typed)?].id;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    drop(memory);
    let purged = context.service.syncer.purge(ids, &context.sync);
    context.service.meaning.catch_up();
    Ok(purged?)
}
