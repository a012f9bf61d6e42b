"""Every family of rules. A family is imported only when there is something for it to judge."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from mcp_gate.gate import own_rules
from mcp_gate.model.errors import UsageError, suggestion
from mcp_gate.model.evidence import Evidence, FileKind
from mcp_gate.model.families import Reading, rules_in
from mcp_gate.model.rules import GATE_FAMILY, Rule
from mcp_gate.model.text import shorten

_FILE_READERS = ("description", "launch", "scripts")


class Family(Protocol):
    RULES: tuple[Rule, ...]

    def read(self, evidence: Evidence) -> Iterator[Reading]: ...


# In running order: descriptions come first, because the tools that they describe are judged by the next three.
_HAS_WORK: dict[str, Callable[[Evidence], object]] = {
    "description": lambda evidence: evidence.files[FileKind.DESCRIPTION] or evidence.settings.servers,
    "honesty": lambda evidence: evidence.surfaces,
    "poisoning": lambda evidence: evidence.surfaces,
    "definitions": lambda evidence: evidence.surfaces,
    "live": lambda evidence: evidence.servers,
    "drift": lambda evidence: evidence.lock or (evidence.servers and evidence.settings.select),
    "launch": lambda evidence: evidence.files[FileKind.CLIENT_CONFIG] or evidence.files[FileKind.WORKFLOW],
    "scripts": lambda evidence: evidence.files[FileKind.WORKFLOW],
}


def _family(name: str) -> Family:
    return cast(Family, import_module(f"mcp_gate.checks.{name}.family"))


def families_for(evidence: Evidence) -> Iterator[tuple[Family, bool]]:
    """Each family that has work, and whether it has files of its own to read."""
    for name, has_work in _HAS_WORK.items():
        if has_work(evidence):
            yield _family(name), name in _FILE_READERS


@cache
def all_rules() -> dict[str, Rule]:
    rules = [*rules_in(own_rules), *(rule for name in _HAS_WORK for rule in _family(name).RULES)]
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.id)}


def find_rule(word: str) -> Rule | None:
    """By ID or by name, in any case."""
    rules = all_rules()
    return rules.get(word.upper()) or next((rule for rule in rules.values() if rule.name == word.lower()), None)


def resolve_rules(word: str, gate_too: bool = False) -> frozenset[str]:
    """The IDs that an ID, a name or a family stands for."""
    rules = all_rules().values()
    found = [named] if (named := find_rule(word)) else [rule for rule in rules if rule.family == word.upper()]
    if not found:
        known = {spelling for rule in rules for spelling in (rule.id, rule.name, rule.family)}
        hint = suggestion(word, sorted(known)) or " `mcp-gate rules` lists them."
        raise UsageError(f"unknown rule `{shorten(word, 60)}`.{hint}")
    if found[0].family == GATE_FAMILY and not gate_too:
        raise UsageError(
            "GATE rules always run and cannot be ignored, lowered or accepted: mend the file or exclude it"
        )
    return frozenset(rule.id for rule in found)
