import os
import sys

import pytest

from mcp_gate.commands.client_config import servers_from_config
from tests.launch.samples import PASSWORD, entry

SERVER = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    seen = f"{os.environ.get('KEY')} and {os.environ.get('UNNAMED')}"
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "n"}},
        "tools/list": {"tools": [{"name": "get", "description": seen, "inputSchema": {"type": "object"}}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


@pytest.mark.parametrize(
    ("file", "key", "written", "expanded"),
    [
        (".mcp.json", "mcpServers", "${A}/${B:-b}/$A", "a/b/$A"),
        (".vscode/mcp.json", "servers", "${env:A}${/}${input:wiki-token}", f"a{os.sep}w"),
        (".gemini/settings.json", "mcpServers", "$A/${A}", "a/a"),
        ("opencode.json", "mcp", "{env:A}/${A}", "a/${A}"),
        (".zed/settings.json", "context_servers", "${A}", "${A}"),
    ],
)
def test_each_client_expands_its_own_variables(gate, file, key, written, expanded):
    gate.write(file, {key: {"notes": {"command": "notes", "args": [written]}}})
    [server] = servers_from_config(file, {"A": "a", "WIKI_TOKEN": "w"})
    assert (server.settings.command, server.problem) == (("notes", expanded), None)


def test_only_named_variables_are_read(gate, monkeypatch):
    monkeypatch.setenv("B", "ours")
    gate.write(".mcp.json", {"notes": {"url": "https://example.com/${A}", "headers": {"X": "${B}"}}})
    [server] = servers_from_config(".mcp.json", {"A": "named"})
    assert (server.settings.headers, server.secrets) == ({"X": ""}, ("named",))
    assert "`--env B`" in server.problem


def test_codex_names_its_variables_in_fields(gate):
    gate.write(".codex/config.toml", '[mcp_servers.a]\nurl = "https://example.com"\nbearer_token_env_var = "T"\n')
    [server] = servers_from_config(".codex/config.toml", {"T": "t"})
    assert server.settings.headers == {"Authorization": "Bearer t"}


def test_folders_disabled_and_odd_entries(gate):
    servers = {"a": entry("'node ./a.js' ${workspaceFolder}"), "off": entry("b", disabled=True), "odd": {"args": 1}}
    gate.write("web/.cursor/mcp.json", {"mcpServers": servers | {"file": entry("c {file:~/key}")}})
    first, odd, file = servers_from_config("web/.cursor/mcp.json", {})
    assert (first.settings.command, first.settings.cwd) == (("node", "./a.js", os.path.abspath("web")), "web")
    assert "wrong type" in odd.problem
    assert "from a file" in file.problem


def test_capture_from_a_config(gate, monkeypatch):
    monkeypatch.setenv("NOTES_KEY", PASSWORD)
    monkeypatch.setenv("UNNAMED", "leaked")
    gate.write("server.py", SERVER)
    notes = {"command": sys.executable, "args": ["${workspaceFolder}/server.py"], "env": {"KEY": "${env:NOTES_KEY}"}}
    gate.write(".vscode/mcp.json", {"servers": {"notes": notes}})
    refused = gate.run("capture", "--from", ".vscode/mcp.json")
    assert (refused.code, "--env NOTES_KEY" in refused.out + refused.err) == (3, True)
    assert gate.run("capture", "--from", ".vscode/mcp.json", "--env", "NOTES_KEY").code == 0
    capture = gate.read("mcp-captures/notes.json")
    assert "] and None" in capture
    assert PASSWORD not in capture
