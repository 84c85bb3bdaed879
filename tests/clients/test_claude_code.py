"""Real Claude Code, connected by nothing but `broker setup` or the plugin."""

import json
import os

import pytest

from machine import PACKAGING, Json, Machine
from scripted_model import (
    PROMPT,
    REQUEST_AT_END,
    REQUEST_AT_PROMPT,
    SETTLING_PROMPT,
    TASK,
    Call,
    ScriptedModel,
    scripted,
    strings,
)

OURS = "mcp__thinking-partner__"
PLUGIN = "mcp__plugin_thinking-partner_thinking-partner__"
ERAS = pytest.mark.parametrize(
    "era", [{}, {"MCP_PROTOCOL_NEGOTIATION": "legacy"}], ids=["discover", "initialize"]
)

POWERSHELL = os.environ.get("THINKING_PARTNER_TEST_POWERSHELL")

DELEGATE = Call("Agent", {"description": "Look", "prompt": TASK, "run_in_background": False})


def converse(
    machine: Machine,
    *calls: Call | None,
    era: dict[str, str] | None = None,
    subagent: tuple[Call, ...] = (),
    arguments: tuple[str, ...] = (PROMPT,),
) -> ScriptedModel:
    ours = [OURS.removesuffix("__"), PLUGIN.removesuffix("__")]
    allowed = ",".join([*ours, "Write", "Edit", "Bash(cat:*)"])
    with scripted(*calls, subagent=subagent) as model:
        env = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "unused", **(era or {})}
        machine.run("claude", "-p", *arguments, "--allowedTools", allowed, env=env)
    return model


def read_prices(machine: Machine) -> Call:
    return Call("Read", {"file_path": str(machine.repository / "prices.py")})


def results(model: ScriptedModel) -> list[Json]:
    contents = (message["content"] for message in model.turns[-1]["messages"])
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    found = [block for block in blocks if block["type"] == "tool_result"]
    assert not any(block.get("is_error") for block in found), found
    texts = (next(t for t in strings(block["content"]) if t.startswith("{")) for block in found)
    return [json.JSONDecoder().raw_decode(text)[0] for text in texts]


def install_plugin(machine: Machine) -> None:
    machine.run("claude", "plugin", "marketplace", "add", PACKAGING / "claude-code")
    machine.run("claude", "plugin", "install", "thinking-partner@thinking-partner")


@ERAS
def test_reads_what_desktop_wrote_and_writes_back(
    machine: Machine, decision: str, era: dict[str, str]
) -> None:
    machine.run("broker", "setup", "claude-code")
    finding = "Two tabs refresh at once, and one is logged out"
    write = Call(OURS + "log_implementation_finding", {"finding": finding})
    read, written = results(converse(machine, Call(OURS + "get_context"), write, era=era))

    assert read["context"]["recentDecisions"][0]["decision"] == decision
    assert written["project"] == "shop"
    with machine.desktop() as desktop:
        [found] = desktop.call("get_context")["context"]["recentDiscoveries"]
    assert (found["finding"], found["topic"]) == (finding, "checkout authentication")


def test_is_briefed_unasked_until_setup_is_undone(machine: Machine, decision: str) -> None:
    machine.run("broker", "setup", "claude-code")
    model = converse(machine)
    assert len(model.turns) == 1
    assert model.shown(0).count(decision) == 1
    machine.run("broker", "doctor")

    machine.run("broker", "setup", "claude-code", "--remove")
    shown = converse(machine).shown(0)
    assert decision not in shown
    assert OURS not in shown


@pytest.mark.skipif(not POWERSHELL, reason="THINKING_PARTNER_TEST_POWERSHELL names no pwsh")
def test_is_briefed_through_powershell(machine: Machine, decision: str) -> None:
    pwsh = machine.bin / "pwsh"
    offline = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off"
    pwsh.write_text(f'#!/bin/sh\n{offline} exec "{POWERSHELL}" "$@"\n')
    pwsh.chmod(0o755)
    machine.run("broker", "setup", "claude-code")
    file = machine.home / ".claude" / "settings.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["SessionStart"][0]["hooks"][0]["shell"] = "powershell"
    file.write_text(json.dumps(settings))
    assert decision not in converse(machine).shown(0), "the line is still written for bash"

    machine.run("broker", "setup", "claude-code")
    assert '"powershell"' in file.read_text()
    assert converse(machine).shown(0).count(decision) == 1
    machine.run("broker", "doctor")


