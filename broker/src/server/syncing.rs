//! Where calls meet sync: what each sets going, and the two that ask for it outright.

use std::{sync::Arc, time::Duration};

use protocol::wire::{Call, Caller, HookEvent, Purged, Synced};

use super::{
    service::{RequestContext, Service, refusal},
    sessions::Session,
};
use crate::{
    memory::{Refusal, lookup},
    sync::SyncClient,
};

const IDLE_PUSH_LIMIT: Duration = Duration::from_secs(10);
const STOP_PUSH_LIMIT: Duration = Duration::from_secs(2);

/// What a call means for sync in the background.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Briefing,
    Write,
    Read,
    /// It starts nothing: `status` only looks, and the others run their own round.
    Aloof,
}

impl Occasion {
    pub fn of(call: &Call) -> Self {
        match call {
            Call::Brief(_) | Call::Hook(HookEvent::Start { .. }) => Self::Briefing,
            Call::Write(_) | Call::ChangeProject { .. } | Call::Import { .. } => Self::Write,
            Call::Status | Call::Sync { .. } | Call::Purge { .. } => Self::Aloof,
            _ => Self::Read,
        }
    }

    /// Comes before the call looks at the memory. Returns notes for the reply.
    pub fn before(self, service: &Service, session: &Session, caller: &Caller) -> Vec<String> {
        if self == Self::Aloof {
            return Vec::new();
        }
        let presence =
            session.presence.get_or_init(|| service.syncer.register_client(&caller.sync));
        let briefed = presence.as_ref().filter(|_| self == Self::Briefing);
        briefed.and_then(SyncClient::before_briefing).into_iter().collect()
    }

    pub fn after(self, session: &Session) {
        if let (Self::Write, Some(Some(presence))) = (self, session.presence.get()) {
            presence.after_write();
        }
    }
}

pub fn sync(visit: &RequestContext, remote: Option<&str>) -> Result<Synced, Refusal> {
    visit.service.syncer.sync(remote, &visit.caller.sync).map_err(refusal)
}

pub fn purge(visit: &RequestContext, typed: &[String]) -> Result<Purged, Refusal> {
    let memory = visit.service.store.memory();
    let mut ids = Vec::new();
    for typed in typed {
        let id = memory[lookup::find_hidden_too(&memory, &visit.scope, typed)?].entry.id;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    drop(memory);
    let purged = visit.service.syncer.purge(ids, &visit.caller.sync);
    visit.service.meaning.catch_up();
    purged.map_err(refusal)
}

/// The broker goes on serving meanwhile, so a client that comes now need not wait.
pub async fn push_before_idle_exit(service: &Arc<Service>) {
    let syncer = service.syncer.clone();
    let _ = tokio::task::spawn_blocking(move || syncer.push_before_exit(IDLE_PUSH_LIMIT)).await;
}

pub fn shut_down(service: &Service) {
    service.syncer.push_before_exit(STOP_PUSH_LIMIT);
    service.syncer.stop();
}
