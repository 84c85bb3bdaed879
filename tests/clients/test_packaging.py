"""The plugin and the bundle, judged by their makers' own tools."""

import json
import sys
import zipfile

import pytest

from machine import PACKAGING, PROGRAMS, Machine
from stdio_client import StdioClient


@pytest.mark.parametrize("level", ["claude-code", "claude-code/plugin"])
def test_the_plugin_is_valid(machine: Machine, level: str) -> None:
    machine.run("claude", "plugin", "validate", "--strict", PACKAGING / level)


@pytest.mark.parametrize(
    "manifest", ["claude-code/plugin/.claude-plugin/plugin.json", "claude-desktop/manifest.json"]
)
def test_a_manifest_has_the_programs_version(machine: Machine, manifest: str) -> None:
    version = json.loads((PACKAGING / manifest).read_text())["version"]
    assert machine.run("broker", "--version").split()[1] == version


def test_the_bundle_serves_even_without_execute_bits(machine: Machine, decision: str) -> None:
    bundle, installed = machine.root / "packed.mcpb", machine.root / "Claude Extensions"
    machine.run(PACKAGING / "claude-desktop" / "pack", sys.platform, PROGRAMS, bundle)
    machine.run("broker", "stop")
    # Like Desktop at its worst, this keeps no modes.
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(installed)

    manifest = json.loads((installed / "manifest.json").read_text())
    assert manifest["compatibility"]["platforms"] == [sys.platform]
    entry = manifest["server"]["mcp_config"]
    args = [arg.replace("${__dirname}", str(installed)) for arg in entry["args"]]
    with StdioClient.launch([entry["command"], *args], machine.home, "2025-11-25") as desktop:
        assert desktop.call("get_context")["context"]["recentDecisions"][0]["decision"] == decision
