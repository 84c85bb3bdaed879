//! The words with which the model is asked to record what would otherwise be lost.

use protocol::wire::{Invitation, Nudge};

use crate::quoting::quote;

const SOURCE_BYTES: usize = 80;

pub fn request(nudge: Nudge) -> &'static str {
    match nudge {
        Nudge::Settled => {
            "If this prompt settles a decision, record it now with log_design_decision: the \
             reason, the options turned down, and cues."
        }
        Nudge::Committed => {
            "This conversation has recorded nothing. If the commit rests on a decision or a \
             finding that later work should know, record it with log_design_decision or \
             log_implementation_finding."
        }
        Nudge::Unrecorded => {
            "The user seemed to settle a decision in this turn, and none was recorded. If so, \
             record it with log_design_decision. If not, just stop. Where a program reads your \
             answer, end by giving it again, unchanged."
        }
        Nudge::Compacted => {
            "This conversation was just compacted. If it settled a decision that is not on \
             record, record it now with log_design_decision."
        }
    }
}

pub fn invitation(invitation: &Invitation) -> String {
    let sources: Vec<_> = invitation.sources.iter().map(|path| quote(path, SOURCE_BYTES)).collect();
    let (seen, how) = if sources.is_empty() {
        (String::new(), "its documents and history")
    } else {
        (format!(" It may keep decisions in {}.", sources.join(", ")), "those")
    };
    format!(
        "This repository has no memory yet.{seen} At a good moment, offer once to read {how} and \
         record the decisions that still hold. The user can also run the `onboard` prompt, or \
         `broker import .` for decision records."
    )
}
