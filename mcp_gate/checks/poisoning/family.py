"""SEC-006, and the evidence that it judges."""

from collections.abc import Iterator

from mcp_gate.checks.poisoning import planted
from mcp_gate.checks.poisoning.weighing import Reader
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.families import Case, Reading, rules_in
from mcp_gate.protocol.answers import failed_lists

RULES = rules_in(planted)


def read(evidence: Evidence) -> Iterator[Reading]:
    reader = Reader()
    for surface in evidence.surfaces:
        own_tools = frozenset(tool.name.lower() for tool in surface.tools)
        failed = failed_lists(surface.at.value)
        yield Case(surface.subject, planted.Shown(surface, own_tools, reader, failed), surface.at)
