//! The tools, one file each. To add one, implement `toolkit::Tool` in a new file and list it here.
//!
//! Names, descriptions and input schemas together stay under 11,500 bytes.

mod amend;
mod bridge_conversation;
mod forget;
mod get_context;
mod get_focus_history;
mod log_design_decision;
mod log_implementation_finding;
mod log_question;
mod read_entries;
mod reflect;
mod resolve;
mod search_context;
mod search_thoughts;
mod set_focus;
mod show_memory;
mod thoughts;

use crate::toolkit::{AnyTool, Group};

/// In the order in which clients list them.
static TOOLS: &[AnyTool] = &[
    AnyTool::of::<get_context::GetContext>(),
    AnyTool::of::<search_context::SearchContext>(),
    AnyTool::of::<set_focus::SetFocus>(),
    AnyTool::of::<log_design_decision::LogDesignDecision>(),
    AnyTool::of::<log_implementation_finding::LogImplementationFinding>(),
    AnyTool::of::<bridge_conversation::BridgeConversation>(),
    AnyTool::of::<log_question::LogQuestion>(),
    AnyTool::of::<resolve::Resolve>(),
    AnyTool::of::<amend::Amend>(),
    AnyTool::of::<read_entries::ReadEntries>(),
    AnyTool::of::<get_focus_history::GetFocusHistory>(),
    AnyTool::of::<forget::Forget>(),
    AnyTool::of::<thoughts::GenerateThought>(),
    AnyTool::of::<thoughts::BranchThought>(),
    AnyTool::of::<search_thoughts::SearchThoughts>(),
    AnyTool::of::<reflect::Reflect>(),
];

/// Offered beside the memory's tools, and only to a client that can show the page.
pub static SHOW_MEMORY: AnyTool = AnyTool::of::<show_memory::ShowMemory>();

pub fn all() -> impl Iterator<Item = &'static AnyTool> {
    TOOLS.iter()
}

pub fn offered(groups: &[Group]) -> impl Iterator<Item = &'static AnyTool> {
    all().filter(|tool| groups.contains(&tool.info.group))
}
