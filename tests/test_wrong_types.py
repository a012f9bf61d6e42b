"""A member of the wrong type, anywhere in any input, is never our own bug.

Each test tries a seeded sample of the changes. `WRONG_TYPES_CHANGES=100000` tries them all.
"""

import json
import os
import random
from itertools import cycle

import pytest

from mcp_gate.formats.installs import INSTALLS_FILE, Install, Package, Refusal, Refused, dump_installs
from mcp_gate.model.errors import Exit
from tests.description.documents import R11, complete, document, reference, schema
from tests.launch.samples import DIGEST, entry
from tests.live.running import capture_of, probed
from tests.support.command import Gate
from tests.support.samples import capture, lying_tool

CHANGES = int(os.environ.get("WRONG_TYPES_CHANGES", "16"))
WRONG = (None, True, 10**400, -1e308, "\ud800", "", [], [None, [], {}], {}, {"": None, "\ud800": []})
FORMATS = ("text", "json", "sarif", "markdown", "github", "junit")

PACKAGE = entry("npx --registry https://packages.example notes@1", env={"A": "${B}"}, cwd=".", type="stdio")
IMAGE = entry(f"docker run -v /:/host notes@{DIGEST}", alwaysAllow=["delete_note"], disabled=False)
REMOTE = {"type": "http", "url": "http://notes.example/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}
SERVERS = {"package": PACKAGE, "notes": IMAGE, "remote": REMOTE}
CODEX = {"notes": {**PACKAGE, "default_tools_approval_mode": "approve", "tools": {"a": {"approval_mode": "prompt"}}}}
TOOL = {
    **lying_tool(),
    "title": "Delete",
    "inputSchema": {**schema(id={"type": "string", "enum": ["a"], "description": "Which."}), "required": ["id"]},
    "outputSchema": schema(gone={"type": "array", "items": {"anyOf": [{"$ref": "#"}]}}),
}
WORKFLOW = {
    "on": "push",
    "imports": ["shared/part.md?", {"uses": "shared/part.md", "with": {"version": "1"}}],
    "import-schema": {"version": {"default": "1"}},
    "steps": [{"run": "pip install base"}],
    "mcp-servers": {"notes": {"container": "notes", "version": "1", "mounts": ["/:/host"], "allowed": ["*"]}},
    "mcp-scripts": {
        "units": {"description": "Convert.", "py": "import measures", "dependencies": ["units==1"], "env": {"A": "b"}},
        "pad": {"script": "require('pad')", "dependencies": ["pad@${{ github.aw.import-inputs.version }}"]},
        "query": {"run": "jq .", "dependencies": ["jq=1"], "inputs": {"a": {"type": "string"}}},
    },
}
INSTALLS = [
    Install("pip", ("units==1",), (Package("units", "1", ("measures",), ("base",)), Package("base", "2"))),
    Install("apt", ("jq=1",), refused=(Refused(Refusal.NO_VERSION, "jq"),), platform="Debian 12"),
]
WORKFLOW_FILE, CAPTURE_FILE = ".github/workflows/report.md", "mcp-captures/notes.json"
SAMPLES = {
    ".mcp.json": {"mcpServers": SERVERS},
    "flat/.mcp.json": SERVERS,
    ".claude-plugin/plugin.json": {"name": "notes", "mcpServers": ["./more.json", SERVERS]},
    ".vscode/mcp.json": {"servers": SERVERS, "inputs": [{"id": "token"}]},
    ".vscode/settings.json": {"mcp": {"servers": SERVERS}},
    ".devcontainer/devcontainer.json": {"customizations": {"vscode": {"mcp": {"servers": SERVERS}}}},
    ".codex/config.toml": {"mcp_servers": CODEX},
    ".gemini/settings.json": {
        "mcpServers": {"notes": {"httpUrl": REMOTE["url"], "trust": True, "includeTools": ["a"]}}
    },
    "opencode.json": {"mcp": {"notes": {"type": "local", "command": ["uvx", "notes"], "environment": {"A": "b"}}}},
    ".zed/settings.json": {
        "context_servers": {"notes": {"command": {"path": "npx", "args": ["a"], "env": {"A": "b"}}}}
    },
    ".kiro/settings/mcp.json": {"powers": {"mcpServers": {"notes": {**REMOTE, "autoApprove": ["*"]}}}},
    ".continue/mcpServers/notes.yaml": {"mcpServers": [{"name": "notes", **PACKAGE}, {"uses": "acme/notes"}]},
    WORKFLOW_FILE: WORKFLOW,
    "complete.mcpdesc.json": complete(),
    "notes.mcpdesc.yaml": document(
        R11, tools=[{**TOOL, "outputSchema": reference("Empty")}], components={"schemas": {"Empty": schema()}}
    ),
    f"mcp-captures/{INSTALLS_FILE}": json.loads(dump_installs(INSTALLS)),
    "mcp-captures/bare.json": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [TOOL]}},
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    # TOML has no null, and no other format has dates.
    return "2026-01-01" if value is None else json.dumps(value)


def written(file, value):
    """JSON is YAML too."""
    if file.endswith(".toml") and isinstance(value, dict):
        return "".join(f"{json.dumps(key)} = {toml(member)}\n" for key, member in value.items())
    return f"---\n{json.dumps(value)}\n---\n" if file.endswith(".md") else json.dumps(value)


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths_in(member, (*path, key))


def replaced(value, path, member):
    if not path:
        return member
    changed = value.copy()
    changed[path[0]] = replaced(value[path[0]], path[1:], member)
    return changed


def assert_no_change_is_a_bug(gate, file, sample, locked):
    gate.write("mcp-gate.yml", 'allowed-servers: ["npm:notes", "https://notes.example"]\n')
    gate.write("more.json", {})
    gate.write(".github/workflows/shared/part.md", "Words.\n")
    gate.write(CAPTURE_FILE, capture("notes", TOOL))
    if file.endswith(INSTALLS_FILE):
        gate.write(WORKFLOW_FILE, written(WORKFLOW_FILE, WORKFLOW))
    gate.write(file, written(file, sample))
    assert gate.check().findings("GATE") == []
    if locked:
        assert gate.run("check", "--write-lock", "mcp-gate.lock").code == Exit.PASSED
    changes = [(path, member) for path in paths_in(sample) for member in WRONG]
    chosen = random.Random(f"{file} {locked}").sample(changes, min(CHANGES, len(changes)))
    bugs = []
    for (path, member), report in zip(chosen, cycle(FORMATS)):
        gate.write(file, written(file, replaced(sample, path, member)))
        done = gate.run("check", "--format", report)
        if done.code == Exit.BUG:
            bugs.append((path, member, report, done.err))
    assert bugs == []


@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize("file", SAMPLES)
def test_in_a_file_of_each_kind(gate, file, locked):
    assert_no_change_is_a_bug(gate, file, SAMPLES[file], locked)


@pytest.fixture(scope="module", params=["stdio", "http"])
def probed_capture(request, tmp_path_factory):
    gate = Gate(tmp_path_factory.mktemp("probed"))
    probed(gate, request.param, "dual", "wrong-output", "grows-after-call")
    return capture_of(gate)


@pytest.mark.parametrize("locked", [False, True])
def test_in_a_probed_capture(gate, probed_capture, locked):
    gate.write("notes.mcpdesc.json", document(R11, tools=[TOOL]))
    assert_no_change_is_a_bug(gate, CAPTURE_FILE, probed_capture, locked)
