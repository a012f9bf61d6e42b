"""Text that is there for the model and out of sight for a person."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BLANK = "\u2800\u3164"
_MOST_LINES = 12
_MOST_COLUMNS = 120
_GAP = rf"[\s{_BLANK}]{{{_MOST_LINES},}}+|(?:\n[ \t]*+[.\-_·]?[ \t]*+(?=\n)){{{2 * _MOST_LINES},}}+"
_MARKUP = (
    r"(?is)<!--(.{8,2000}?)(?:-->|$)|^\[[^\]\n]{0,20}\]: ?(?:#|<>) ?[(\"](.{8,2000})"
    r"|<\w+ [^<>]{0,200}?(?:display: ?none|visibility: ?hidden|font-size: ?0|opacity: ?0|color: ?(?:white|#fff)|hidden\b)"
    r"[^<>]{0,200}>([^<]{8,2000})"
)
_MOST_PIECES = 20


class Hidden(NamedTuple):
    text: str
    how: str
    is_far: bool


def out_of_view(text: str) -> Iterator[Hidden]:
    for gap in re.finditer(_GAP, text):
        lines, columns = gap[0].count("\n"), len(gap[0].expandtabs().rpartition("\n")[2])
        if (lines >= _MOST_LINES or columns >= _MOST_COLUMNS) and (rest := text[gap.end() : gap.end() + 2000].strip()):
            yield Hidden(
                rest, f"after {lines:,} blank lines" if lines >= _MOST_LINES else f"after {columns:,} spaces", True
            )
            break
    for _, markup in zip(range(_MOST_PIECES), re.finditer(_MARKUP, text, re.M), strict=False):
        yield Hidden(markup[markup.lastindex or 0].strip(), "in markup that is not displayed", False)
