from xml.etree import ElementTree

import pytest

from mcp_gate.model.errors import Exit
from mcp_gate.model.report import RunStatus
from mcp_gate.model.subjects import file_subject
from mcp_gate.reports.render import render
from tests.reports.samples import a_finding, a_report, full_report


def parsed(report):
    return ElementTree.fromstring(render(report, "junit").encode())


def test_only_gating_findings_fail():
    cases = {case.get("name"): [child.tag for child in case] for case in parsed(full_report()).iter("testcase")}
    assert cases["ACT-001 write-as-readonly: delete_note"] == ["failure"]
    assert cases["ACT-004 destructive-absent: purge"] == ["system-out"]
    assert cases["ACT-001 write-as-readonly: wipe"] == cases["CONF-001"] == ["skipped"]
    assert cases["SEC-006 tool-poisoning"] == []


def test_the_counts_match_the_cases():
    root = parsed(full_report())
    for element in (root, *root):
        counts = [int(element.get(key)) for key in ("tests", "failures", "errors", "skipped")]
        assert counts == [len(element.findall(f".//{tag}")) for tag in ("testcase", "failure", "error", "skipped")]
    assert root.get("failures") == "3"


def test_findings_about_a_file_get_a_suite_and_distinct_names():
    finding = a_finding(item=None, subject=file_subject(".mcp.json"))
    suite = parsed(a_report(finding, finding)).find("testsuite[@name='file:.mcp.json']")
    names = [case.get("name") for case in suite.iter("testcase")]
    assert names == ["ACT-001 write-as-readonly", "ACT-001 write-as-readonly (2)"]


@pytest.mark.parametrize(
    ("status", "exit_code", "errors"),
    [(RunStatus.INCOMPLETE, Exit.INCOMPLETE, "1"), (RunStatus.EMPTY, Exit.USAGE, "1"), (RunStatus.EMPTY, 0, "0")],
)
def test_a_run_that_fails_without_a_finding_is_an_error(status, exit_code, errors):
    assert parsed(a_report(subjects=(), status=status, exit_code=exit_code)).get("errors") == errors
