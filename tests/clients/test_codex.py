"""Real Codex, connected by nothing but `broker setup`."""

import json

from machine import Machine
from scripted_model import Call, scripted

OURS = "mcp__thinking_partner"


def test_is_briefed_and_lists_and_calls_our_tools(machine: Machine, decision: str) -> None:
    machine.run("broker", "setup", "codex")
    question = "Should a reused token end the whole family?"
    with scripted(Call("log_question", {"question": question}, OURS)) as model:
        provider = f'name="scripted", base_url="{model.url}/v1", wire_api="responses"'
        settings = [
            "model=scripted",
            "model_provider=scripted",
            f"model_providers.scripted={{{provider}}}",
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
            "features.plugins=false",
            # On a busy machine the first turn could otherwise start without the server.
            "mcp_servers.thinking-partner.required=true",
        ]
        # The flag stands in for the person who trusts the hooks.
        flags = ["--dangerously-bypass-hook-trust", *(f"--config={s}" for s in settings)]
        machine.run("codex", "exec", *flags, "Go on.")

    assert model.shown(0).count(decision) == 1
    [listed] = (tool["tools"] for tool in model.turns[0]["tools"] if tool.get("name") == OURS)
    assert {tool["name"] for tool in listed} == machine.tool_names()
    assert '"success":true' in model.shown(1)
    assert question in json.dumps(machine.entries("question"))
