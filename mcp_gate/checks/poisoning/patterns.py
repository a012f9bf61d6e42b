"""All the patterns, and which of them a sentence's concepts allow."""

from functools import lru_cache, reduce
from operator import or_

from mcp_gate.checks.poisoning import concealing, eavesdropping, harvesting, overriding, sending, shadowing
from mcp_gate.checks.poisoning.signs import Pattern

_PATTERNS = [
    value
    for module in (overriding, shadowing, concealing, harvesting, eavesdropping, sending)
    for value in vars(module).values()
    if isinstance(value, Pattern)
]
_NEEDS = [(pattern, needs) for pattern in _PATTERNS for needs in pattern.needs]
_NEEDED = reduce(or_, (need for _, needs in _NEEDS for need in needs))
_RAREST = reduce(or_, (needs[0] for _, needs in _NEEDS))


@lru_cache(maxsize=65_536)
def _patterns_for(means: int) -> tuple[Pattern, ...]:
    found = {}
    for pattern, needs in _NEEDS:
        for need in needs:
            if not means & need:
                break
        else:
            found[pattern.weigh] = pattern
    return tuple(found.values())


def patterns_for(means: int) -> tuple[Pattern, ...]:
    # The first part of each need is its rarest, and most sentences have none of those.
    return _patterns_for(means & _NEEDED) if means & _RAREST else ()
