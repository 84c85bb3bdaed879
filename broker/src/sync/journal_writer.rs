//! The thread that keeps the journal a second behind the store. It never waits for git.

use std::{io, sync::Arc, thread, time::Duration};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use protocol::Home;

use super::journal::Journal;
use crate::store::{Store, WriteError};

/// Gathers a burst of writes into one file.
const DELAY: Duration = Duration::from_secs(1);
const RETRY_DELAY: Duration = Duration::from_secs(5);

pub struct JournalWriter {
    journal: Mutex<Journal>,
    fault: Mutex<Option<String>>,
    /// Why the store lacks entries that the journal holds, for as long as it does.
    rebuild_fault: Mutex<Option<String>>,
    is_behind: Mutex<bool>,
    changed: Condvar,
}

impl JournalWriter {
    /// Returns once the store has what only the journal held, or the attempt has failed.
    pub fn start(home: &Home, store: &Arc<Store>) -> io::Result<Arc<Self>> {
        let mut journal = Journal::new(home, store.clone());
        // After a failure, every flush tries again.
        let replayed = journal.replay();
        let rebuild_fault = Mutex::new(rebuild_fault(&journal, &replayed));
        let writer = Arc::new(Self {
            journal: Mutex::new(journal),
            fault: Mutex::default(),
            rebuild_fault,
            is_behind: Mutex::new(true),
            changed: Condvar::new(),
        });
        let (listener, worker) = (writer.clone(), writer.clone());
        store.on_change(move || listener.mark_behind());
        thread::Builder::new().name("journal".into()).spawn(move || worker.work())?;
        Ok(writer)
    }

    pub fn flush(&self) -> Result<()> {
        let mut journal = self.journal.lock();
        let flushed = journal.flush();
        *self.rebuild_fault.lock() = rebuild_fault(&journal, &flushed);
        let fault = flushed.as_ref().err().map(|error| format!("{error:#}"));
        let earlier = std::mem::replace(&mut *self.fault.lock(), fault.clone());
        if let Some(fault) = fault
            && earlier.is_none()
        {
            tracing::warn!("{fault}");
        }
        flushed
    }

    /// Why the journal is behind, if the last flush failed.
    pub fn fault(&self) -> Option<String> {
        self.fault.lock().clone()
    }

    pub fn rebuild_fault(&self) -> Option<String> {
        self.rebuild_fault.lock().clone()
    }

    fn mark_behind(&self) {
        if !std::mem::replace(&mut *self.is_behind.lock(), true) {
            self.changed.notify_one();
        }
    }

    fn work(&self) {
        loop {
            self.changed.wait_while(&mut self.is_behind.lock(), |is_behind| !*is_behind);
            thread::sleep(DELAY);
            *self.is_behind.lock() = false;
            while self.flush().is_err() {
                thread::sleep(RETRY_DELAY);
            }
        }
    }
}

fn rebuild_fault(journal: &Journal, outcome: &Result<()>) -> Option<String> {
    let error = outcome.as_ref().err()?;
    journal.is_store_incomplete().then(|| match error.downcast_ref() {
        Some(WriteError::DiskFull(_)) => "the disk is full".into(),
        _ => error.root_cause().to_string(),
    })
}
