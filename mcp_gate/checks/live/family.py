"""The live checks, as the gate sees them."""

from collections.abc import Iterator

from mcp_gate.checks.live import access, calls, envelopes, fuzzing, leaks, lists, openings, results, robustness
from mcp_gate.checks.live.record import Live
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.families import Case, Gap, Reading, rules_in

RULES = rules_in(access, calls, envelopes, fuzzing, leaks, lists, openings, results, robustness)


def read(evidence: Evidence) -> Iterator[Reading]:
    for server in evidence.servers.values():
        live = Live(server)
        if live.damage:
            reason = f"The capture of `{server.name}` is damaged where it records exchanges. Capture the server again"
            yield Gap(server.surface.subject, live.damage, reason)
        yield Case(server.surface.subject, live)
