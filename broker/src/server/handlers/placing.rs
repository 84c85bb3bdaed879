//! Claude Desktop's Code tab shares one server that runs in no project. The hook that follows each
//! of our tools knows the session's directory, and files by it what was just written.

use std::collections::VecDeque;

use parking_lot::Mutex;
use protocol::{EntryId, text};

use crate::{
    memory::{entry::Kind, projects::manage},
    server::{context::RequestContext, error::CallError},
};

/// A hook follows its write at once.
const MOST_REMEMBERED: usize = 64;
const NAME_BYTES: usize = 60;

/// The latest entries whose writers had no project and named none.
#[derive(Default)]
pub struct Unplaced {
    waiting: Latest,
    /// The foci among them that a hook has filed since.
    filed_foci: Latest,
}

#[derive(Default)]
struct Latest(Mutex<VecDeque<EntryId>>);

impl Unplaced {
    pub fn add(&self, id: EntryId) {
        self.waiting.add(id);
    }

    /// A focus that a hook has filed is one session's. It says nothing about the project of the
    /// chats and the other sessions that share the connection.
    pub fn drop_filed(&self, foci: &mut Vec<EntryId>) {
        let filed = self.filed_foci.0.lock();
        foci.retain(|focus| !filed.contains(focus));
    }
}

impl Latest {
    fn add(&self, id: EntryId) {
        let mut ids = self.0.lock();
        ids.push_front(id);
        ids.truncate(MOST_REMEMBERED);
    }

    fn take(&self, id: EntryId) -> bool {
        let mut ids = self.0.lock();
        ids.iter().position(|&known| known == id).and_then(|at| ids.remove(at)).is_some()
    }
}

/// `shown` are the ids in a write's result, of which its own entry is the newest.
pub fn file_written(context: &mut RequestContext, shown: &[String]) -> Result<(), CallError> {
    let Some(project) = context.scope.project.clone() else { return Ok(()) };
    let catalog = context.service.store.catalog();
    let rows = shown.iter().flat_map(|typed| catalog.named_by(typed));
    let written = rows.max_by_key(|row| row.arrival).map(|row| (row.head.id, row.head.kind));
    drop(catalog);
    let unplaced = &context.service.unplaced;
    let Some((id, kind)) = written.filter(|&(id, _)| unplaced.waiting.take(id)) else {
        return Ok(());
    };
    if kind == Kind::Focus {
        unplaced.filed_foci.add(id);
    }

    context.include_projects_of(shown);
    let (is_moved, pending) = context.queue(|memory, scope, _, draft| {
        let is_elsewhere =
            |slot: &_| memory[*slot].project.is_none() || !scope.sees(&memory[*slot]);
        let Some(slot) = memory.slot(id).filter(is_elsewhere) else { return Ok(false) };
        project.settle(memory, draft);
        let cause = EntryId::derive(&["placing", &id.to_string()]);
        draft.claim(memory, cause, project.id, &manage::with_companions(memory, slot));
        Ok(true)
    })?;
    pending.wait()?;
    if is_moved {
        let name = text::one_line(&project.name, NAME_BYTES);
        context.notes.push(format!(
            "{} is now filed under {name}, this directory's project. The server does not know the \
             directory, so pass `project` when you search.",
            id.short()
        ));
    }
    Ok(())
}
