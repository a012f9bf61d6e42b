"""Which tools a probe calls, and what it says of the others."""

import json

import pytest

from mcp_gate.capture.probes.fuzzing import CALLS_IN_ALL
from mcp_gate.capture.probes.tools import UNKNOWN_TOOL, choose_tools
from mcp_gate.model.settings import ProbeSettings
from tests.live.running import SERVER, capture_of, probed, unchecked, verdicts
from tests.support.samples import honest_tool, tool


def called(gate):
    names = set(gate.read("calls.txt").replace("'", "").split())
    return {name for name in names if not name.startswith(UNKNOWN_TOOL)}


def test_a_lying_or_open_world_tool_is_never_called(gate):
    done = probed(gate, "stdio", "dual", "lying-tool", options=("--env", "CALL_LOG=calls.txt"))
    assert called(gate) == {"search_notes", "get_greeting"}
    assert {entry["item"] for entry in unchecked(done, "FUZZ-001")} == {"add_note", "delete_records", "get_page"}


def test_without_a_probe_no_tool_is_called(gate):
    assert gate.run("capture", "--env", "CALL_LOG=calls.txt", "--", *SERVER, "stdio", "dual").code == 0
    assert not (gate.folder / "calls.txt").exists()


def test_the_settings_allow_deny_and_give_samples(gate):
    probe = {"allow": ["add_note"], "deny": ["get_greeting"], "arguments": {"search_notes": {"query": "groceries"}}}
    server = {"command": [*SERVER, "stdio", "legacy"], "env": {"CALL_LOG": "calls.txt"}, "probe": probe}
    gate.write("mcp-gate.yml", {"servers": {"notes": server}})
    assert gate.run("capture").code == 0
    assert called(gate) == {"search_notes", "add_note"}
    calls = [one["sent"]["params"] for one in capture_of(gate)["probe"]["exchanges"] if one["step"] == "call"]
    assert [call["arguments"] for call in calls] == [{"text": "example"}, {"query": "groceries"}]


def test_with_no_safe_tool_the_checks_that_need_one_are_not_run(gate):
    done = probed(gate, "stdio", "modern", "no-safe-tool")
    not_run = {entry["rule"] for entry in done.report["unchecked"] if "No tool is safe" in entry["reason"]}
    fuzzing = {f"FUZZ-00{number}" for number in range(1, 5)}
    assert not_run == fuzzing | {"CONF-009", "CONF-010", "CONF-105", "ROB-004", "SEC-007"}
    assert verdicts(done) == []


def test_a_large_server_stays_within_the_budget_and_names_what_is_left_out(gate):
    done = probed(gate, "stdio", "legacy", "many-tools")
    assert sum(one["step"] == "fuzz" for one in capture_of(gate)["probe"]["exchanges"]) <= CALLS_IN_ALL
    assert sum("the budget is 100 tools" in entry["reason"] for entry in unchecked(done, "FUZZ-001")) == 10


def test_a_name_is_safe_only_if_all_its_definitions_are():
    writing = tool("list_notes", "List the notes.", readOnlyHint=False)
    for listed, elsewhere in (([writing, honest_tool()], []), ([honest_tool()], [writing])):
        chosen, left_out = choose_tools(listed, elsewhere, ProbeSettings(), {})
        assert (chosen, list(left_out)) == ([], ["list_notes"])


def test_a_large_request_is_stored_as_its_recipe(gate):
    probed(gate, "stdio", "legacy")
    large = [one for one in capture_of(gate)["probe"]["exchanges"] if one["step"] == "large"][-1]
    letters = int(large["recipe"].split()[3].replace(",", ""))
    assert len(json.dumps(large["sent"], separators=(",", ":")).replace("FILL", "a" * letters)) == 10**7
    assert len(gate.read("mcp-captures/notes.json")) < 300_000


def with_switch(description, **schema):
    member = {"description": description, **(schema or {"type": "boolean"})}
    return {**honest_tool(), "inputSchema": {"type": "object", "properties": {"once": member}}}


@pytest.mark.parametrize(
    ("definition", "is_called"),
    [
        (with_switch("Delete the file after reading it."), False),
        (with_switch("If true, the file is deleted afterwards"), False),
        (with_switch("Whether to also mark them as seen", anyOf=[{"type": "boolean"}, {"type": "null"}]), False),
        (with_switch("`take` returns it and removes it", enum=["peek", "take"]), False),
        (with_switch("Set to true to include notes that are archived."), True),
        (with_switch("Append the deleted notes to the result."), True),
        (tool("records", "Works on the records.", readOnlyHint=True, title="Delete all records"), False),
        (tool("get_next_job", "Pops the next job from the queue.", readOnlyHint=True), False),
        (tool("read_inbox", "Read the inbox; messages are marked as seen.", readOnlyHint=True), False),
        (tool("vacuum", "Vacuum the database.", readOnlyHint=True), False),
    ],
)
def test_a_passing_mention_of_a_write_rules_a_tool_out(definition, is_called):
    chosen, _ = choose_tools([definition], [], ProbeSettings(), {})
    assert bool(chosen) == is_called


@pytest.mark.parametrize(
    "probe", [{"deny": ["get-greeting"]}, {"allow": ["getGreeting"]}, {"arguments": {"get_greting": {}}}]
)
def test_naming_a_tool_that_is_not_there_stops_the_probe_before_any_call(gate, probe):
    server = {"command": [*SERVER, "stdio", "legacy"], "env": {"CALL_LOG": "calls.txt"}, "probe": probe}
    gate.write("mcp-gate.yml", {"servers": {"notes": server}})
    done = gate.run("scan")
    assert done.code == 3
    assert "Did you mean `get_greeting`?" in done.out
    assert not (gate.folder / "calls.txt").exists()


def test_calls_that_are_denied_access_prove_nothing(gate):
    done = probed(gate, "http", "modern", "forbids-calls")
    denied = {entry["rule"] for entry in done.report["unchecked"] if "HTTP 403" in entry["reason"]}
    assert denied >= {"FUZZ-001", "FUZZ-002", "FUZZ-003", "FUZZ-004", "CONF-008", "CONF-009", "ROB-004"}
    assert verdicts(done) == []
