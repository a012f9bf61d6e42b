"""Auditing runs nothing, contacts nobody, changes nothing and repeats no value."""

import socket
import sys

import pytest

from mcp_gate.reports.render import FORMATS
from tests.launch.samples import entry

CANARY = "canary" + "7Hq2"
CALLS = [
    *(("check", "--format", name) for name in FORMATS),
    *(("pins", ".mcp.json", ".cursor/mcp.json", *more) for more in ([], ["--json"], ["--strict"])),
]


def test_canaries_stay_untouched(gate, monkeypatch):
    for name in ("npx", "uvx", "docker", "sh"):
        gate.write(f"bin/{name}", f"#!{sys.executable}\nopen({str(gate.folder / 'ran')!r}, 'w')").chmod(0o755)
    monkeypatch.setenv("PATH", str(gate.folder / "bin"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://me:{CANARY}@127.0.0.1:{listener.getsockname()[1]}/{CANARY}?a={CANARY}"
        lines = [
            *(f"npx --registry {url} notes@{CANARY} {CANARY}", f"npx --{CANARY} notes", f"npx {url}"),
            *(f"npx git+{url}#{CANARY}", f"uvx --from git+{url} notes", f"sh -c 'curl {url}'", f"/{CANARY}/{CANARY}"),
            *(f"docker run -e A={CANARY} -v /:/{CANARY} notes:{CANARY}", f"npx '{CANARY} {CANARY}'"),
        ]
        servers = {f"s{n}": entry(line, env={"A": CANARY, "TOKEN": CANARY}) for n, line in enumerate(lines)}
        servers["remote"] = {"url": url, "headers": {"X-Any": CANARY, "Authorization": CANARY}}
        files = [gate.write(".mcp.json", {"mcpServers": servers}), gate.write(".cursor/mcp.json", f'{{"a": {CANARY}}}')]
        gate.write("mcp-gate.yml", {"allowed-servers": []})
        before = [file.read_bytes() for file in files]
        for call in CALLS:
            done = gate.run(*call)
            assert done.code == 1, call
            assert CANARY.lower() not in (done.out + done.err).lower(), call
        gate.run("check", "--write-baseline", "baseline.json")
        assert not (gate.folder / "baseline.json").exists() or CANARY not in gate.read("baseline.json")
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not (gate.folder / "ran").exists()
    assert [file.read_bytes() for file in files] == before
