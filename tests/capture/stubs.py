"""Servers of a few lines, each of which misbehaves in one way."""

import json
import sys
import textwrap
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = {"name": "list_notes", "description": "List the notes.", "inputSchema": {"type": "object"}}
_LEGACY_SERVER = """
import json, os, sys, time
from sys import exit
TOOL = {tool!r}
capabilities, instructions = {{"tools": {{}}}}, "Keeps notes."
def send(**members):
    print(json.dumps({{"jsonrpc": "2.0", "id": message["id"], **members}}), flush=True)
{start}
for line in sys.stdin:
    message = json.loads(line)
    method = message.get("method")
{each}
    if "id" not in message or not method:
        continue
    if method == "initialize":
        hello = dict(protocolVersion="2025-11-25", serverInfo=dict(name="stub", version="1"))
        send(result=dict(hello, capabilities=capabilities, instructions=instructions))
    elif method == "tools/list":
        send(result={{"tools": [TOOL]}})
    else:
        send(error={{"code": -32601, "message": "Method not found"}})
"""


def stub(gate, *, start="", each="", name="stub"):
    """The command of a legacy stdio server, with code to run at its start and before each message."""
    each = textwrap.indent(textwrap.dedent(each), "    ")
    gate.write(f"{name}.py", _LEGACY_SERVER.format(tool=TOOL, start=textwrap.dedent(start), each=each))
    return [sys.executable, "-S", f"{name}.py"]


def saved(gate, name="stub"):
    return json.loads(gate.read(f"mcp-captures/{name}.json"))


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.message = json.loads(body) if body else {}
        self.server.requests.append((self.command, self.path, self.headers))
        self.server.behaviour(self)

    do_GET = do_POST = do_DELETE = answer  # noqa: N815

    def respond(self, status, body="", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def reply(self):
        """What a legacy server with one tool would say."""
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "stub"}}
        result = {"initialize": hello, "tools/list": {"tools": [TOOL]}}.get(self.message.get("method"))
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        return json.dumps({"jsonrpc": "2.0", "id": self.message["id"], **answer}) if "id" in self.message else ""

    def log_message(self, *_):
        pass


@contextmanager
def recording_site(behaviour=lambda request: request.respond(200, request.reply()), tls=None):
    """An HTTP server on loopback that keeps the method, path and headers of each request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.behaviour, server.requests, server.origin = behaviour, [], f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.origin = server.origin.replace("http", "https")
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
