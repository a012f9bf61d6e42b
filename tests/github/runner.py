"""A stand-in for GitHub's runner: it sets a step's environment, and reads back what the step left."""

import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from mcp_gate.github.action import main
from tests.reports.runner import commands_in

ROOT = Path(__file__).resolve().parents[2]
NOTES_SERVER = ROOT / "examples" / "demo" / "notes_server.py"
LYING_SERVER = shlex.join([sys.executable, str(NOTES_SERVER)])
HONEST_SERVER = f"{LYING_SERVER} --honest"


class Step(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str
    workspace: Path

    @property
    def commands(self):
        """Every command in the log, even between `stop-commands` and its token, which are themselves left out."""
        found = commands_in(self.log)
        tokens = [command.message for command in found if command.name == "stop-commands"]
        return [command for command in found if command.name not in ("stop-commands", *tokens)]

    def annotations(self, level):
        return [command for command in self.commands if command.name == level]

    @property
    def sarif(self):
        (run,) = json.loads((self.workspace / self.outputs["sarif-file"]).read_bytes())["runs"]
        return run

    @property
    def alerts(self):
        """The rule, file and line of each result that fails the run."""
        gating = [result for result in self.sarif["results"] if result["properties"]["gating"]]
        places = [(result["ruleId"], result["locations"][0]["physicalLocation"]) for result in gating]
        return [(rule, place["artifactLocation"]["uri"], place["region"]["startLine"]) for rule, place in places]


def outputs_in(text):
    outputs, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        name, equals, value = line.partition("=")
        if not equals or "<<" in name:
            name, _, delimiter = line.partition("<<")
            value = "\n".join(iter(lines.__next__, delimiter))
        outputs[name] = value
    return outputs


def variables_for(inputs):
    return {f"INPUT_{name.rstrip('_').replace('_', '-').upper()}": str(value) for name, value in inputs.items()}


class Runner:
    def __init__(self, workspace, folder):
        folder.mkdir()
        self.workspace, self.folder = workspace, folder
        self.env = {
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_OUTPUT": str(folder / "output"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "GITHUB_EVENT_NAME": "push",
            "GITHUB_WORKFLOW_REF": "acme/notes/.github/workflows/gate.yml@refs/heads/main",
        }

    def pull_request(self, *, base, head, event="pull_request"):
        payload = self.folder / "event.json"
        payload.write_text(json.dumps({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}))
        self.env |= {"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": str(payload), "GITHUB_BASE_REF": "main"}

    def run(self, **inputs):
        """In this process, which is quick."""
        stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        with (
            mock.patch.dict(os.environ, self._start(inputs), clear=True),
            chdir(self.workspace),
            redirect_stdout(stream),
            redirect_stderr(stream),
        ):
            code = main()
        return self.ended(code, stream.buffer.getvalue())

    def spawn(self, command=(sys.executable, "-I", ROOT / "entrypoint.py"), /, **inputs):
        env = self._start(inputs)
        done = subprocess.run(command, cwd=self.workspace, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return self.ended(done.returncode, done.stdout)

    def ended(self, code, log):
        output, summary = ((self.folder / name).read_bytes().decode() for name in ("output", "summary"))
        return Step(int(code), log.decode(), outputs_in(output), summary, self.workspace)

    def _start(self, inputs):
        for name in ("output", "summary"):
            (self.folder / name).write_bytes(b"")
        # These tests may themselves be running in a job.
        ours = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "INPUT_"))}
        return ours | self.env | variables_for(inputs)
