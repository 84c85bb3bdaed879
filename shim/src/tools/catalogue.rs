//! Every tool. Names, descriptions and input schemas together stay under 10,000 bytes.
//!
//! A description says when to call the tool unasked, because Claude Desktop shows the model
//! nothing else. The long text comes last, so that it cannot swallow the arguments after it.

use protocol::{
    Word,
    wire::{BriefingScope, Direction, Kind, Status},
};

use super::{
    Effect, Group, Tool, reading, reflecting,
    schema::{Param, Shape::*, optional, required},
    thinking, writing,
};

const PROJECT: Param = optional("project", Text, "Name or path");
const TOPIC: Param = optional("topic", Text, "Default: the focus");
const TOOL: Param = optional("tool", Text, "Your client, e.g. desktop or code");
const CURSOR: Param = optional("cursor", Text, "A result's nextCursor");
const LIMIT: Param = optional("limit", Count, "Default 10");
const ANSWERS: Param = optional("answers", Ids, "Ids of questions this answers");
const FILES: Param = optional("files", Texts, "Paths it concerns");
const OWN_THOUGHT: Param = optional("thought", Text, "Your own idea, stored as it is");

pub static TOOLS: [Tool; 15] = [
    Tool {
        name: "get_context",
        title: "Get the briefing",
        description: "Call this first in any conversation about a project, unasked, and when the \
            user refers to earlier work. Returns what their other AI clients recorded: the focus, \
            decisions with reasons, what needs review, handoffs and open questions.",
        group: Group::Memory,
        effect: Effect::Reads,
        is_essential: true,
        params: &[
            PROJECT,
            TOOL,
            optional("scope", OneOf(BriefingScope::WORDS), "Default current: what matters now"),
            CURSOR,
            optional("query", Text, "Choose by this, not by the focus"),
        ],
        returns: "context:object nextCursor:string?",
        run: |call| Box::pin(reading::get_context(call)),
    },
    Tool {
        name: "search_context",
        title: "Search the memory",
        description: "Search everything recorded, by a question or any words. Call it unasked \
            before proposing a design, to see whether it was decided or rejected already. With no \
            query, lists the newest.",
        group: Group::Memory,
        effect: Effect::Reads,
        is_essential: true,
        params: &[
            optional("project", Text, "Name, path, or * for all"),
            optional("kind", OneOf(Kind::WORDS), ""),
            optional("status", OneOf(Status::WORDS), ""),
            optional("topic", Text, ""),
            optional("file", Text, ""),
            optional("since", Text, "A date, or an age such as 7d"),
            LIMIT,
            CURSOR,
            optional("query", Text, ""),
        ],
        returns: "hits:objects omitted:integer? nextCursor:string?",
        run: |call| Box::pin(reading::search_context(call)),
    },
    Tool {
        name: "set_focus",
        title: "Set the focus",
        description: "Record what the work is about now. Call it unasked when work on a subject \
            starts or the subject changes; later entries take this topic. Outside a repository, \
            name the project.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            TOOL,
            required("topic", Text, "A few words"),
            optional("context", Text, "The goal and its constraints"),
        ],
        returns: "focus:object filed:integer? redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(writing::set_focus(call)),
    },
    Tool {
        name: "log_design_decision",
        title: "Log a decision",
        description: "Record a decision, unasked, as soon as the user settles one, so that their \
            other clients know it. If the result's `related` shows one that this replaces, \
            repeat the call with `supersedes`. Tell the user about `rejectedBefore`.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: true,
        params: &[
            PROJECT,
            TOPIC,
            optional("supersedes", Ids, "Ids of decisions this replaces"),
            ANSWERS,
            FILES,
            optional("alternatives", Texts, "Options turned down"),
            required("decision", Text, "One sentence"),
            required("reasoning", Text, "Why"),
        ],
        returns: "decision:object related:objects rejectedBefore:objects filed:integer? \
            redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(writing::log_design_decision(call)),
    },
    Tool {
        name: "log_implementation_finding",
        title: "Log a finding",
        description: "Record, unasked, something learned while building that will matter later: a \
            constraint, a measurement, a trap. If it casts doubt on a decision, give `challenges`, \
            which puts that under review in every client.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: true,
        params: &[
            PROJECT,
            TOPIC,
            optional("challenges", Ids, "Ids of decisions in doubt"),
            optional("supersedes", Ids, "Ids of findings this corrects"),
            ANSWERS,
            FILES,
            optional("code_context", Text, "Where in the code"),
            required("finding", Text, ""),
        ],
        returns: "discovery:object related:objects filed:integer? redacted:strings? \
            suggestedProjects:strings?",
        run: |call| Box::pin(writing::log_implementation_finding(call)),
    },
    Tool {
        name: "bridge_conversation",
        title: "Hand off",
        description: "Leave a handoff for the next conversation, in any client. Call it unasked \
            when a piece of work ends or the user is about to switch. It stays open until resolved.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            optional("from_tool", Text, ""),
            optional("to_tool", Text, "e.g. desktop or code"),
            optional("open_questions", Texts, ""),
            required("summary", Text, "Where things stand, and the next step"),
        ],
        returns: "bridge:object questions:objects redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(writing::bridge_conversation(call)),
    },
    Tool {
        name: "log_question",
        title: "Log a question",
        description: "Record a question, unasked, when it matters and cannot be settled now. It \
            stays in briefings until answered.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: false,
        params: &[PROJECT, TOPIC, required("question", Text, "")],
        returns: "question:object redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(writing::log_question(call)),
    },
    Tool {
        name: "resolve",
        title: "Resolve an entry",
        description: "Call this unasked to answer a question, close a handoff that you took up, \
            reaffirm a challenged decision, or keep the conclusion of a thought or reflection.",
        group: Group::Memory,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            required("id", Text, ""),
            optional("retire", Flag, "Withdraw a decision or finding"),
            required("resolution", Text, "The answer or the reason"),
        ],
        returns: "resolution:object resolved:object? filed:integer? redacted:strings? \
            suggestedProjects:strings?",
        run: |call| Box::pin(writing::resolve(call)),
    },
    Tool {
        name: "read_entries",
        title: "Read entries",
        description: "Read entries whole, with their links. Call it when you need more than a \
            headline, an excerpt or a truncated record.",
        group: Group::Memory,
        effect: Effect::Reads,
        is_essential: false,
        params: &[PROJECT, CURSOR, required("ids", Ids, "")],
        returns: "entries:objects omitted:integer? nextCursor:string?",
        run: |call| Box::pin(reading::read_entries(call)),
    },
    Tool {
        name: "get_focus_history",
        title: "Get the focus history",
        description: "List earlier foci, newest first, when the user asks what they worked on.",
        group: Group::Memory,
        effect: Effect::Reads,
        is_essential: false,
        params: &[PROJECT, LIMIT, CURSOR],
        returns: "currentFocus:object history:objects omitted:integer? nextCursor:string?",
        run: |call| Box::pin(reading::get_focus_history(call)),
    },
    Tool {
        name: "forget",
        title: "Forget an entry",
        description: "Hide an entry everywhere, for good. Only when the user asks, or it was \
            logged by mistake. For what is outdated, supersede or retire.",
        group: Group::Memory,
        effect: Effect::Hides,
        is_essential: false,
        params: &[PROJECT, required("id", Text, "")],
        returns: "forgotten:object",
        run: |call| Box::pin(writing::forget(call)),
    },
    Tool {
        name: "generate_unreasonable_thought",
        title: "Provoke an unconventional idea",
        description: "Aim a lateral-thinking technique at a problem and at the reasons behind the \
            project's decisions. Call it when the user is stuck or every option looks alike. If \
            the result has a `brief`, answer it yourself.",
        group: Group::Thoughts,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            optional("previousThoughtId", Text, "A thought to build on"),
            optional("forceRebellion", Flag, "Go against what is settled"),
            optional("assumption", Text, "The assumption to attack"),
            required("problem", Text, ""),
            OWN_THOUGHT,
        ],
        returns: "thoughtId:string isRebellion:boolean challengesAssumption:boolean \
            branchInfo:string branchId:string origin:string preview:string technique:string? \
            source:string? fallback:strings? brief:string? thought:string? redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(thinking::generate(call)),
    },
    Tool {
        name: "branch_thought",
        title: "Branch a thought",
        description: "Take a thought in a new direction, when it is promising but not yet right.",
        group: Group::Thoughts,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            required("thoughtId", Text, ""),
            required("direction", OneOf(Direction::WORDS), ""),
            OWN_THOUGHT,
        ],
        returns: "thoughtId:string direction:string isRebellion:boolean \
            challengesAssumption:boolean branchInfo:string branchId:string origin:string \
            preview:string technique:string? source:string? fallback:strings? brief:string? thought:string? \
            redacted:strings? suggestedProjects:strings?",
        run: |call| Box::pin(thinking::branch(call)),
    },
    Tool {
        name: "search_thoughts",
        title: "Search thoughts",
        description: "List earlier thoughts with short previews, when returning to a problem. \
            read_entries gives their full text.",
        group: Group::Thoughts,
        effect: Effect::Reads,
        is_essential: false,
        params: &[
            PROJECT,
            optional("branchId", Text, "A branch's id, or main"),
            optional("isRebellion", Flag, ""),
            optional("challengesAssumption", Flag, ""),
            LIMIT,
            CURSOR,
            optional("query", Text, ""),
        ],
        returns: "count:integer thoughts:objects omitted:integer? nextCursor:string?",
        run: |call| Box::pin(thinking::search(call)),
    },
    Tool {
        name: "reflect",
        title: "Reflect",
        description: "Examine your reasoning against the project's decisions and findings. Call \
            it unasked before advice that is hard to undo. When `metadata.source` is self, the \
            result is a brief for you to answer.",
        group: Group::Reflect,
        effect: Effect::Adds,
        is_essential: false,
        params: &[
            PROJECT,
            optional("max_tokens", Between(1.0, 4000.0), "1 to 4000, default 500"),
            optional("temperature", Between(0.0, 2.0), "0 to 2, default 0.8"),
            optional("system_prompt", Text, ""),
            optional("user_prompt", Text, "Replaces the built-in instructions"),
            required("question", Text, ""),
            optional("context", Text, "Your reasoning so far"),
        ],
        returns: "id:string reflection:string metadata:object redacted:strings? \
            suggestedProjects:strings?",
        run: |call| Box::pin(reflecting::reflect(call)),
    },
];
