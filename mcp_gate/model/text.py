"""Other people's text, made fit to print."""

import re
from functools import cache

# Marks and letters that Python calls printable and that draw nothing: fillers and variation selectors.
_BLANK_GLYPHS = "\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef"
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


@cache
def _blank_glyph() -> re.Pattern[str]:
    return re.compile(f"[{_BLANK_GLYPHS}]")


def is_visible(text: str) -> bool:
    return text.isprintable() and (text.isascii() or not _blank_glyph().search(text))


def _shown(character: str) -> str:
    return character if is_visible(character) else _SHORT_ESCAPES.get(character, f"\\u{{{ord(character):04X}}}")


def visible(text: str) -> str:
    """One line in which every control, invisible or unpaired character is spelled out."""
    return text if is_visible(text) else "".join(map(_shown, text))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: list[str], limit: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(words: str) -> str:
    """With a capital and a full stop."""
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "…")) else ".")
