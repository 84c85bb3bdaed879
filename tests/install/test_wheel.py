"""The wheel, through uv and pipx."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from computer import ROOT, TOOLS, Computer

INSTALL: dict[str, list[str | Path]] = {
    "uv": [TOOLS / "uv", "tool", "install"],
    "pipx": [TOOLS / "pipx", "install"],
}
RUN_ONCE: dict[str, list[str | Path]] = {
    "uvx": [TOOLS / "uvx", "--from"],
    "uvx without a cache": [TOOLS / "uvx", "--no-cache", "--from"],
    "pipx run": [TOOLS / "pipx", "run", "--spec"],
}
OTHER_PYTHON = os.environ["OTHER_PYTHON"]
NEWER = "999.0.0"


@pytest.fixture(scope="session")
def newer_wheel(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The same programs under a higher version, which is all that an installer looks at."""
    scratch = tmp_path_factory.mktemp("newer")
    subprocess.run([TOOLS / "wheel", "unpack", wheel, "--dest", scratch], check=True)
    [unpacked] = scratch.iterdir()
    version = wheel.name.split("-")[1]
    for folder in list(unpacked.iterdir()):
        folder.rename(folder.with_name(folder.name.replace(version, NEWER)))
    [metadata] = unpacked.glob("*.dist-info/METADATA")
    metadata.write_text(
        metadata.read_text().replace(f"\nVersion: {version}", f"\nVersion: {NEWER}")
    )
    subprocess.run([TOOLS / "wheel", "pack", unpacked, "--dest-dir", scratch], check=True)
    [newer] = scratch.glob("*.whl")
    return newer


def installed(computer: Computer) -> tuple[str, str]:
    """The package's version, and its Python's."""
    environment = (computer.bin / "broker").resolve().parents[1]
    [record] = environment.glob("lib/python*/site-packages/thinking_partner-*.dist-info")
    return record.stem.split("-")[1], record.parents[1].name


@pytest.mark.parametrize("installer", INSTALL)
def test_what_setup_wrote_survives_upgrades(
    computer: Computer, installer: str, wheel: Path, newer_wheel: Path
) -> None:
    install = INSTALL[installer]
    computer.run(*install, wheel)
    computer.start_using("broker")
    assert computer.entry() == computer.bin / "thinking-partner"
    _, first_python = installed(computer)

    computer.run(*install, "--force", newer_wheel)
    assert installed(computer)[0] == NEWER
    computer.check_connection("broker")

    if installer == "pipx":
        computer.run(TOOLS / "pipx", "reinstall", "--python", OTHER_PYTHON, "thinking-partner")
    else:
        computer.run(*install, "--python", OTHER_PYTHON, newer_wheel)
    assert installed(computer)[1] != first_python
    computer.check_connection("broker")
    # This time the entry has to start a broker, from the new environment.
    computer.run("broker", "stop")
    computer.check_connection("broker")


def test_copies_work_in_place_of_links(computer: Computer, wheel: Path) -> None:
    """On Windows the installers copy the programs out of their environment."""
    computer.run(*INSTALL["uv"], wheel)
    environment = (computer.bin / "broker").resolve().parents[1]
    for link in list(computer.bin.iterdir()):
        program = link.resolve()
        link.unlink()
        shutil.copy(program, link)
    computer.start_using("broker")
    shutil.rmtree(environment)
    computer.run("broker", "stop")
    computer.check_connection("broker")


@pytest.mark.parametrize("runner", RUN_ONCE)
def test_a_throwaway_environment_runs_the_demo_and_refuses_setup(
    computer: Computer, runner: str, wheel: Path
) -> None:
    broker = [*RUN_ONCE[runner], wheel, "broker"]
    computer.run(*broker, "demo")
    refused = computer.attempt(*broker, "setup", "claude-code")
    assert refused.returncode == 1
    assert "Install it with `uv tool install` or `pipx install`" in refused.stderr
    assert not list(computer.home.glob(".claude*"))


def test_the_wheel_carries_the_licence(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as contents:
        [licence] = [name for name in contents.namelist() if name.endswith("/LICENSE")]
        assert contents.read(licence) == (ROOT / "LICENSE").read_bytes()
