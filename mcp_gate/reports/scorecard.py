"""The report for a terminal or a log."""

from mcp_gate.model.report import Report
from mcp_gate.model.text import counted, visible
from mcp_gate.reports.escaping import without_commands


def render(report: Report, width: int | None = None, color: bool = False) -> str:
    lines = [f"mcp-gate {report.status}: {counted(len(report.findings), 'finding')}"]
    for finding in report.findings:
        place = f"{finding.location.file}:{finding.location.span.line}"
        lines.append(f"{place}: {finding.severity.label} {finding.rule.id} {finding.rule.name}: {finding.message}")
    return without_commands("".join(f"{visible(line)}\n" for line in lines))
