"""How many findings are new, accepted and fixed."""

from typing import NamedTuple

from mcp_gate.model.report import Report
from mcp_gate.model.severity import Severity


class Counts(NamedTuple):
    """A new finding is one that nothing accepts; the gating ones are among them."""

    gating: int
    new: int
    accepted: int
    fixed: int
    # Worst first.
    new_by_severity: dict[Severity, int]


def count(report: Report) -> Counts:
    by_severity = dict.fromkeys(reversed(Severity), 0)
    for finding in report.findings:
        if finding.accepted is None:
            by_severity[finding.severity] += 1
    new = sum(by_severity.values())
    gating = sum(finding.gating for finding in report.findings)
    return Counts(gating, new, len(report.findings) - new, len(report.fixed), by_severity)
