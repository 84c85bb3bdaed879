//! Stored lines in and out, byte for byte.

use foldhash::HashSet;
use protocol::{
    EntryId,
    wire::{Exported, Imported},
};

use super::{
    service::{RequestContext, refusal},
    writes,
};
use crate::memory::{Refusal, record::Record};

const EXPORT_PAGE_BYTES: usize = 4 << 20;

pub fn import(
    visit: &mut RequestContext,
    lines: &[String],
    dry_run: bool,
) -> Result<Imported, Refusal> {
    let records: Result<Vec<_>, _> = lines.iter().map(|it| Record::parse(it.as_bytes())).collect();
    let records = records.map_err(|error| format!("A line is {error}. Nothing was imported."))?;
    let shown = records.iter().filter(|it| it.entry.is_shown());
    let ids: Vec<EntryId> = shown.map(|record| record.entry.id).collect();
    if dry_run {
        let memory = visit.service.store.memory();
        let added =
            ids.iter().filter(|&&id| memory.get(id).is_none()).collect::<HashSet<_>>().len();
        return Ok(Imported { added: added as u32, known: (ids.len() - added) as u32 });
    }
    let imported = visit.service.store.absorb(records).map_err(refusal)?;
    if visit.caller.named.is_some() {
        file_unfiled(visit, &ids)?;
    }
    Ok(imported)
}

/// A separate entry files them, so that their own bytes stay the same on every machine.
fn file_unfiled(visit: &mut RequestContext, ids: &[EntryId]) -> Result<(), Refusal> {
    let ((), pending) = writes::queue(visit, |memory, scope, draft| {
        let stored = memory.visible(ids.iter().filter_map(|&id| memory.slot(id)));
        let unfiled: Vec<_> = stored.filter(|&slot| memory[slot].shelf.is_none()).collect();
        if let Some(project) = scope.project.as_ref().filter(|_| !unfiled.is_empty()) {
            project.introduce(draft);
            draft.file(memory, EntryId::random(), project.id, &unfiled);
        }
        Ok(())
    })?;
    pending.wait().map(drop).map_err(refusal)
}

pub fn export(visit: &RequestContext, after: u64) -> Result<Exported, Refusal> {
    let rows = visit.service.store.rows_after(after, EXPORT_PAGE_BYTES).map_err(refusal)?;
    let through = rows.last().map_or(after, |&(arrival, _)| arrival);
    let lines = rows.into_iter().map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Exported { lines: lines.collect(), through })
}
