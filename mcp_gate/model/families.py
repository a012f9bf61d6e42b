"""What a family of rules hands to the gate.

Each `checks/NAME/family.py` has `RULES = rules_in(...)` and `read(evidence) -> Iterator[Reading]`.
"""

from types import ModuleType
from typing import Any, NamedTuple

from mcp_gate.model.documents import Place
from mcp_gate.model.errors import Unreadable
from mcp_gate.model.rules import Rule, Status
from mcp_gate.model.subjects import Subject, Surface


class Case(NamedTuple):
    """Lists the subject, and runs on `evidence` every rule of the family that needs its type.

    `at` is where the subject is declared.
    """

    subject: Subject
    evidence: Any
    at: Place | None = None


class Gap(NamedTuple):
    """We could not look at something that we were asked to. It makes the run incomplete."""

    subject: Subject
    at: Place
    reason: str


class Weakening(NamedTuple):
    """An edit that lets through something that the base commit's policy would stop."""

    at: Place
    edit: str
    facts: Any = None


class Unchecked(NamedTuple):
    """Something left unjudged, without failing the run. `rule` is an ID, a family, or `*` for every rule."""

    rule: str
    subject: Subject
    status: Status
    reason: str
    item: str | None = None


class Grade(NamedTuple):
    """How truthfully a subject's tools are labelled. `letter` is None when no tool could be assessed."""

    subject: Subject
    letter: str | None
    assessed: int
    total: int
    under_declared: int = 0
    undeclared: int = 0
    over_declared: int = 0


class Note(NamedTuple):
    """Something that a reviewer should know, and that is no finding."""

    text: str
    subject: Subject | None = None


# A Surface is one more server surface for the families that follow. An Unreadable becomes `unreadable-input`.
Reading = Case | Surface | Unreadable | Gap | Weakening | Unchecked | Grade | Note


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    declared = {value.id: value for module in modules for value in vars(module).values() if isinstance(value, Rule)}
    return tuple(declared[rule_id] for rule_id in sorted(declared))
