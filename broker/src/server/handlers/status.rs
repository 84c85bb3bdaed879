//! The broker's report on itself.

use std::fs;

use protocol::wire::Report;

use crate::{server::context::RequestContext, settings::Settings};

pub fn report(context: &RequestContext) -> Report {
    let service = context.service;
    let entries = service.store.catalog().rows().iter().filter(|row| row.is_visible()).count();
    let bad_settings = Settings::load(&service.home).err().map(|error| format!("{error:#}"));
    Report {
        pid: std::process::id(),
        version: protocol::hello::version().into(),
        uptime_seconds: service.started.elapsed().as_secs(),
        entries: entries as u64,
        store_bytes: fs::metadata(service.home.store()).map_or(0, |file| file.len()),
        clients: context.session.others(),
        faults: bad_settings.into_iter().chain(service.syncer.journal_fault()).collect(),
        recovery: service.syncer.recovery(),
        sync: service.syncer.report(),
        model: service.meaning.report(),
    }
}
