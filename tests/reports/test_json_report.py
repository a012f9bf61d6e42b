import json
from importlib.resources import files

import jsonschema_rs
import pytest

from mcp_gate.model.report import SubjectResult
from mcp_gate.reports.render import render
from tests.reports.samples import NOTES, a_report, crowded, full_report, planted

SCHEMA = json.loads((files("mcp_gate") / "schemas/report.schema.json").read_text())


def as_json(report):
    return json.loads(render(report, "json"))


def closed(schema):
    """The schema with no room for members that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "required" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


@pytest.mark.parametrize("report", [full_report(), a_report(subjects=()), planted("\ud800")])
def test_the_schema_describes_all_that_we_write(report):
    jsonschema_rs.validate(closed(SCHEMA), as_json(report))


def test_a_finding_explains_itself():
    finding = as_json(full_report())["findings"][0]
    expected = {
        "rule": "ACT-001",
        "name": "write-as-readonly",
        "severity": "critical",
        "gating": True,
        "accepted": False,
        "subject": "notes",
        "subjectId": "server:notes",
        "item": "delete_note",
        "itemKind": "tool",
        "code": None,
        "rationale": "The reason for write-as-readonly.",
        "location": {"file": NOTES.file, "line": 3, "column": 21, "endLine": 3, "endColumn": 25, "pointer": "/tools/0"},
    }
    assert {key: finding[key] for key in expected} == expected
    assert "CWE-451" in finding["standards"]


def test_subjects_carry_their_grade_or_class():
    server, launch = as_json(full_report())["subjects"]
    assert (server["grade"], server["coverage"]["assessed"], server["live"]["notRun"]) == ("C", 12, 28)
    assert (launch["classification"], launch["reasonCode"]) == ("mutable", "npm-tag")
    assert "grade" not in launch
    assert as_json(a_report(subjects=(SubjectResult(NOTES, {}),)))["subjects"][0]["grade"] is None


def test_the_review_is_recorded():
    report = as_json(full_report())
    assert [report["counts"][key] for key in ("findings", "gating", "new", "accepted", "fixed")] == [5, 3, 4, 1, 1]
    assert report["findings"][4]["acceptance"] == {"by": "baseline", "reason": "Vendor ticket", "expires": "2027-03-01"}
    assert report["findings"][2]["change"]["before"] == "Search the notes by title."
    assert report["findings"][2]["related"][0]["file"] == "mcp-gate.lock"
    assert report["fixed"][0]["item"] == "drop_all"
    assert report["notes"][0]["subject"] == report["unchecked"][0]["subject"] == "notes"


def test_nothing_is_left_out():
    assert len(as_json(crowded(6000))["findings"]) == 6000
