//! The prompts. Each tells the model which tools to call, so none needs the broker.

use rmcp::{
    ErrorData,
    model::{
        self, GetPromptResult, JsonObject, ListPromptsResult, PromptArgument, PromptMessage, Role,
    },
};
use serde_json::Value;

use crate::{peer::Peer, quoting::quote, toolkit::Group};

const ARGUMENT_BYTES: usize = 2000;

struct Prompt {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    /// Its one optional argument.
    argument: &'static str,
    needs: &'static [Group],
    text: &'static str,
}

const PROMPTS: [Prompt; 5] = [
    Prompt {
        name: "catch_up",
        title: "Catch up",
        description: "Say where the work stands: what is decided, challenged and open",
        argument: "topic",
        needs: &[Group::Memory],
        text: "Call get_context with `since`: when we last spoke if you know that, or else 7d. Pass \
            the topic below as `query` if there is one. Then tell me in a few lines what changed, \
            what the focus is, what needs review, which handoffs and questions are open, and which \
            decisions bear on the next step. End with the one thing that you would do next.",
    },
    Prompt {
        name: "hand_off",
        title: "Hand off",
        description: "Record this conversation's results for the next client",
        argument: "to",
        needs: &[Group::Memory],
        text: "Go through this conversation. Log each decision that is not on record yet with \
            log_design_decision, with its reason and the options that we turned down, and each \
            finding with log_implementation_finding. Resolve the questions that we answered. Then \
            call bridge_conversation with a summary that someone without this conversation could \
            act on, and with the questions that remain.",
    },
    Prompt {
        name: "review_decisions",
        title: "Review decisions",
        description: "Settle the decisions that findings or rivals have put under review",
        argument: "topic",
        needs: &[Group::Memory],
        text: "Call get_context. For each decision under `needsReview`, read it and what \
            challenges it with read_entries, and say whether its reason still holds. Recommend one \
            of three things: supersede it (log_design_decision with `supersedes`), reaffirm it \
            (resolve) or retire it (resolve with `retire`). Then read the pinned \
            decisions and the `index`, and name any two that contradict each other. Record each \
            outcome once I agree. Last, offer to add `cues` with amend to the decisions that \
            read_entries shows without any.",
    },
    Prompt {
        name: "onboard",
        title: "Fill the memory from this repository",
        description: "Read the repository's account of itself, and record the decisions that hold",
        argument: "topic",
        needs: &[Group::Memory],
        text: "Fill this project's memory from its repository, on the topic below if there is one.\n\
            1. Call get_context, so that you record nothing twice. If the repository keeps decision \
            records, suggest `broker import .` and leave those to it.\n\
            2. Read its instructions for agents (AGENTS.md, CLAUDE.md, editors' rules), README, \
            contributing guide, FAQ and design documents, and the long comments in its build files \
            and entry points. In `git log`, look for subjects with \"replace\", \"drop\", \"instead \
            of\" or \"revert\", and read those messages to the end: the reason often comes last.\n\
            3. Choose the 10 to 30 decisions that a newcomer would most likely undo by accident. \
            Each chose between real options; a description of the code, or a command to run, is \
            no decision. Later commits undo earlier ones, so check each in today's code.\n\
            4. Record each with log_design_decision. Make `decision` one sentence of under 80 \
            characters that says what was chosen. End `reasoning` with the source, as a path or a \
            commit, and where the source gives no reason say so: invent none. Give the \
            `alternatives` that it turned down, the few `files` or globs that it governs, `cues`, \
            and one of a handful of `topic`s.\n\
            5. Give `pin: project` to the few founding rules, three at most. Use log_question for \
            what the sources leave open or contradict.\n\
            6. Call get_context again, and tell me in a few lines what you recorded and what you \
            were unsure of.",
    },
    Prompt {
        name: "challenge",
        title: "Challenge a decision",
        description: "Attack the assumption behind a decision or plan",
        argument: "subject",
        needs: &[Group::Thoughts],
        text: "Take the subject below, or else the decision that the current work leans on most. \
            Call generate_unreasonable_thought on it with `forceRebellion`, and answer its \
            brief honestly. Take the most promising idea further with branch_thought. Then tell \
            me which assumption is weakest, and the cheapest test that could refute it.",
    },
];

pub fn list(groups: &[Group], peer: &Peer) -> ListPromptsResult {
    let describe = |prompt: &Prompt| {
        let arguments = vec![PromptArgument::new(prompt.argument).with_required(false)];
        let mut described =
            model::Prompt::new(prompt.name, Some(prompt.description), Some(arguments));
        if peer.knows_structure() {
            described.title = Some(prompt.title.into());
        }
        described
    };
    ListPromptsResult::with_all_items(offered(groups).map(describe).collect())
}

pub fn get(
    groups: &[Group],
    name: &str,
    arguments: &JsonObject,
) -> Result<GetPromptResult, ErrorData> {
    let Some(prompt) = offered(groups).find(|prompt| prompt.name == name) else {
        let names: Vec<_> = offered(groups).map(|prompt| prompt.name).collect();
        return Err(ErrorData::invalid_params(
            format!("The prompts are: {}.", names.join(", ")),
            None,
        ));
    };
    let mut text = prompt.text.to_owned();
    let given = arguments.get(prompt.argument).and_then(Value::as_str);
    if let Some(given) = given.filter(|given| !given.trim().is_empty()) {
        text += &format!("\n\n{}: {}", prompt.argument, quote(given, ARGUMENT_BYTES));
    }
    let message = PromptMessage::new_text(Role::User, text);
    Ok(GetPromptResult::new(vec![message]).with_description(prompt.description))
}

fn offered(groups: &[Group]) -> impl Iterator<Item = &'static Prompt> {
    PROMPTS.iter().filter(|prompt| prompt.needs.iter().all(|group| groups.contains(group)))
}
