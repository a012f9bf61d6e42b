"""A report for a run that ended before any check, so that every output shows it as the failure that it is."""

import os
import re
from collections.abc import Iterable

from mcp_gate.gate.findings import safe_message, safe_subject
from mcp_gate.gate.own_rules import could_not_look
from mcp_gate.gate.verdict import versions
from mcp_gate.model.digests import digest
from mcp_gate.model.documents import point
from mcp_gate.model.errors import Exit
from mcp_gate.model.report import Finding, Location, Report, RunStatus
from mcp_gate.model.severity import DEFAULT_THRESHOLD
from mcp_gate.model.subjects import Subject, file_subject


def failure(subject: Subject, message: str, line: int = 1) -> Finding:
    return Finding(
        rule=could_not_look,
        severity=could_not_look.severity,
        subject=safe_subject(subject),
        item=None,
        item_kind=None,
        code=None,
        message=safe_message(message),
        fix="Mend the cause that the message names, then run the job again.",
        fingerprint=digest([could_not_look.id, subject.id])[:32],
        location=Location(subject.file, point(line)),
        gating=True,
    )


def refusal(complaint: str, workflow_file: str) -> Finding:
    """On the line that the complaint starts by naming, as one about the settings does, or else on the workflow."""
    place = re.match(r"([^:\n]+):(\d{1,9}): ", complaint)
    file, line = (place[1], int(place[2])) if place and os.path.isfile(place[1]) else (workflow_file, 1)
    return failure(file_subject(file), f"The step stopped: {complaint}", line)


def report_of_failures(findings: Iterable[Finding], exit_code: int) -> Report:
    return Report(
        versions=versions(),
        status=RunStatus.INCOMPLETE,
        # An interrupt has a code that no report has.
        exit_code=Exit(exit_code) if exit_code in list(Exit) else Exit.INCOMPLETE,
        fail_on=DEFAULT_THRESHOLD,
        rules={could_not_look.id: could_not_look},
        subjects=(),
        findings=tuple(findings),
        unchecked=(),
    )
