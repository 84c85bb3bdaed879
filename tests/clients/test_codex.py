"""Real Codex, connected by nothing but `broker setup`."""

import json

from machine import Machine
from scripted_model import Call, ScriptedModel, scripted

OURS = "mcp__thinking_partner"


def converse(machine: Machine, call: Call) -> ScriptedModel:
    machine.run("broker", "setup", "codex")
    with scripted(call) as model:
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
        machine.run("codex", "exec", *flags, "Go on.")
    return model


def test_is_briefed_and_lists_and_calls_our_tools(machine: Machine, decision: str) -> None:
    question = "Should a reused token end the whole family?"
    model = converse(machine, Call("log_question", {"question": question}, OURS))

    assert model.shown(0).count(decision) == 1
    [listed] = (tool["tools"] for tool in model.turns[0]["tools"] if tool.get("name") == OURS)
    assert {tool["name"] for tool in listed} == machine.tool_names()
    assert '"success":true' in model.shown(1)
    assert question in json.dumps(machine.entries("question"))


def test_is_reminded_when_it_edits_a_file(machine: Machine, old_rule: str) -> None:
    patch = "*** Begin Patch\n*** Update File: prices.py\n@@\n+PRICE = 1.5\n*** End Patch"
    model = converse(machine, Call("exec_command", {"cmd": f"apply_patch <<'E'\n{patch}\nE\n"}))
    assert old_rule not in model.shown(0)
    assert old_rule in model.shown(1)
