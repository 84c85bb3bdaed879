"""A user's computer: an empty home, and a PATH with git, a shell and Python but no Rust."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
RUN_SECONDS = 180
DECISION = "Rotate refresh tokens on every use"


class Computer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "Zoë"
        # Where uv and pipx put a package's programs.
        self.bin = self.home / ".local" / "bin"
        self.repository = root / "shop"
        scratch, system = root / "tmp", root / "system"
        for directory in self.bin, self.repository, scratch, system:
            directory.mkdir(parents=True)
        # Linked singly, because a Rust may be installed beside them.
        for name in "git", "gzip", "sh", "tar":
            (system / name).symlink_to(shutil.which(name) or name)
        (system / "python3").symlink_to(Path(sys.executable).resolve())
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{system}",
            "LANG": "C.UTF-8",
            "TMPDIR": str(scratch),
            "XDG_RUNTIME_DIR": str(scratch),
            # Whatever is installed must come from the file that a test names.
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(ROOT / "target" / "install" / "pip"),
            "UV_OFFLINE": "1",
            "PIPX_DEFAULT_BACKEND": "pip",
        }
        self.run("git", "init", "--quiet")

    def attempt(self, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.repository,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=RUN_SECONDS,
            check=False,
        )

    def run(self, *command: str | Path, stdin: str = "") -> str:
        """Runs a command in the repository, and returns its stdout. It must succeed."""
        done = self.attempt(*command, stdin=stdin)
        assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def start_using(self, broker: str | Path) -> None:
        """Does what the README says, and records a decision."""
        assert "the memory answered" in self.run(broker, "setup", "claude-code")
        assert "Keep the job queue in Postgres" in self.run(broker, "demo")
        self.call("log_design_decision", decision=DECISION, reasoning="A stolen one works once")

    def check_connection(self, broker: str | Path) -> None:
        """The entry and the hook that setup wrote both give the decision, and doctor agrees."""
        assert DECISION in self.call("get_context")
        hooks = json.loads((self.home / ".claude" / "settings.json").read_text())["hooks"]
        hook = hooks["SessionStart"][0]["hooks"][0]
        command = (
            [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        )
        event = {
            "hook_event_name": "SessionStart",
            "source": "clear",
            "session_id": "one",
            "cwd": str(self.repository),
        }
        assert DECISION in self.run(*command, stdin=json.dumps(event))
        self.run(broker, "doctor")

    def entry(self) -> Path:
        """The program that Claude Code has been told to launch."""
        servers = json.loads((self.home / ".claude.json").read_text())["mcpServers"]
        return Path(servers["thinking-partner"]["command"])

    def call(self, tool: str, /, **arguments: str) -> str:
        """Calls a tool through the entry, and returns its text. It must succeed."""
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "1"},
        }
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        result = json.loads(self.run(self.entry(), stdin=json.dumps(request) + "\n"))["result"]
        assert not result.get("isError"), result
        return str(result["content"][0]["text"])
