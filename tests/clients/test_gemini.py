"""Real Gemini CLI, connected by nothing but `broker setup`."""

import json

import pytest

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

OURS = "mcp_thinking-partner_"
READ = Call("read_file", {"file_path": "prices.py"})
CAT = Call("run_shell_command", {"command": "cat prices.py"})
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def converse(
    machine: Machine, *calls: Call | None, subagent: tuple[Call, ...] = (), prompt: str = PROMPT
) -> ScriptedModel:
    (machine.home / ".gemini").mkdir()
    (machine.home / ".gemini" / "settings.json").write_text(json.dumps(SETTINGS))
    machine.run("broker", "setup", "gemini")
    with scripted(*calls, subagent=subagent) as model:
        env = {
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_API_KEY": "unused",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        machine.run("gemini", "--model", "scripted", "--yolo", "--prompt", prompt, env=env)
    return model


def test_is_briefed_and_lists_and_calls_our_tools(machine: Machine, decision: str) -> None:
    question = "Should a reused token end the whole family?"
    model = converse(machine, Call(OURS + "log_question", {"question": question}))

    assert model.shown(0).count(decision) == 1
    listed = {tool["name"] for tool in model.turns[0]["tools"][0]["functionDeclarations"]}
    assert listed >= {OURS + name for name in machine.tool_names()}
    assert '"success":true' in model.shown(1)
    assert question in json.dumps(machine.entries("question"))


@pytest.mark.parametrize("read", [READ, CAT], ids=["tool", "shell"])
def test_is_reminded_when_it_reads_a_file(machine: Machine, old_rule: str, read: Call) -> None:
    model = converse(machine, read)
    assert old_rule not in model.shown(0)
    assert old_rule in model.shown(1)


def test_a_subagent_leaves_its_parent_the_reminder(machine: Machine, old_rule: str) -> None:
    delegate = Call("invoke_agent", {"agent_name": "generalist", "prompt": TASK})
    model = converse(
        machine, delegate, READ, subagent=(READ, Call("complete_task", {"result": "x"}))
    )
    assert old_rule in model.shown_to_subagent(1)
    assert old_rule not in model.shown(1)
    assert old_rule in model.shown(2)


def test_is_asked_once_to_record_and_then_left_alone(machine: Machine) -> None:
    record = Call(OURS + "log_design_decision", {"decision": "Cents", "reasoning": "Exact"})
    model = converse(machine, None, record, prompt=SETTLING_PROMPT)
    assert model.counts(REQUEST_AT_PROMPT) == [1, 1, 1]
    assert model.counts(REQUEST_AT_END) == [0, 1, 1]
    assert len(machine.entries("decision")) == 1
