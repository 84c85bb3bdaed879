"""Real Codex, connected by nothing but `broker setup`."""

import json

from machine import Machine
from scripted_model import (
    PROMPT,
    REQUEST_AT_END,
    REQUEST_AT_PROMPT,
    SETTLING_PROMPT,
    TASK,
    Call,
    ScriptedModel,
    scripted,
)

OURS = "mcp__thinking_partner"
READ = Call("exec_command", {"cmd": "sed -n '1,200p' prices.py"})
PATCH = "*** Begin Patch\n*** Update File: prices.py\n@@\n-PRICE = 150\n+PRICE = 1.5\n*** End Patch"
EDIT = Call("exec_command", {"cmd": f"apply_patch <<'E'\n{PATCH}\nE\n"})
DELEGATE = Call("spawn_agent", {"message": TASK}, "multi_agent_v1")


def converse(
    machine: Machine,
    *calls: Call | None,
    subagent: tuple[Call, ...] = (),
    arguments: tuple[str, ...] = (PROMPT,),
) -> ScriptedModel:
    machine.run("broker", "setup", "codex")
    with scripted(*calls, subagent=subagent) as model:
        provider = f'name="scripted", base_url="{model.url}/v1", wire_api="responses"'
        settings = [
            "model=scripted",
            "model_provider=scripted",
            f"model_providers.scripted={{{provider}}}",
            "sandbox_mode=workspace-write",
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
            "features.plugins=false",
            # On a busy machine the first turn could otherwise start without the server.
            "mcp_servers.thinking-partner.required=true",
        ]
        # The flag stands in for the person who trusts the hooks.
        flags = ["--dangerously-bypass-hook-trust", *(f"--config={s}" for s in settings)]
        machine.run("codex", "exec", *flags, *arguments)
    return model


def test_is_briefed_and_lists_and_calls_our_tools(machine: Machine, decision: str) -> None:
    question = "Should a reused token end the whole family?"
    model = converse(machine, Call("log_question", {"question": question}, OURS))

    assert model.shown(0).count(decision) == 1
    [listed] = (tool["tools"] for tool in model.turns[0]["tools"] if tool.get("name") == OURS)
    assert {tool["name"] for tool in listed} == machine.tool_names()
    assert '"success":true' in model.shown(1)
    assert question in json.dumps(machine.entries("question"))


def test_is_reminded_before_it_edits_what_it_read(machine: Machine, old_rule: str) -> None:
    model = converse(machine, READ, EDIT)
    # The second request is the one that the model answers with the edit.
    assert [model.shown(turn).count(old_rule) for turn in range(3)] == [0, 1, 1]


def test_is_reminded_when_it_edits_a_file_unread(machine: Machine, old_rule: str) -> None:
    model = converse(machine, EDIT)
    assert [model.shown(turn).count(old_rule) for turn in range(2)] == [0, 1]


def test_a_subagent_is_briefed(machine: Machine, project_rule: str) -> None:
    assert converse(machine, DELEGATE).shown_to_subagent(0).count(project_rule) == 1


def test_a_subagent_leaves_its_parent_the_reminder(machine: Machine, old_rule: str) -> None:
    model = converse(machine, DELEGATE, READ, subagent=(READ,))
    assert old_rule in model.shown_to_subagent(1)
    assert old_rule not in model.shown(1)
    assert old_rule in model.shown(2)


def test_is_asked_once_to_record_and_then_left_alone(machine: Machine) -> None:
    record = Call("log_design_decision", {"decision": "Cents", "reasoning": "Exact"}, OURS)
    # Without a transcript, the hook cannot tell that nobody attends the run.
    model = converse(machine, None, record, arguments=("--ephemeral", SETTLING_PROMPT))
    assert model.counts(REQUEST_AT_PROMPT) == [1, 1, 1]
    assert model.counts(REQUEST_AT_END) == [0, 1, 1]
    assert len(machine.entries("decision")) == 1


def test_a_headless_run_ends_with_its_answer(machine: Machine) -> None:
    model = converse(machine, arguments=(SETTLING_PROMPT,))
    assert model.counts(REQUEST_AT_PROMPT) == [1]
