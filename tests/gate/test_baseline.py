import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.samples import capture, honest_tool, lying_tool, tool

BASELINE = "mcp-gate.baseline.json"
WRITE = ("--write-baseline", BASELINE, "--select", "ACT-001")


def entries(gate):
    return [(entry["subject"], entry["item"]) for entry in json.loads(gate.read(BASELINE))["findings"]]


@pytest.fixture
def accepted(gate):
    gate.write("a.json", [lying_tool()])
    gate.write("b.json", [lying_tool()])
    assert gate.check("a.json", "b.json", *WRITE).code == 0
    return gate


def test_a_baseline_turns_the_run_green_and_new_findings_red(accepted):
    done = accepted.check("a.json")
    assert (done.code, [finding["accepted"] for finding in done.findings("ACT-001")]) == (0, [True])
    accepted.write("a.json", [lying_tool("delete_folder"), honest_tool(), lying_tool()])
    assert [finding["item"] for finding in accepted.check("a.json").findings() if finding["gating"]] == [
        "delete_folder"
    ]


def test_acceptance_survives_a_move_and_a_change_of_form(accepted):
    accepted.write("mcp-captures/other-name.json", capture("a", lying_tool()))
    assert accepted.check("mcp-captures").code == 0


@settings(max_examples=15)
@given(st.permutations([lying_tool(), honest_tool(), tool("drop_table", destructiveHint=False), tool("send_mail")]))
def test_fingerprints_ignore_order(gate, tools):
    def fingerprints(listed):
        gate.write("a.json", listed)
        return sorted(finding["fingerprint"] for finding in gate.check("a.json").findings())

    reordered = [dict(reversed(entry.items())) for entry in tools]
    assert fingerprints(reordered) == fingerprints(sorted(tools, key=str)) != []


def test_rewriting_for_one_server_keeps_the_others_and_what_people_wrote(accepted):
    baseline = json.loads(accepted.read(BASELINE))
    baseline["findings"][0] |= {"reason": "Being fixed upstream", "expires": "2999-01-01"}
    before = accepted.write(BASELINE, baseline).read_bytes()
    (accepted.folder / "b.json").unlink()
    assert accepted.check("a.json", *WRITE).code == 0
    assert json.loads(accepted.read(BASELINE)) == json.loads(before)


def test_an_expired_entry_gates_again(accepted):
    baseline = json.loads(accepted.read(BASELINE))
    baseline["findings"][0]["expires"] = "2027-01-31"
    accepted.write(BASELINE, baseline)
    assert accepted.check("a.json", "--today", "2027-01-31").code == 0
    done = accepted.run("check", "a.json", "--today", "2027-02-01")
    assert done.code == 1
    assert "expired" in done.out


def test_a_finding_is_fixed_only_if_its_rule_ran(accepted):
    accepted.write("a.json", [honest_tool()])
    accepted.check("a.json", "--prune-baseline", "--ignore", "ACT-001")
    assert len(entries(accepted)) == 2
    assert len(accepted.check("a.json").report["fixed"]) == 1
    assert accepted.check("a.json", "--prune-baseline").code == 0
    assert entries(accepted) == [("server:b", "delete_note")]


def test_a_finding_is_fixed_when_its_file_is_gone_unless_the_server_is_still_wanted(accepted):
    (accepted.folder / "b.json").unlink()
    accepted.write("mcp-gate.yml", "servers: {b: {command: [b]}}")
    accepted.check("a.json", "--prune-baseline")
    assert len(entries(accepted)) == 2
    accepted.write("mcp-gate.yml", "")
    accepted.check("a.json", "--prune-baseline")
    assert entries(accepted) == [("server:a", "delete_note")]


def test_pruning_accepts_nothing_new(accepted):
    accepted.write("a.json", [lying_tool("delete_folder")])
    assert accepted.check("a.json", "--prune-baseline").code == 1
    assert entries(accepted) == [("server:b", "delete_note")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "cut short"),
        ({"format": "mcp-gate/baseline", "version": 9}, "version 9 of the baseline format"),
        ([], "no baseline"),
    ],
)
def test_a_baseline_that_we_cannot_read_is_never_overwritten(accepted, content, cause):
    before = accepted.write("old.json", content).read_bytes()
    done = accepted.check("a.json", "--write-baseline", "old.json")
    assert done.code == 2
    assert cause in done.err
    assert (accepted.folder / "old.json").read_bytes() == before


def test_a_named_baseline_must_exist(accepted):
    assert accepted.check("a.json", "--baseline", "absent.json").code == 2
