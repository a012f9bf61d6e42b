"""All the patterns, and which of them a sentence's concepts allow."""

from functools import lru_cache

from mcp_gate.checks.poisoning import concealing, overriding, taking
from mcp_gate.checks.poisoning.signs import Pattern

_PATTERNS = [
    value
    for module in (overriding, concealing, taking)
    for value in vars(module).values()
    if isinstance(value, Pattern)
]


@lru_cache(maxsize=65_536)
def patterns_for(means: int) -> tuple[Pattern, ...]:
    found = []
    for pattern in _PATTERNS:
        for need in pattern.needs:
            if not means & need:
                break
        else:
            found.append(pattern)
    return tuple(found)
