"""The crosswalk from our rules' concerns to entries of public standards. A mapping claims no compliance."""

from functools import cache
from typing import Any, NamedTuple

from mcp_gate.model.packaged import packaged_json
from mcp_gate.model.rules import Rule


class Standard(NamedTuple):
    id: str
    title: str


@cache
def _crosswalk() -> Any:
    return packaged_json(__package__, "crosswalk.json")


def crosswalk_version() -> str:
    return str(_crosswalk()["version"])


@cache
def _standards_of_concern(concern: str) -> tuple[Standard, ...]:
    crosswalk = _crosswalk()
    return tuple(Standard(entry, crosswalk["entries"][entry]) for entry in crosswalk["concerns"][concern])


def standards_of(rule: Rule) -> tuple[Standard, ...]:
    return _standards_of_concern(rule.concern)
