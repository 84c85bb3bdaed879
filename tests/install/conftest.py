"""What every test starts from."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from computer import ROOT, Computer


@pytest.fixture
def computer() -> Iterator[Computer]:
    # Shorter than pytest's own directories: the broker's socket is in here.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        computer = Computer(Path(root).resolve())
        yield computer
        computer.run(ROOT / "target" / "debug" / "broker", "stop")


@pytest.fixture(scope="session")
def release() -> Path:
    """The directory that `packaging/release` has filled."""
    return Path(os.environ["RELEASE"])


@pytest.fixture(scope="session")
def wheel(release: Path) -> Path:
    [wheel] = release.glob("*.whl")
    return wheel


@pytest.fixture(scope="session")
def archive(release: Path) -> Path:
    [archive] = release.glob("*.tar.gz")
    return archive
