//! Stored lines in and out, byte for byte, and records that follow their files.

use protocol::{
    EntryId,
    wire::{Exported, Imported},
};

use crate::{
    import::following::{self, Found, Plan, Stored},
    memory::record::{Record, Unreadable},
    server::{context::RequestContext, error::CallError},
    store::{Counts, Difference, Source},
};

const EXPORT_PAGE_BYTES: usize = 4 << 20;

pub fn import(context: &mut RequestContext, lines: &[String]) -> Result<Imported, CallError> {
    let records = parse(lines)?;
    let ids = shown_ids(&records);
    let counts = context.service.store.absorb_in_steps(records)?;
    file_unfiled(context, &ids)?;
    Ok(imported(&counts))
}

pub fn preview_import(context: &RequestContext, lines: &[String]) -> Result<Imported, CallError> {
    Ok(imported(&context.service.store.preview(&parse(lines)?, Source::Unverified)?))
}

pub fn import_sources(context: &mut RequestContext, found: &str) -> Result<Imported, CallError> {
    let Plan { entries, shown, report } = plan(context, found)?;
    let records = entries.into_iter().map(Record::new).collect();
    context.service.store.absorb(records, Source::Unverified)?;
    file_unfiled(context, &shown)?;
    Ok(report)
}

pub fn preview_sources(context: &RequestContext, found: &str) -> Result<Imported, CallError> {
    Ok(plan(context, found)?.report)
}

fn plan(context: &RequestContext, found: &str) -> Result<Plan, Unreadable> {
    let found: Found = serde_json::from_str(found)?;
    let stored = Stored::copy_from(&context.service.store.catalog(), &context.scope, &found);
    Ok(following::plan(&found, &stored))
}

fn imported(counts: &Counts) -> Imported {
    let ids = |wanted| {
        let conflicts = counts.conflicts.iter().filter(|conflict| conflict.difference == wanted);
        conflicts.map(|conflict| conflict.id).collect()
    };
    Imported {
        added: counts.added,
        known: counts.known,
        refused: ids(Difference::Content),
        redacted_differently: ids(Difference::Redaction),
        followed: Vec::new(),
    }
}

fn parse(lines: &[String]) -> Result<Vec<Record>, Unreadable> {
    lines.iter().map(|line| Record::parse(line.as_bytes())).collect()
}

fn shown_ids(records: &[Record]) -> Vec<EntryId> {
    records.iter().filter(|record| record.entry.is_shown()).map(|record| record.entry.id).collect()
}

/// A separate entry files them, so that their own bytes stay the same on every machine.
fn file_unfiled(context: &mut RequestContext, ids: &[EntryId]) -> Result<(), CallError> {
    if context.caller.named.is_none() || context.scope.project.is_none() {
        return Ok(());
    }
    let ((), pending) = context.queue(|memory, scope, _, draft| {
        let stored = memory.visible(ids.iter().filter_map(|&id| memory.slot(id)));
        let unfiled: Vec<_> = stored.filter(|&slot| memory[slot].project.is_none()).collect();
        if let Some(project) = &scope.project
            && !unfiled.is_empty()
        {
            project.settle(memory, draft);
            draft.file(memory, EntryId::random(), project.id, &unfiled);
        }
        Ok(())
    })?;
    pending.wait()?;
    Ok(())
}

pub fn export(context: &RequestContext, after: u64) -> Result<Exported, CallError> {
    if context.service.syncer.rebuild_fault().is_some() {
        return Err(CallError::Incomplete);
    }
    let rows = context.service.store.rows_after(after, EXPORT_PAGE_BYTES)?;
    let through = rows.last().map_or(after, |&(arrival, _)| arrival);
    let lines = rows.into_iter().map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
    let store = context.service.store.identity().to_owned();
    Ok(Exported { lines: lines.collect(), through, store })
}
