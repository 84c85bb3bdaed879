"""Our replies, against the specification's own schema for each revision."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import validate
from jsonschema.validators import validator_for

from machine import Json, Machine
from stdio_client import STATELESS, StdioClient

REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", STATELESS]


class Examiner:
    """A client that holds every reply against the schema."""

    def __init__(self, client: StdioClient, revision: str) -> None:
        self.client = client
        self.schema = json.loads(Path(os.environ["MCP_SCHEMAS"], f"{revision}.json").read_text())
        self.check(client.greeting, "Discover" if revision == STATELESS else "Initialize")
        self.tools = {tool["name"]: tool for tool in self.ask("ListTools", "tools/list")["tools"]}
        self.uncalled = set(self.tools)

    def conform(self, value: Json, definition: str) -> None:
        section = "$defs" if "$defs" in self.schema else "definitions"
        schema = {**self.schema, "$ref": f"#/{section}/{definition}"}
        validator_for(schema)(schema).validate(value)

    def check(self, reply: Json, kind: str) -> Json:
        self.conform(reply, "JSONRPCMessage")
        result: Json = reply["result"]
        self.conform(result, f"{kind}Result")
        return result

    def ask(self, kind: str, method: str, /, **params: object) -> Json:
        return self.check(self.client.request(method, **params), kind)

    def call(self, tool: str, /, **arguments: object) -> Json:
        self.uncalled.discard(tool)
        result = self.ask("CallTool", "tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        [text] = (item["text"] for item in result["content"] if item["type"] == "text")
        answer: Json = json.loads(text)
        if "outputSchema" in self.tools[tool]:
            assert result["structuredContent"] == answer
            validate(answer, self.tools[tool]["outputSchema"])
        return answer


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_reply_conforms(machine: Machine, revision: str) -> None:
    with machine.desktop(revision) as client:
        examiner = Examiner(client, revision)
        decision = call_every_tool(examiner)
        assert not examiner.uncalled

        listed = examiner.ask("ListResources", "resources/list")["resources"]
        for uri in [f"thinking-partner://entry/{decision}", *(item["uri"] for item in listed)]:
            examiner.ask("ReadResource", "resources/read", uri=uri)
        assert examiner.ask("ListResourceTemplates", "resources/templates/list")[
            "resourceTemplates"
        ]
        prompts = examiner.ask("ListPrompts", "prompts/list")["prompts"]
        assert prompts
        for prompt in prompts:
            arguments = {argument["name"]: "tokens" for argument in prompt.get("arguments", [])}
            examiner.ask("GetPrompt", "prompts/get", name=prompt["name"], arguments=arguments)

        assert examiner.ask("CallTool", "tools/call", name="set_focus", arguments={})["isError"]
        for refusal in client.request("resources/read", uri="x://y"), client.request("no/such"):
            examiner.conform(refusal, "JSONRPCMessage")
            assert "error" in refusal


def call_every_tool(examiner: Examiner) -> str:
    call = examiner.call
    call("get_context")
    call("set_focus", topic="sessions")
    call("set_focus", topic="tokens", context="Day two")
    logged = call("log_design_decision", decision="Rotate", reasoning="Theft", alternatives=["Not"])
    decision: str = logged["decision"]["id"]
    call("log_implementation_finding", finding="Tabs race", challenges=[decision])
    call("bridge_conversation", summary="Over to you", open_questions=["How long a grace?"])
    question = call("log_question", question="Per device?")["question"]["id"]
    call("resolve", id=question, resolution="Yes")
    thought = call("generate_unreasonable_thought", problem="Tokens leak")["thoughtId"]
    call("branch_thought", thoughtId=thought, direction="opposite")
    call("search_thoughts")
    call("reflect", question="Is rotation worth it?")
    for scope in "current", "recent", "all":
        call("get_context", scope=scope)
    call("get_focus_history")
    call("search_context", query="rotate")
    call("read_entries", ids=[decision, question, thought])
    call("amend", id=decision, reasoning="Theft and replay")
    call("forget", id=question)
    return decision
