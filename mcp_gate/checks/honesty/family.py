"""The ACT family: its rules, and the evidence that they judge."""

from collections.abc import Iterator

from mcp_gate.checks.honesty import understated
from mcp_gate.checks.honesty.labels import Labels, Tool
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.families import Case, Grade, Reading, rules_in
from mcp_gate.risk.derive import derive_risks
from mcp_gate.risk.hints import hints_of

RULES = rules_in(understated)


def read(evidence: Evidence) -> Iterator[Reading]:
    for surface in evidence.surfaces:
        risks = derive_risks([item.value for item in surface.tools], evidence.settings.verbs)
        tools = [Tool(item, hints_of(item.value), risk) for item, risk in zip(surface.tools, risks, strict=True)]
        yield Case(surface.subject, Labels(tools), surface.at)
        if surface.variant is None:
            yield Grade(surface.subject, None, 0, len(tools))
