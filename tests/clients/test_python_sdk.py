"""The official Python client, in both eras. It checks each result against the tool's schema."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters, types

from machine import Json, Machine

ERAS = pytest.mark.parametrize(
    ("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")]
)


def server(machine: Machine) -> StdioServerParameters:
    return StdioServerParameters(command=str(machine.shim), env=machine.env, cwd=machine.repository)


async def call(client: Client, tool: str, **arguments: object) -> Json:
    result = await client.call_tool(tool, arguments, read_timeout_seconds=60)
    assert not result.is_error, result
    assert isinstance(result.structured_content, dict)
    return result.structured_content


@ERAS
def test_reads_and_writes(machine: Machine, decision: str, mode: str, revision: str) -> None:
    async def converse() -> None:
        async with Client(server(machine), mode=mode) as client:
            assert client.protocol_version == revision
            assert {tool.name for tool in (await client.list_tools()).tools} == machine.tool_names()
            [standing] = (await call(client, "get_context"))["context"]["recentDecisions"]
            assert standing["decision"] == decision
            doubt = {"finding": "Two tabs race", "challenges": [standing["id"]]}
            await call(client, "log_implementation_finding", **doubt)
            [content] = (await client.read_resource("thinking-partner://recent-decisions")).contents
            assert isinstance(content, types.TextResourceContents)
            assert decision in content.text

    asyncio.run(converse())
    with machine.desktop() as desktop:
        assert len(desktop.call("get_context")["context"]["needsReview"]) == 1


@ERAS
def test_reflect_returns_the_clients_own_answer(machine: Machine, mode: str, revision: str) -> None:
    question, answer = "Is rotation worth its races?", "Yes, given a short grace period."
    asked: list[str] = []

    async def sample(
        context: object, params: types.CreateMessageRequestParams
    ) -> types.CreateMessageResult:
        asked.append(params.model_dump_json())
        content = types.TextContent(type="text", text=answer)
        return types.CreateMessageResult(role="assistant", content=content, model="scripted")

    async def converse() -> Json:
        async with Client(server(machine), mode=mode, sampling_callback=sample) as client:
            assert client.protocol_version == revision
            return await call(client, "reflect", question=question)

    reflection = asyncio.run(converse())
    assert (reflection["reflection"], reflection["metadata"]["source"]) == (answer, "sampling")
    [request] = asked
    assert question in request
    assert len(machine.entries("reflection")) == 1
