//! The result of `get_context`.

mod items;
mod packer;

use std::ops::RangeInclusive;

use protocol::wire::{Briefing, BriefingScope, Kind};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use self::items::{ChangeItem, PatternItem};
pub use self::{items::Review, packer::pack};
use super::{
    budget::{Fitted, size},
    envelope::Envelope,
    record::Headline,
};

/// The cursor that leads to the start of `all`.
pub const FIRST_PAGE: &str = "all";
/// The share of a briefing's room that pins may always take, and the most that they ever do.
const PERCENT_FOR_PINS: RangeInclusive<usize> = 40..=85;
const USUAL_ENTRY_BYTES: usize = 300;
/// A pin's statement is not cut below this to make room for another pin.
pub const SHORTEST_PIN_BYTES: usize = 220;
/// What unfiled entries that do not bear on the project get, however much the project has.
pub const PERCENT_FOR_PERIPHERAL: usize = 10;
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BriefingResult {
    #[serde(flatten)]
    envelope: Envelope,
    #[schemars(with = "Fitted")]
    context: Context,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    current_focus: Option<Fitted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    your_focus: Option<Fitted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<ChangeItem>>,
    pinned: Vec<Fitted>,
    needs_review: Vec<Review>,
    recent_decisions: Vec<Fitted>,
    recent_discoveries: Vec<Fitted>,
    conversation_bridges: Vec<Fitted>,
    open_questions: Vec<Fitted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    focus_history: Option<Vec<Fitted>>,
    patterns: Vec<PatternItem>,
    /// For the client `code`: repeats the decisions on the focus's topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    implementation_relevant: Option<Vec<Headline>>,
    /// For the client `desktop`: repeats the findings.
    #[serde(skip_serializing_if = "Option::is_none")]
    implementation_findings: Option<Vec<Headline>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    recent_resolutions: Vec<Fitted>,
    /// A line for each decision in force that is not shown above. Absent where all are paged through.
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    topics_left_out: Vec<String>,
    /// How many of each kind were left out, in the broker's order. Absent while packing.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<Map<String, Value>>,
}

/// What the caller asked for.
pub struct BriefingRequest<'a> {
    pub scope: BriefingScope,
    pub cursor: Option<&'a str>,
    pub client: &'a str,
    /// The broker's entries are then the whole answer, and each should get its share.
    pub is_for_files: bool,
}

/// Pins also get the room that nothing else needs.
pub fn bytes_for_pins(briefing: &Briefing, room: usize) -> usize {
    let lines = briefing.index.lines.len().saturating_sub(briefing.pinned.len());
    let others = briefing.entries.len() + briefing.peripheral.len() + lines;
    let [least, most] =
        [PERCENT_FOR_PINS.start(), PERCENT_FOR_PINS.end()].map(|share| room * share / 100);
    room.saturating_sub(others * USUAL_ENTRY_BYTES).clamp(least, most)
}

pub fn too_many_pins(left_out: usize) -> String {
    format!(
        "Too many decisions are pinned: {left_out} did not fit. Ask the user which to unpin, with \
         amend and pin: none."
    )
}

impl BriefingRequest<'_> {
    /// Whether it asks for what matters now, and not for a listing.
    fn is_for_now(&self) -> bool {
        self.scope == BriefingScope::Current && !self.is_for_files
    }
}

impl Context {
    fn list_of(&mut self, kind: Kind) -> &mut Vec<Fitted> {
        match kind {
            Kind::Decision => &mut self.recent_decisions,
            Kind::Finding => &mut self.recent_discoveries,
            Kind::Handoff => &mut self.conversation_bridges,
            Kind::Question => &mut self.open_questions,
            Kind::Focus => self.focus_history.get_or_insert_default(),
            Kind::Resolution | Kind::Thought | Kind::Reflection => &mut self.recent_resolutions,
        }
    }
}

/// With its comma.
fn item_size(item: &impl Serialize) -> usize {
    size(item) + 1
}
