"""Real Gemini CLI, connected by nothing but `broker setup`."""

import json

from machine import Machine
from scripted_model import Call, ScriptedModel, scripted

OURS = "mcp_thinking-partner_"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def converse(machine: Machine, call: Call) -> ScriptedModel:
    (machine.home / ".gemini").mkdir()
    (machine.home / ".gemini" / "settings.json").write_text(json.dumps(SETTINGS))
    machine.run("broker", "setup", "gemini")
    with scripted(call) as model:
        env = {
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_API_KEY": "unused",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        machine.run("gemini", "--model", "scripted", "--yolo", "--prompt", "Go on.", env=env)
    return model


def test_is_briefed_and_lists_and_calls_our_tools(machine: Machine, decision: str) -> None:
    question = "Should a reused token end the whole family?"
    model = converse(machine, Call(OURS + "log_question", {"question": question}))

    assert model.shown(0).count(decision) == 1
    listed = {tool["name"] for tool in model.turns[0]["tools"][0]["functionDeclarations"]}
    assert listed >= {OURS + name for name in machine.tool_names()}
    assert '"success":true' in model.shown(1)
    assert question in json.dumps(machine.entries("question"))


def test_is_reminded_when_it_reads_a_file(machine: Machine, old_rule: str) -> None:
    model = converse(machine, Call("read_file", {"file_path": "prices.py"}))
    assert old_rule not in model.shown(0)
    assert old_rule in model.shown(1)
