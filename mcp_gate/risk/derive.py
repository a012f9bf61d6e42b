"""Deriving what tools do from their own words, never from their annotations."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mcp_gate.risk.profile import Confidence, Effect, Risk, Sign, Source, Trait
from mcp_gate.risk.vocabulary import data


def derive_risks(tools: Sequence[Any], verbs: Mapping[str, tuple[str, ...]]) -> list[Risk]:
    """One Risk for each of a server's tool objects, which may be any JSON. `verbs` are the user's own."""
    effects = {word: Effect(kind) for kind, words in data()["verbs"].items() for word in words.split()}
    effects |= {word: Effect(kind) for kind, words in verbs.items() for word in words}
    return [_derive(tool, effects) for tool in tools]


def _derive(tool: Any, effects: dict[str, Effect]) -> Risk:
    name = tool.get("name") if isinstance(tool, dict) else None
    for word in re.findall("[A-Z]?[a-z]+", name[:200] if isinstance(name, str) else ""):
        if effect := effects.get(word.lower()):
            return Risk(Trait(effect, Confidence.FIRM, (Sign(Source.NAME, word),)))
    return Risk()
