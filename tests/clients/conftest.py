"""What every test starts from."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from machine import Machine


@pytest.fixture
def machine() -> Iterator[Machine]:
    # Shorter than pytest's own directories: clients keep sockets in here.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        machine = Machine(Path(root).resolve())
        yield machine
        machine.run("broker", "stop")


@pytest.fixture
def decision(machine: Machine) -> str:
    """A decision that was taken in Desktop this morning."""
    text = "Rotate refresh tokens on every use"
    with machine.desktop() as desktop:
        desktop.call("set_focus", topic="checkout authentication")
        desktop.call("log_design_decision", decision=text, reasoning="A stolen one works once")
    return text


@pytest.fixture
def old_rule(machine: Machine) -> str:
    """Why a decision about prices.py was taken. Newer work has pushed that out of the briefing."""
    reason, project = "Floats drift by a cent", str(machine.repository)
    rule = {"decision": "Keep amounts in whole cents", "reasoning": reason, "files": ["prices.py"]}
    (machine.repository / "prices.py").write_text("PRICE = 150\n")
    with machine.desktop() as desktop:
        desktop.call("set_focus", topic="prices", project=project)
        desktop.call("log_design_decision", **rule)
        desktop.call("set_focus", topic="search", project=project)
        for number in range(40):
            newer = f"Search rule {number}: " + "rank by freshness " * 8
            desktop.call("log_design_decision", decision=newer, reasoning="Asked for")
    return reason


@pytest.fixture
def project_rule(machine: Machine) -> str:
    """The repository's only decision."""
    text, project = "The server never sees plaintext", str(machine.repository)
    with machine.desktop() as desktop:
        desktop.call("log_design_decision", decision=text, reasoning="Promised", project=project)
    return text
