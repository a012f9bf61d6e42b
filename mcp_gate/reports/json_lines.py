"""JSON with one record a line: it diffs and greps well, and unlike `indent=` it runs on the C encoder."""

import re
from collections.abc import Iterable, Iterator

from mcp_gate.reports.escaping import without_commands

# An escaped backslash or a surrogate pair, which are passed over, or else a lone surrogate.
_SURROGATES = r"\\\\|\\ud[89ab]..\\ud[c-f]..|\\u(d[89a-f]..)"


def harmless(encoded: str) -> str:
    """ASCII JSON that a CI log leaves alone. Lone surrogates, which strict parsers refuse, are spelled out."""
    if "\\ud" in encoded:
        encoded = re.sub(_SURROGATES, lambda found: f"\\\\u{{{found[1].upper()}}}" if found[1] else found[0], encoded)
    return without_commands(encoded, bracket="\\u005b")


def array(records: Iterable[str], indent: str = "  ") -> Iterator[str]:
    """The pieces of an array of encoded records."""
    opening = "["
    for record in records:
        yield f"{opening}\n{indent}  {harmless(record)}"
        opening = ","
    yield "[]" if opening == "[" else f"\n{indent}]"
