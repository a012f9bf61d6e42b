"""The DESC family: its rules, and the evidence that they judge."""

from collections.abc import Iterator

from mcp_gate.checks.description import agreement_rules, validity_rules
from mcp_gate.model.evidence import Evidence, FileKind
from mcp_gate.model.families import Reading, rules_in

RULES = rules_in(validity_rules, agreement_rules)


def read(evidence: Evidence) -> Iterator[Reading]:
    if evidence.files[FileKind.DESCRIPTION] or any(s.description_file for s in evidence.settings.servers.values()):
        from mcp_gate.checks.description.readings import readings

        yield from readings(evidence)
