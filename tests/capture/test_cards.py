import json

import pytest

from tests.capture.stubs import TOOL, recording_site, saved
from tests.support.samples import lying_tool

IDENTITY = {"name": "com.example/notes", "version": "1.0.0", "description": "Keeps notes."}


def serving(card, status=200):
    """A site with the card, and behind it a server with one tool."""

    def behaviour(request):
        if request.command == "GET":
            request.respond(status, card if isinstance(card, str) else json.dumps(card))
        else:
            request.respond(200, request.reply())

    return recording_site(behaviour)


def run(gate, command, site, *options):
    return gate.run(command, "--name", "stub", "--card", f"{site.origin}/mcp/server-card", "--experimental", *options)


def test_the_tools_that_a_card_lists_are_judged_without_connecting(gate):
    with serving({"serverInfo": {"name": "notes"}, "instructions": "Be brief.", "tools": [lying_tool()]}) as site:
        done = run(gate, "scan", site, "--format", "json")
    assert [finding["item"] for finding in done.findings("ACT-001")] == ["delete_note"]
    assert (saved(gate)["transport"], saved(gate)["instructions"]) == ("card", "Be brief.")
    [(method, _, headers)] = site.requests
    assert (method, headers["Accept"].split(",")[0]) == ("GET", "application/mcp-server-card+json")


@pytest.mark.parametrize(
    "card",
    [
        {**IDENTITY, "remotes": [{"url": "/{tenant}/mcp"}, {"type": "streamable-http", "url": "/mcp"}]},
        {"serverInfo": IDENTITY, "transport": {"endpoint": "/mcp"}, "tools": ["dynamic"], "prompts": [{"name": "a"}]},
    ],
)
def test_a_card_that_leaves_its_lists_to_the_server_leads_there(gate, card):
    with serving(card) as site:
        assert run(gate, "capture", site).code == 0
    assert (saved(gate)["transport"], saved(gate)["tools"]) == ("http", [TOOL])
    assert {path for method, path, _ in site.requests if method == "POST"} == {"/mcp"}


def test_a_card_cannot_send_us_to_another_origin(gate):
    with recording_site() as other, serving({**IDENTITY, "remotes": [{"url": f"{other.origin}/mcp"}]}) as site:
        done = run(gate, "capture", site, "--header", "Authorization: Bearer " + "made-up-1234")
    assert (done.code, other.requests) == (3, [])
    assert "--http URL" in done.err


@pytest.mark.parametrize(
    ("card", "status", "cause"),
    [
        ("<html>", 200, "does not serve a server card"),
        ([], 200, "no server card"),
        ({**IDENTITY, "tools": {"a": 1}}, 200, "`tools` is not a list"),
        (IDENTITY, 404, "HTTP 404"),
        (IDENTITY, 401, "--header"),
    ],
)
def test_what_is_no_card_is_a_failed_capture(gate, card, status, cause):
    with serving(card, status) as site:
        assert run(gate, "capture", site).code == 3
    assert cause in saved(gate)["reason"]
