"""Probes of published servers give the same findings each time, also on a busy machine.

PROBE_RUNS sets how many times each is probed.
"""

import os
import subprocess
import sys

import pytest

from tests.live.running import live_findings
from tests.support.programs import require, without_network
from tests.system.sdks.peers import node_project, python_programs

RUNS = int(os.environ.get("PROBE_RUNS", "2"))
ON_TYPESCRIPT_1 = ["CONF-005", "CONF-008", "ROB-001", "ROB-002", "ROB-004"]
FINDINGS = {"everything": ON_TYPESCRIPT_1, "filesystem": ON_TYPESCRIPT_1, "git": ["ROB-001"]}


@pytest.fixture
def busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        yield
        process.kill()


def command_of(gate, cache, name):
    gate.write("box/note.txt", "A note.\n")
    gate.commit()
    if name == "git":
        return [python_programs(cache, "git", "mcp-server-git==2026.10.19", "mcp==2.4.1") / "mcp-server-git", "-r", "."]
    program = node_project(cache) / "node_modules" / "@modelcontextprotocol" / f"server-{name}" / "dist" / "index.js"
    return [require("node"), program, *["box"] * (name == "filesystem")]


@pytest.mark.parametrize("name", FINDINGS)
def test_findings_do_not_vary(gate, tool_cache, name, busy_core):
    command = command_of(gate, tool_cache, name)
    fingerprints = set()
    for _ in range(RUNS):
        done = gate.spawn("capture", "--probe", "--name", name, "--", *command, prefix=without_network())
        assert done.code == 0, done.err
        findings = live_findings(gate.check())
        assert sorted(finding["rule"] for finding in findings) == FINDINGS[name]
        fingerprints.add(frozenset(finding["fingerprint"] for finding in findings))
    assert len(fingerprints) == 1
    assert gate.git("status", "--porcelain") == "?? mcp-captures/"
