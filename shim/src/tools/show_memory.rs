//! `show_memory`: opens the live page, and says in text what needs a person.

use std::collections::BTreeMap;

use protocol::wire::{Call, Kind, Opening, PageCall};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{briefing::Review, budget, envelope::Envelope, record::Headline},
    toolkit::{Effect, Group, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const MESSAGE: &str = "The page is open. If the user cannot see it, `broker view` shows the same.";

#[derive(Deserialize, JsonSchema)]
pub struct ShowMemory {
    project: Option<String>,
    #[serde(default)]
    view: View,
    id: Option<String>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum View {
    #[default]
    Review,
    Overview,
    Timeline,
    Decisions,
    Thoughts,
    Patterns,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    #[serde(flatten)]
    envelope: Envelope,
    opens_at: Address,
    totals: Totals,
    #[schemars(with = "Vec<budget::Fitted>")]
    needs_review: Vec<Review>,
    #[schemars(with = "Vec<budget::Fitted>")]
    open_questions: Vec<Headline>,
}

#[derive(Serialize, JsonSchema)]
struct Address {
    view: View,
    /// The page's key for it.
    project: String,
    /// A full id, or empty.
    entry: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Totals {
    needs_review: u32,
    open_questions: u32,
    decisions: u32,
    findings: u32,
}

impl Tool for ShowMemory {
    const INFO: ToolInfo = ToolInfo {
        name: "show_memory",
        title: "Show the memory",
        description: "Open a page where the user reviews and corrects the memory.",
        group: Group::Memory,
        effect: Effect::Reads,
        loading: Loading::OnDemand,
    };
    type Output = Shown;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let open = Call::Page(PageCall::Open { id: self.id });
        let (opening, meta) = call.request::<Opening>(open).await?;
        let in_force = BTreeMap::from_iter(opening.in_force);
        let count = |kind| in_force.get(&kind).copied().unwrap_or(0);
        let mut shown = Shown {
            envelope: call.envelope(MESSAGE, meta),
            opens_at: Address {
                view: self.view,
                project: opening.project,
                entry: opening.entry.map(|id| id.to_string()).unwrap_or_default(),
            },
            totals: Totals {
                needs_review: opening.under_review,
                open_questions: count(Kind::Question),
                decisions: count(Kind::Decision),
                findings: count(Kind::Finding),
            },
            needs_review: Vec::new(),
            open_questions: Vec::new(),
        };
        let room = budget::room(&shown);
        let questions = || opening.open_questions.iter().map(Headline::new);
        // Questions keep up to a third of the room, however much needs review.
        let for_questions = budget::size(&fill(room / 3, questions()));
        let reviews = opening.needs_review.iter().filter_map(Review::new);
        shown.needs_review = fill(room.saturating_sub(for_questions), reviews);
        shown.open_questions = fill(budget::room(&shown), questions());
        Ok(shown)
    }
}

fn fill<T: Serialize>(room: usize, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        used += budget::size(item) + 1;
        used <= room
    };
    items.take_while(fits).collect()
}
