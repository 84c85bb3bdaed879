"""A throwaway machine: a home, a repository, and an environment that holds nothing of ours."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stdio_client import StdioClient

Json = dict[str, Any]

PROGRAMS = Path(os.environ["PROGRAMS"])
CLIENTS = Path(os.environ["CLIENTS"]) / "node_modules" / ".bin"
PACKAGING = Path(__file__).parents[2] / "packaging"
RUN_SECONDS = 180


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "home"
        self.repository = root / "shop"
        # The name tries each client's handling of the command, and its shell's of the hook.
        self.bin = root / "Zoë's tools"
        scratch, system = root / "tmp", root / "system"
        for directory in self.home, self.repository, self.bin, scratch, system:
            directory.mkdir()
        for name in "broker", "thinking-partner":
            (self.bin / name).symlink_to(PROGRAMS / name)
        # Linked singly, so that no client that is installed beside them can be found.
        for name in "node", "git":
            (system / name).symlink_to(shutil.which(name) or name)
        self.shim = self.bin / "thinking-partner"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, [self.bin, CLIENTS, system, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "TMPDIR": str(scratch),
            "CLAUDE_CODE_TMPDIR": str(scratch),
            "XDG_RUNTIME_DIR": str(scratch),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.run("git", "init", "--quiet")

    def run(self, *command: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Runs a command in the repository, and returns its stdout. It must succeed."""
        # Files, because a client's helper process could hold a pipe open.
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                command,
                cwd=self.repository,
                env={**self.env, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                start_new_session=True,
            )
            try:
                process.wait(RUN_SECONDS)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            out.seek(0)
            errors.seek(0)
            printed = out.read()
            assert process.returncode == 0, f"{command}:\n{printed}\n{errors.read()}"
            return printed

    @contextmanager
    def desktop(self, revision: str = "2025-11-25") -> Iterator[StdioClient]:
        """A client like Claude Desktop: it runs in `/`, with hardly any environment."""
        with StdioClient.launch([str(self.shim)], self.home, revision) as client:
            yield client

    def tool_names(self) -> set[str]:
        with self.desktop() as desktop:
            return {tool["name"] for tool in desktop.request("tools/list")["result"]["tools"]}

    def entries(self, kind: str) -> list[Json]:
        stored = map(json.loads, self.run("broker", "export").splitlines())
        return [entry for entry in stored if entry["kind"] == kind]
