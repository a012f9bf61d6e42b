"""The example server on a loopback port. Once it listens, it prints its URL and goes into the background."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

from notes_server import answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"jsonrpc": "2.0", "id": request.get("id"), **answer(request["method"], request.get("params") or {})}
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode() if "id" in request else b"")


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(f"url=http://127.0.0.1:{server.server_port}/mcp", flush=True)
    if os.fork() == 0:
        os.setsid()
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        server.serve_forever()
