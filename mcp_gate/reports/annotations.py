"""GitHub workflow commands that annotate the worst findings, and a few plain lines that sum up the run."""

from mcp_gate.model.report import Finding, Report, RunStatus
from mcp_gate.model.severity import Severity
from mcp_gate.model.text import shorten, visible
from mcp_gate.reports import groups, wording
from mcp_gate.reports.escaping import without_commands
from mcp_gate.reports.paths import in_repository
from mcp_gate.reports.word_diff import Differ

# GitHub shows this many errors, warnings and notices for a step, each of up to 4,096 UTF-16 units.
MAX_PER_LEVEL = 10
_MAX_MESSAGE = 4000
_MAX_FIX = 800
_MAX_SERVERS = 20


def render(report: Report) -> str:
    levels: dict[str, list[Finding]] = {"error": [], "warning": [], "notice": []}
    for finding in report.findings:
        if finding.accepted is None:
            levels[_level(finding)].append(finding)
    overflows = any(len(findings) > MAX_PER_LEVEL for findings in levels.values())
    differ, lines, left_out = Differ(), [], 0
    for level, findings in levels.items():
        # The notice of what was left out needs a place too.
        room = MAX_PER_LEVEL - (overflows and level == "notice")
        lines += [_annotation(level, finding, report.folder, differ) for finding in findings[:room]]
        left_out += len(findings[room:])
    if left_out:
        lines.append(workflow_command("notice", {"title": "mcp-gate"}, [wording.left_out(left_out)]))
    return "".join(f"{line}\n" for line in [*lines, *_summary(report)])


def _level(finding: Finding) -> str:
    """Red means that the finding fails this run."""
    if finding.gating:
        return "error"
    return "warning" if finding.severity >= Severity.MEDIUM else "notice"


def _annotation(level: str, finding: Finding, folder: str, differ: Differ) -> str:
    span = finding.location.span
    first, *rest = wording.message_lines(finding)
    paragraphs = [f"{wording.owner(finding)}: {first}", *rest]
    properties: dict[str, object] = {}
    if path := in_repository(finding.location.file, folder):
        properties = {"file": path, "line": span.line, "endLine": span.end_line}
        if span.line == span.end_line:
            properties |= {"col": span.column, "endColumn": span.end_column}
    else:
        paragraphs.append(f"At {wording.place(finding.location)}")
    properties["title"] = f"{finding.rule.id} {finding.rule.name} ({finding.severity.label})"
    paragraphs.append(f"Fix: {shorten(finding.fix, _MAX_FIX)}")
    if finding.change:
        paragraphs.append(f"Change: {differ.plain(finding.change)}")
    return workflow_command(level, properties, paragraphs)


def workflow_command(level: str, properties: dict[str, object], paragraphs: list[str]) -> str:
    # The runner prints the message again, unescaped, so it has to be harmless in that form too.
    message = without_commands("\n".join(map(visible, paragraphs)))
    if len(units := message.encode("utf-16-le")) > 2 * _MAX_MESSAGE:
        message = units[: 2 * _MAX_MESSAGE].decode("utf-16-le", "ignore") + "…"
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(without_commands(visible(text))).replace(":", "%3A").replace(",", "%2C")


def _summary(report: Report) -> list[str]:
    headline = wording.headline(report)
    if report.status is RunStatus.EMPTY and report.exit_code:
        return [workflow_command("error", {"title": "mcp-gate"}, [headline.text, headline.next_step or ""])]
    lines = [" ".join(filter(None, [headline.text, wording.totals(report), headline.next_step]))]
    graded = [(result.subject.name, result.grade) for result in groups.servers(report) if result.grade]
    lines += [f"{wording.name(name)}: {wording.graded(grade)}" for name, grade in graded[:_MAX_SERVERS]]
    if len(graded) > _MAX_SERVERS:
        lines.append(f"and {len(graded) - _MAX_SERVERS:,} more, with no worse grade")
    return [without_commands(visible(f"mcp-gate: {line}")) for line in lines]
