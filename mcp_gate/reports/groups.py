"""Gathering what is alike, so that the reports for people say each thing once."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mcp_gate.model.families import Unchecked
from mcp_gate.model.report import AcceptedBy, Finding, Report, SubjectResult
from mcp_gate.model.rules import Status
from mcp_gate.model.subjects import SubjectKind
from mcp_gate.model.text import counted, listed, sentence
from mcp_gate.reports import wording

# Worst first.
_LAUNCH_CLASSES = ("mutable", "unverified", "remote", "local", "exact-pin")
_SKIPS = {Status.NOT_RUN: "not run", Status.UNDECIDED: "undecided", Status.NOT_APPLICABLE: "not applicable"}
_KIND_NOUNS = {SubjectKind.DESCRIPTION: "MCP Description", SubjectKind.SCRIPT: "script tool"}
_MAX_NAMED_RULES = 4
_MAX_NAMED_ITEMS = 20


def is_settled(finding: Finding) -> bool:
    """Accepted earlier. What the change under review itself approves is still news, and is shown in full."""
    return finding.accepted is not None and finding.accepted.by in (AcceptedBy.BASELINE, AcceptedBy.SETTINGS)


def alike(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings of one rule, severity and standing, in the report's order."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule.id, finding.severity, finding.gating, finding.accepted), []).append(finding)
    return list(groups.values())


def shared_fix(group: list[Finding]) -> str | None:
    fix = group[0].fix
    return fix if all(finding.fix == fix for finding in group) else None


def owners(findings: Iterable[Finding], limit: int) -> str:
    return listed(list(dict.fromkeys(map(wording.owner, findings))), limit)


def accepted_lines(report: Report) -> list[str]:
    lines = []
    for group in alike(filter(is_settled, report.findings)):
        first = group[0]
        how = wording.acceptance(first.accepted) if first.accepted else ""
        lines.append(f"{first.rule.id} {first.rule.name} ({first.severity.label}), {how}: {owners(group, 5)}")
    return lines


def servers(report: Report) -> list[SubjectResult]:
    """Servers, and documents that describe one, from the worst grade down."""
    results = [result for result in report.subjects if result.grade or result.subject.kind is SubjectKind.SERVER]
    return sorted(results, key=lambda result: (result.grade and result.grade.letter) or "", reverse=True)


def launches(report: Report) -> dict[str, list[SubjectResult]]:
    """Launch entries by class, worst first."""
    classes: dict[str, list[SubjectResult]] = {name: [] for name in _LAUNCH_CLASSES}
    for result in report.subjects:
        if result.subject.kind is SubjectKind.LAUNCH:
            classes.setdefault(result.subject.classification or "unverified", []).append(result)
    return {name: results for name, results in classes.items() if results}


def other_subjects(report: Report) -> str | None:
    """`2 MCP Descriptions and 1 script tool`: what was checked and has no row of its own."""
    kinds = Counter(result.subject.kind for result in report.subjects if not result.grade)
    return listed([counted(kinds[kind], noun) for kind, noun in _KIND_NOUNS.items() if kinds[kind]]) or None


class Skipped(NamedTuple):
    """All that went unjudged for one reason: `28 rules (CONF, FUZZ)`, `not run`, `git and notes`, and why."""

    rules: str
    status: str
    where: str
    reason: str


def skipped(report: Report) -> list[Skipped]:
    """What was not run comes first, and what does not apply last."""
    by_reason: dict[tuple[Status, str], dict[str, list[Unchecked]]] = {}
    # What made the run incomplete is a finding already.
    told = {finding.message for finding in report.findings if finding.rule.family == "GATE"}
    for entry in report.unchecked:
        if entry.rule != "*" or sentence(entry.reason) not in told:
            by_reason.setdefault((entry.status, entry.reason), {}).setdefault(entry.subject.id, []).append(entry)
    groups = []
    for (status, reason), by_subject in by_reason.items():
        # Subjects share a line only if they miss the same rules.
        by_rules: dict[tuple[str, ...], list[str]] = {}
        for entries in by_subject.values():
            by_rules.setdefault(tuple(sorted({entry.rule for entry in entries})), []).append(_where(entries))
        for rules, places in by_rules.items():
            where = listed(list(dict.fromkeys(places)))
            groups.append(Skipped(_rules(rules), _SKIPS[status], where, wording.sentences(reason)))
    order = list(_SKIPS.values())
    return sorted(groups, key=lambda group: order.index(group.status))


def _where(entries: list[Unchecked]) -> str:
    subject = wording.name(entries[0].subject.name)
    items = dict.fromkeys(entry.item for entry in entries)
    names = [wording.name(item) for item in items if item is not None and item != entries[0].subject.name]
    return f"{subject} ({listed(names, _MAX_NAMED_ITEMS)})" if len(names) == len(items) else subject


def _rules(rules: tuple[str, ...]) -> str:
    if "*" in rules:
        return "All rules"
    if len(rules) <= _MAX_NAMED_RULES:
        return listed([rule if "-" in rule else f"{rule} rules" for rule in rules])
    families = dict.fromkeys(rule.partition("-")[0] for rule in rules)
    return f"{len(rules)} rules ({', '.join(families)})"
