//! The broker's report on itself.

use std::fs;

use protocol::wire::Report;

use crate::{
    server::{completeness, context::RequestContext},
    settings::Settings,
    store::WriteError,
};

pub fn report(context: &RequestContext) -> Report {
    let service = context.service;
    let entries = service.store.catalog().rows_and_copies().filter(|row| row.is_visible()).count();
    let bad_settings = Settings::load(&service.home).err().map(|error| format!("{error:#}"));
    let write_fault = service.store.write_fault().map(|fault| match fault {
        WriteError::DiskFull(cause) => {
            format!("writes are refused, because the disk is full ({cause})")
        }
        WriteError::Unwritable(cause) => format!("writes are refused: {cause}"),
        other => other.to_string(),
    });
    // A rebuild that has stopped is also why the journal is behind.
    let journal_fault = completeness::rebuild_note(service).or(service.syncer.journal_fault());
    let faults = [bad_settings, write_fault, journal_fault].into_iter().flatten();
    Report {
        pid: std::process::id(),
        version: protocol::hello::version().into(),
        uptime_seconds: service.started.elapsed().as_secs(),
        entries: entries as u64,
        store_bytes: fs::metadata(service.home.store()).map_or(0, |file| file.len()),
        clients: context.session.others(),
        faults: faults.chain(service.syncer.team_faults().iter().cloned()).collect(),
        recovery: service.syncer.recovery(),
        sync: service.syncer.report(),
        teams: service.syncer.team_reports(),
        model: service.meaning.report(),
    }
}
