"""What an unquoted scalar means in YAML 1.2's core schema, where `on`, `no` and `2026-07-28` are strings."""

import re
from typing import Any

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]++)"
    r"|(?P<prefixed>0o[0-7]++|0x[0-9a-fA-F]++)"
    r"|(?P<real>[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_MAX_DIGITS = 1000


def plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if not number:
        return text
    if len(text) > _MAX_DIGITS:
        return float("inf")
    if number.lastgroup == "special":
        return float(text.replace(".", ""))
    return float(text) if number.lastgroup == "real" else int(text, 10 if number.lastgroup == "decimal" else 0)
