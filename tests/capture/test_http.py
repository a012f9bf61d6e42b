from tests.capture.stubs import TOOL, recording_site, saved


def test_a_legacy_session_is_kept_and_then_ended(gate):
    with recording_site(lambda request: request.respond(200, request.reply(), Mcp_Session_Id="session-7")) as site:
        gate.run("capture", "--name", "stub", "--http", f"{site.origin}/mcp")
    later = [
        (method, headers["Mcp-Session-Id"], headers["MCP-Protocol-Version"])
        for method, _, headers in site.requests[2:7]
    ]
    assert later == [("POST", "session-7", "2025-06-18")] * 5
    assert "DELETE" in [method for method, _, _ in site.requests]
    assert "session-7" not in gate.read("mcp-captures/stub.json")


def test_a_stream_that_closes_early_is_resumed(gate):
    held = []

    def polling(request):
        if request.message.get("method") == "tools/list":
            held.append(request.reply())
            request.respond(200, "id: 1\ndata:\n\n", Content_Type="text/event-stream")
        elif request.headers["Last-Event-ID"] == "1":
            request.respond(200, f"id: 2\ndata: {held[0]}\n\n", Content_Type="text/event-stream")
        else:
            request.respond(200, request.reply())

    with recording_site(polling) as site:
        gate.run("capture", "--name", "stub", "--http", f"{site.origin}/mcp")
    assert saved(gate)["tools"] == [TOOL]


def test_the_proxy_is_used_but_not_for_loopback(gate, monkeypatch):
    with recording_site() as proxy, recording_site() as local:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert gate.run("capture", "--http", f"{local.origin}/mcp").code == 0
        assert proxy.requests == []
        assert gate.run("capture", "--http", "http://notes.invalid/mcp").code == 0
    assert {path for _, path, _ in proxy.requests} == {"http://notes.invalid/mcp"}


def test_a_password_in_the_url_is_sent_as_basic_authorization(gate):
    with recording_site() as site:
        gate.run("capture", "--http", site.origin.replace("//", "//notes:s3same@"))
    assert site.requests[0][2]["Authorization"] == "Basic bm90ZXM6czNzYW1l"
