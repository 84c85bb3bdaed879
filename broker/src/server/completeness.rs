//! What callers are told while the memory lacks entries.

use super::service::Service;
use crate::sync;

const LOSS_NOTE: &str = "The memory may be incomplete: its store was rebuilt, and some entries \
    could not be recovered. `broker status` says more, and how to dismiss this.";

/// Goes with every reply and refusal until the rebuild has finished.
pub fn rebuild_note(service: &Service) -> Option<String> {
    service.syncer.rebuild_fault().map(|cause| {
        format!(
            "The memory is incomplete, so entries may be missing here. Its rebuild from the \
             journal goes on once this is cured: {cause}."
        )
    })
}

/// Goes with briefings and exports. Nothing can cure it, so it would be noise on every reply.
pub fn loss_note(service: &Service) -> Option<String> {
    sync::has_lost_entries(&service.home).then(|| LOSS_NOTE.into())
}
