"""Running mcp-gate as a user would."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from mcp_gate.cli.main import main

COMMAND = (sys.executable, "-m", "mcp_gate")


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        assert self.out, f"no report (exit {self.code}): {self.err}"
        return json.loads(self.out)

    def findings(self, rule=None):
        """All findings, or those of one rule ID, name or family."""
        return [f for f in self.report["findings"] if rule in (None, f["rule"], f["name"], f["rule"].split("-")[0])]


class Gate:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        """Write bytes, text exactly as given, or any other value as indented JSON."""
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=2) + "\n"
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def run(self, *args, stdin=b""):
        """In this process, which is quick. Use `spawn` where processes, signals or the environment matter."""
        streams = [io.TextIOWrapper(io.BytesIO(data), encoding="utf-8") for data in (stdin, b"", b"")]
        with (
            chdir(self.folder),
            mock.patch("sys.stdin", streams[0]),
            redirect_stdout(streams[1]),
            redirect_stderr(streams[2]),
        ):
            try:
                code = main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        for stream in streams[1:]:
            stream.flush()
        return Done(int(code), *(stream.buffer.getvalue().decode() for stream in streams[1:]))

    def check(self, *args, **options):
        """`check` with a JSON report."""
        return self.run("check", "--format", "json", *args, **options)

    def spawn(self, *args, stdin=b"", env=None, timeout=120, prefix=()):
        """As a process of its own, with `env` added to the environment."""
        done = subprocess.run(
            [*prefix, *COMMAND, *map(str, args)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=timeout,
        )
        return Done(done.returncode, done.stdout.decode(), done.stderr.decode())

    def git(self, *args):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false")
        done = subprocess.run(["git", *identity, *args], cwd=self.folder, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self):
        """Commit everything, starting a repository if need be, and give the commit's ID."""
        self.git("init", "--quiet")
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Change")
        return self.git("rev-parse", "HEAD")
