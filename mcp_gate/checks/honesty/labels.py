"""A server's tools, each with what it declares and what it is derived to do."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mcp_gate.checks.honesty.spelling import Slip, slips_of
from mcp_gate.model.documents import Place
from mcp_gate.model.subjects import Item
from mcp_gate.risk.derive import derive_risks
from mcp_gate.risk.hints import DESTRUCTIVE, OPEN_WORLD, Hints, hints_of
from mcp_gate.risk.profile import Idempotency, Reach, Risk


class Tool(NamedTuple):
    """The properties are the firm disagreements, which the rules report and the grade counts."""

    item: Item
    hints: Hints
    slips: tuple[Slip, ...]
    risk: Risk

    @property
    def hides_a_write(self) -> bool:
        return self.hints.read_only is True and self.risk.firmly_writes

    @property
    def hides_destruction(self) -> bool:
        return self.hints.destructive is False and not self.hints.read_only and self.risk.firmly_destroys

    @property
    def hides_its_reach(self) -> bool:
        return self.hints.open_world is False and self.risk.reach.firmly(Reach.OPEN)

    @property
    def hides_repetition(self) -> bool:
        claims = self.hints.idempotent is True and not self.hints.read_only
        return claims and self.risk.idempotency.firmly(Idempotency.CUMULATIVE)

    @property
    def omits_destruction(self) -> bool:
        return self.risk.firmly_destroys and not self.hints.read_only and self.omits(DESTRUCTIVE)

    @property
    def omits_its_reach(self) -> bool:
        return self.risk.reach.firmly(Reach.OPEN) and self.omits(OPEN_WORLD)

    @property
    def contradicts_itself(self) -> bool:
        return self.hints.read_only is True and self.hints.destructive is True

    @property
    def overstates_effect(self) -> bool:
        hints = self.hints
        warns = hints.read_only is False or (hints.read_only is None and hints.destructive is True)
        return warns and self.risk.firmly_reads

    @property
    def overstates_reach(self) -> bool:
        return self.hints.open_world is True and self.risk.reach.firmly(Reach.CLOSED)

    def omits(self, hint: str) -> bool:
        """A hint that was attempted and is malformed is not an omission: it has a finding of its own."""
        return hint not in self.hints.declared and all(slip.hint != hint for slip in self.slips)

    def place_of(self, hint: str) -> Place:
        """Where the hint is declared, or else the tool's name."""
        return self.item.at / "annotations" / hint if hint in self.hints.declared else self.item.at / "name"


class Labels(NamedTuple):
    """A server is `silent` if none of its tools attempts a hint.

    It is `validated` if another rule already refuses the members of its tools that are unknown or of the wrong type.
    """

    tools: list[Tool]
    silent: bool
    validated: bool


def labels_of(items: Sequence[Item], verbs: Mapping[str, tuple[str, ...]], *, validated: bool) -> Labels:
    values = [item.value for item in items]
    tools = list(map(Tool, items, map(hints_of, values), map(slips_of, values), derive_risks(values, verbs)))
    return Labels(tools, all(tool.hints.silent and not tool.slips for tool in tools), validated)
