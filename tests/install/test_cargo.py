"""Installing from a git URL, which takes the last commit and not the working tree."""

import shutil
import subprocess

from computer import ROOT, Computer


def test_cargo_installs_from_git(computer: Computer) -> None:
    # It gets a copy of the compiled dependencies. In our own target directory, Cargo would
    # mistake the commit's crates for the working tree's, and the other way round.
    target = computer.root / "target"
    ours = shutil.ignore_patterns("thinking[-_]partner*", "*broker*", "programs-*")
    for folder in ".fingerprint", "build", "deps":
        shutil.copytree(ROOT / "target" / "debug" / folder, target / "debug" / folder, ignore=ours)

    install = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "thinking-partner"]
    places = ["--target-dir", str(target), "--root", str(computer.bin.parent)]
    subprocess.run([*install, "--debug", *places], check=True)
    computer.start_using("broker")
    computer.check_connection("broker")
