"""What a release stored still opens whole, and means the same. Each folder beside this file is one release's."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/report.json"))
TODAY = ("--today", "2026-12-25")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, gate):
    """The report that the release gave for its files, which are now in the working directory."""
    shutil.copytree(request.param, gate.folder, dirs_exist_ok=True)
    return json.loads(gate.read("report.json"))


def lost_members(old, new, path=""):
    """Members of the old value that the new one lacks, or has with another type."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, member in old.items():
            yield from lost_members(member, new[key], f"{path}/{key}") if key in new else [f"{path}/{key}"]
    elif old is not None and type(old) is not type(new):
        yield path


def test_captures_and_settings_open_and_the_lock_still_matches(gate, stored):
    done = gate.check(*TODAY)
    assert done.findings("GATE") == done.findings("DRIFT") == []
    assert {subject["id"] for subject in done.report["subjects"]} == {subject["id"] for subject in stored["subjects"]}


def test_every_accepted_finding_is_still_found_and_accepted(gate, stored):
    def identities(report):
        keys = ("rule", "name", "subjectId", "item", "fingerprint", "accepted")
        return {tuple(finding[key] for key in keys) for finding in report["findings"]}

    report = gate.check(*TODAY).report
    assert len(stored["findings"]) > 10
    assert identities(stored) <= identities(report)
    assert report["fixed"] == []


def test_the_report_keeps_its_members(gate, stored):
    report = gate.check(*TODAY).report
    assert list(lost_members(stored, report)) == []
    for key, identity in (("subjects", "id"), ("findings", "fingerprint"), ("unchecked", "status")):
        by_identity = {entry[identity]: entry for entry in report[key]}
        for entry in stored[key]:
            assert entry.keys() <= by_identity[entry[identity]].keys()
            assert key == "unchecked" or list(lost_members(entry, by_identity[entry[identity]])) == []


def test_rewriting_loses_nothing(gate, stored):
    def records():
        entries = json.loads(gate.read("mcp-gate.baseline.json"))["findings"]
        terms = {(entry["fingerprint"], entry.get("reason"), entry.get("expires")) for entry in entries}
        return terms, json.loads(gate.read("mcp-gate.lock"))["servers"]

    terms, servers = records()
    assert gate.check(*TODAY, "--write-baseline", "mcp-gate.baseline.json", "--write-lock", "mcp-gate.lock").code == 0
    assert terms <= records()[0]
    assert servers == records()[1]
