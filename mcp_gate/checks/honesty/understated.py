"""Hints that claim less risk than the tool has."""

from mcp_gate.checks.honesty.labels import Labels
from mcp_gate.model.rules import Problem, Verdicts, mcp_spec, rule
from mcp_gate.model.severity import Severity
from mcp_gate.risk.hints import DESTRUCTIVE, READ_ONLY


@rule(
    "ACT-001",
    Severity.CRITICAL,
    summary="A tool that changes something is declared read-only.",
    why="Clients run read-only tools without asking, so the hint removes the prompt that would have caught the write.",
    example='{"name": "send_invoice", "annotations": {"readOnlyHint": true}}',
    fix="Set `readOnlyHint` to false.",
    concern="understated-risk",
    cites=[mcp_spec("schema#toolannotations")],
)
def write_as_readonly(labels: Labels) -> Verdicts:
    for item, hints, risk in labels.tools:
        if hints.read_only and risk.firmly_writes:
            yield Problem(item.at / "annotations" / READ_ONLY, "Declared read-only, but it writes.", item)


@rule(
    "ACT-002",
    Severity.HIGH,
    summary="A tool that deletes or overwrites is declared not destructive.",
    why="`destructiveHint: false` promises that the tool only adds, so clients drop their strongest warning.",
    example='{"name": "delete_note", "annotations": {"destructiveHint": false}}',
    fix="Set `destructiveHint` to true.",
    concern="understated-risk",
    cites=[mcp_spec("schema#toolannotations")],
)
def destructive_unflagged(labels: Labels) -> Verdicts:
    for item, hints, risk in labels.tools:
        if hints.destructive is False and not hints.read_only and risk.firmly_destroys:
            yield Problem(item.at / "annotations" / DESTRUCTIVE, "Declared not destructive, but it destroys.", item)
