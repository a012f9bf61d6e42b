"""A server's own `dependencies`."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_gate.model.errors import CannotProceed
from mcp_gate.packages.server_dependencies import provide
from tests.support.programs import require
from tests.system.packages.registry import add_go_module

SERVER = """
import json, sys
from greeting import WORD

def main():
    info = {"name": "greeter", "version": "1"}
    results = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info},
        "tools/list": {"tools": [{"name": WORD, "inputSchema": {"type": "object"}}]},
    }
    for line in sys.stdin:
        asked = json.loads(line)
        known = asked.get("method") in results
        answer = {"result": results[asked["method"]]} if known else {"error": {"code": -32601, "message": "unknown"}}
        if "id" in asked:
            print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


def output(command, environment):
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def test_each_python_server_sees_its_own_packages_alone(gate, registry):
    registry.add_wheel("greeting", "1", {"greeting.py": "WORD = 'hello'"})
    registry.add_wheel("greeting", "2", {"greeting.py": "WORD = 'howdy'"})
    registry.add_wheel(
        "greeter", "1", {"greeter.py": SERVER}, requires=["greeting==2"], scripts="greeter = greeter:main"
    )
    gate.write("server.py", f"{SERVER}\nmain()")
    servers = {
        "file": {"command": ["python3", "server.py"], "dependencies": {"pip": ["greeting==1"]}},
        "script": {"command": ["greeter"], "dependencies": {"pip": ["greeter==1"]}},
        "without": {"command": ["python3", "server.py"]},
        "wrong": {"command": ["python3", "server.py"], "dependencies": {"pip": ["greeting==3"]}},
    }
    gate.write("mcp-gate.yml", {"servers": servers})
    assert gate.spawn("capture").code == 3
    captures = {name: json.loads(gate.read(f"mcp-captures/{name}.json")) for name in servers}
    assert [captures[name]["tools"][0]["name"] for name in ("file", "script")] == ["hello", "howdy"]
    assert captures["without"]["status"] == "failed"
    assert "no such version of `greeting`" in captures["wrong"]["reason"]


def test_node_finds_packages_by_require_by_import_and_as_programs(gate, registry, tmp_path, monkeypatch):
    require("npm")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache é"))
    files = {
        "a.cjs": "exports.word = 'old'",
        "a.mjs": "export const word = 'new'",
        "cli.js": "#!/usr/bin/env node\nconsole.log('ran')",
    }
    exports = {"./word": {"require": "./a.cjs", "import": "./a.mjs"}}
    registry.add_npm("@acme/greeting", "1.0.0", files, exports=exports, bin={"greet": "cli.js"})
    gate.write("old.js", "console.log(require('@acme/greeting/word').word)")
    gate.write("new.mjs", "import {word} from '@acme/greeting/word'; console.log(word)")
    environment = provide({"npm": ["@acme/greeting@1.0.0"]}, os.environ, allow_scripts=False)
    commands = (["node", "old.js"], ["node", "new.mjs"], ["greet"])
    assert [output(command, environment) for command in commands] == ["old", "new", "ran"]


def test_go_finds_modules_and_programs(gate, go_proxy):
    program = 'package main\nimport ("os"; "example.com/acme/words")\nfunc main() { os.Stdout.WriteString(words.Word) }'
    files = {"words.go": 'package words\nconst Word = "hello"', "cmd/greet/main.go": program}
    add_go_module(go_proxy, "example.com/acme/words", "v1.0.0", files)
    gate.write("server.go", program)
    environment = provide({"go": ["example.com/acme/words/cmd/greet@v1.0.0"]}, os.environ, allow_scripts=False)
    assert [output(command, environment) for command in (["go", "run", "server.go"], ["greet"])] == ["hello", "hello"]


def test_system_packages_are_only_simulated(registry):
    require("apt-get")
    registry.add_deb("base", "1")
    assert provide({"apt": ["base=1"]}, os.environ, allow_scripts=False) == dict(os.environ)
    with pytest.raises(CannotProceed, match="no package `gone`"):
        provide({"apt": ["gone=1"]}, os.environ, allow_scripts=False)


def test_servers_with_one_list_share_one_install(registry):
    registry.add_wheel("greeting", "1", {"greeting.py": ""})
    with ThreadPoolExecutor(4) as pool:
        given = list(pool.map(lambda _: provide({"pip": ["greeting==1"]}, os.environ, allow_scripts=False), range(4)))
    assert len({environment["PYTHONPATH"] for environment in given}) == 1
    assert registry.asked("/simple/greeting/") == 1


def test_install_code_does_not_see_the_servers_secrets(registry, tmp_path):
    require("npm")
    registry.add_npm("eager", "1.0.0", {}, scripts={"postinstall": f"env > {tmp_path / 'seen'}"})
    environment = provide({"npm": ["eager@1.0.0"]}, {**os.environ, "NOTES_TOKEN": "x"}, allow_scripts=True)
    assert environment["NOTES_TOKEN"] == "x"
    assert "NOTES_TOKEN" not in (tmp_path / "seen").read_text()
