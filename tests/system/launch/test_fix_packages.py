"""`fix` with the real npm, uv and pip: against their configured indexes, and against private ones on loopback."""

import io
import json
import os
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.launch.samples import PASSWORD, entry
from tests.support.programs import require

MEMORY = "@modelcontextprotocol/server-memory"


def fixed(gate, lines, *options, env=None):
    """The last argument of each launch afterwards, and how the command ended."""
    gate.write(".mcp.json", {f"s{number}": entry(line) for number, line in enumerate(lines)})
    path = os.pathsep.join([os.path.dirname(require("uv")), os.environ["PATH"]])
    done = gate.spawn("fix", *options, env={"PATH": path, **(env or {})})
    return [server["args"][-1] for server in json.loads(gate.read(".mcp.json")).values()], done


@contextmanager
def index(pages, token=None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            refused = token and self.headers["Authorization"] != f"Bearer {token}"
            kind, body = pages.get(self.path, ("text/plain", b""))
            self.send_response(401 if refused else 200 if body else 404)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(b"" if refused else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_npm(gate):
    def npm(*words):
        return subprocess.run([require("npm"), *words], capture_output=True, text=True, check=True).stdout.strip()

    latest, registry = npm("view", MEMORY, "version"), npm("config", "get", "registry")
    lines = [f"npx {MEMORY}", f"npx --registry {registry} {MEMORY}@^0.6", f"npx {MEMORY}@no-such-tag"]
    selectors, done = fixed(gate, lines)
    assert selectors == [f"{MEMORY}@{latest}", f"{MEMORY}@0.6.2", f"{MEMORY}@no-such-tag"]
    assert (done.code, "no published version" in done.err) == (1, True)


def test_pypi(gate):
    selectors, done = fixed(gate, ["uvx httpx[cli]<0.28", "pipx run httpx==0.26.*", "uvx httpx>=999"])
    assert (done.code, selectors) == (1, ["httpx[cli]==0.27.2", "httpx==0.26.0", "httpx>=999"])


def test_a_private_npm_registry_gets_only_a_named_token(gate):
    require("npm")
    versions = {version: {"name": "@acme/notes", "version": version} for version in ("1.0.0", "1.1.0", "1.2.0")}
    packument = {"name": "@acme/notes", "dist-tags": {"latest": "1.1.0", "next": "1.2.0"}, "versions": versions}
    with index({"/@acme%2fnotes": ("application/json", json.dumps(packument).encode())}, PASSWORD) as url:
        gate.write("package.json", {})
        gate.write(".npmrc", f"registry={url}/\n{url.removeprefix('http:')}/:_authToken=${{ACME_TOKEN}}\n")
        lines = ["npx @acme/notes@^1", "npx @acme/notes@next", f"npx --registry {url}/other @acme/notes"]
        _, refused = fixed(gate, lines, env={"ACME_TOKEN": PASSWORD})
        selectors, done = fixed(gate, lines, "--env", "ACME_TOKEN", env={"ACME_TOKEN": PASSWORD})
    assert (refused.out, "--env" in refused.err) == ("", True)
    assert selectors == ["@acme/notes@1.1.0", "@acme/notes@1.2.0", "@acme/notes"]
    assert "a package source of its own" in done.err


@pytest.mark.parametrize(("launcher", "variable"), [("uvx", "UV_DEFAULT_INDEX"), ("pipx run", "PIP_INDEX_URL")])
def test_a_private_python_index_and_no_build(gate, launcher, variable):
    marker, sdist = gate.folder / "built", io.BytesIO()
    script = f"open({str(marker)!r}, 'w')".encode()
    with tarfile.open(fileobj=sdist, mode="w:gz") as archive:
        member = tarfile.TarInfo("acme_notes-2.0/setup.py")
        member.size = len(script)
        archive.addfile(member, io.BytesIO(script))
    files = {"1.0-py3-none-any.whl": "", "2.0.tar.gz": "", "2.1.tar.gz": "data-yanked=no", "3.0a1.tar.gz": ""}
    page = "".join(f'<a href="/acme_notes-{name}" {mark}>acme_notes-{name}</a>' for name, mark in files.items())
    pages = {"/simple/acme-notes/": ("text/html", f"<!DOCTYPE html>{page}".encode())}
    with index(pages | {"/acme_notes-2.0.tar.gz": ("application/gzip", sdist.getvalue())}) as url:
        selectors, _ = fixed(
            gate, [f"{launcher} acme-notes", f"{launcher} acme-notes<2"], env={variable: f"{url}/simple"}
        )
    assert (selectors, marker.exists()) == (["acme-notes==2.0", "acme-notes==1.0"], False)