@pytest.mark.parametrize("tool", ["Read", "Bash"])
def test_is_reminded_before_it_edits_what_it_read(
    machine: Machine, old_rule: str, tool: str
) -> None:
    machine.run("broker", "setup", "claude-code")
    prices = machine.repository / "prices.py"
    read = read_prices(machine) if tool == "Read" else Call("Bash", {"command": "cat prices.py"})
    edit = Call("Edit", {"file_path": str(prices), "old_string": "150", "new_string": "1.5"})
    model = converse(machine, read, edit)
    # The second request is the one that the model answers with the edit.
    assert [model.shown(turn).count(old_rule) for turn in range(3)] == [0, 1, 1]
    assert prices.read_text() == "PRICE = 1.5\n"


def test_a_subagent_is_briefed(machine: Machine, project_rule: str) -> None:
    machine.run("broker", "setup", "claude-code")
    assert converse(machine, DELEGATE).shown_to_subagent(0).count(project_rule) == 1


def test_a_subagent_leaves_its_parent_the_reminder(machine: Machine, old_rule: str) -> None:
    machine.run("broker", "setup", "claude-code")
    model = converse(machine, DELEGATE, read_prices(machine), subagent=(read_prices(machine),))
    assert old_rule in model.shown_to_subagent(1)
    assert old_rule not in model.shown(1)
    assert old_rule in model.shown(2)


def test_gets_its_own_focus_back_after_compaction(machine: Machine) -> None:
    machine.run("broker", "setup", "claude-code")
    converse(machine, Call(OURS + "set_focus", {"topic": "refund rounding"}))
    with machine.desktop() as other:
        other.call("set_focus", topic="search ranking", project=str(machine.repository))
    converse(machine, arguments=("/compact", "--continue"))
    model = converse(machine, arguments=(PROMPT, "--continue"))
    assert not results(model), "the summary has replaced the call"
    shown = model.shown(0)
    assert 'focus "refund rounding"' in shown
    assert "search ranking" not in shown


def test_is_reminded_when_it_edits_a_file_unread(machine: Machine, old_rule: str) -> None:
    machine.run("broker", "setup", "claude-code")
    (machine.repository / "prices.py").unlink()
    edit = {"file_path": str(machine.repository / "prices.py"), "content": "PRICE = 1.5"}
    model = converse(machine, Call("Write", edit))
    assert old_rule not in model.shown(0)
    assert old_rule in model.shown(1)


def test_the_plugin_alone_briefs_and_serves(machine: Machine, decision: str) -> None:
    install_plugin(machine)
    model = converse(machine, Call(PLUGIN + "search_context", {"query": "refresh tokens"}))
    assert model.shown(0).count(decision) == 1
    assert decision in json.dumps(results(model)[0]["hits"])
    assert "the plugin is on" in machine.run("broker", "doctor")


def test_plugin_and_setup_together_brief_once(machine: Machine, decision: str) -> None:
    install_plugin(machine)
    machine.run("broker", "setup", "claude-code")
    assert converse(machine).shown(0).count(decision) == 1


@ERAS
def test_reflect_hands_the_question_back(machine: Machine, era: dict[str, str]) -> None:
    machine.run("broker", "setup", "claude-code")
    call = Call(OURS + "reflect", {"question": "Is rotation worth its races?"})
    [reflection] = results(converse(machine, call, era=era))
    assert reflection["metadata"]["source"] == "self"


def test_is_asked_once_to_record_and_then_left_alone(machine: Machine) -> None:
    machine.run("broker", "setup", "claude-code")
    record = Call(OURS + "log_design_decision", {"decision": "Cents", "reasoning": "Exact"})
    # The hook alone is told that a person attends, as it would be in a terminal.
    file = machine.home / ".claude" / "settings.json"
    settings = json.loads(file.read_text())
    hook = settings["hooks"]["Stop"][0]["hooks"][0]
    hook["command"] = f"CLAUDE_CODE_ENTRYPOINT=cli {hook['command']}"
    file.write_text(json.dumps(settings))
    model = converse(machine, None, record, arguments=(SETTLING_PROMPT,))
    assert model.counts(REQUEST_AT_PROMPT) == [1, 1, 1]
    assert model.counts(REQUEST_AT_END) == [0, 1, 1]
    assert len(machine.entries("decision")) == 1


def test_a_headless_run_ends_with_its_answer(machine: Machine) -> None:
    machine.run("broker", "setup", "claude-code")
    model = converse(machine, arguments=(SETTLING_PROMPT,))
    assert model.counts(REQUEST_AT_PROMPT) == [1]
