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
