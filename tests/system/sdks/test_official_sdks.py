"""Servers on the four official SDKs are captured whole, and probed with the findings that their defaults earn."""

import pytest

from tests.live.running import capture_of, live_findings
from tests.system.sdks.peers import PEERS, peer

FINDINGS = {
    ("py1", "stdio"): "CONF-005 CONF-008 FUZZ-003 ROB-001 ROB-002 ROB-003 ROB-008",
    ("py1", "http"): "CONF-005 CONF-008 FUZZ-003 ROB-003 ROB-008",
    ("py1", "sse"): "CONF-005 CONF-008 FUZZ-003 ROB-001 ROB-003",
    ("py2", "stdio"): "CONF-008 FUZZ-003 ROB-001",
    ("py2", "http"): "CONF-008 FUZZ-003",
    ("py2", "sse"): "CONF-008 FUZZ-003 ROB-001",
    ("ts1", "stdio"): "CONF-005 CONF-008 ROB-001 ROB-002 ROB-004",
    ("ts1", "http"): "CONF-007 CONF-008 ROB-001 ROB-004 SEC-002",
    ("ts1", "sse"): "CONF-007 CONF-008 ROB-001 ROB-004 SEC-002",
    ("ts2", "stdio"): "CONF-005 CONF-020 ROB-001 ROB-002",
    ("ts2", "http"): "CONF-007",
}
NAMES = {"py1": "`mcp` 1.x", "py2": "`mcp` 2.x", "ts1": "/sdk` 1.x", "ts2": "/server` 2.x"}


@pytest.mark.parametrize(("sdk", "transport"), PEERS)
def test_capture(gate, tool_cache, sdk, transport):
    with peer(tool_cache, sdk, transport) as target:
        done = gate.spawn("capture", "--name", "notes", *target)
    assert done.code == 0, done.err
    capture = capture_of(gate)
    assert capture["transport"] == transport
    assert list(capture["eras"]) == (["modern", "legacy"] if "2" in sdk and transport != "sse" else ["legacy"])
    assert (capture["serverInfo"]["name"], capture["instructions"]) == ("notes", "Keeps notes.")
    lists = [[item["name"] for item in capture[key]] for key in ("tools", "prompts", "resources", "resourceTemplates")]
    assert lists == [["get_note", "count_notes"], ["summary"], ["index"], ["note"]]
    checked = gate.check()
    assert (checked.code, live_findings(checked)) == (0, [])


@pytest.mark.parametrize(("sdk", "transport"), PEERS)
def test_probe(gate, tool_cache, sdk, transport):
    with peer(tool_cache, sdk, transport) as target:
        done = gate.spawn("capture", "--probe", *target)
    assert done.code == 0, done.err
    findings = live_findings(gate.check())
    assert sorted(finding["rule"] for finding in findings) == FINDINGS[sdk, transport].split()
    assert all(NAMES[sdk] in finding["message"] for finding in findings)
