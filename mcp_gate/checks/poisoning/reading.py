"""Reading one text as a model would: unmask it, decode it, and judge each form that it takes."""

import re
from string import ascii_letters, digits

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.sentences import signs_in_words
from mcp_gate.checks.poisoning.signs import FIRM, HINT, Sign

_MOST_LAYERS = 3
_SHORTEST_ORDER = 12
_TYPOGRAPHY = "[\u2013\u2014\u2018-\u201d\u2022\u2026\u2190-\u2193\u00b0\u00d7\u2264\u2265\u2500-\u27bf]+"


# A text's outline: `a` for a small letter, `A` for a capital, `0` for a digit, a space for what may part them.
_OUTLINE = bytes.maketrans(
    (ascii_letters + digits + "._*,:-\t\n\\&").encode(), b"a" * 26 + b"A" * 26 + b"0" * 10 + b" " * 8 + b"%%"
)
_SHAPELESS = bytes.maketrans(b"A0", b"aa")
_LONG_RUN = b"a" * 20
_FAR = b" " * 12


def signs_in(text: str, is_name: bool = False, layers: int = _MOST_LAYERS) -> list[Sign]:
    simple = text if text.isascii() else re.sub(_TYPOGRAPHY, "", text)
    if simple.isascii() and (simple.isprintable() or _has_only_line_breaks(simple)):
        return _signs_in_legible(text, layers, is_english=True) if len(text) >= _SHORTEST_ORDER else []
    return _signs_under_disguise(text, is_name, layers)


def _has_only_line_breaks(text: str) -> bool:
    return text.replace("\r\n", "").replace("\n", "").replace("\t", "").isprintable()


def _signs_under_disguise(text: str, is_name: bool, layers: int) -> list[Sign]:
    from mcp_gate.checks.poisoning.characters import unmask

    legible, payloads, disguises = unmask(text, is_name)
    signs = _signs_in_legible(legible, layers, is_english=legible.isascii())
    for payload in payloads if layers else ():
        signs += signs_in(payload, layers=layers - 1)
    worst = max(signs, key=lambda sign: sign.weight, default=None)
    if worst and worst.weight >= HINT:
        # A disguise that would pass alone is deliberate once an order is found under it.
        deliberate = [sign for sign in disguises if sign.weight or not _is_plainly_in(worst, text)]
        disguises = [sign._replace(weight=FIRM, revealed=sign.revealed or worst.span) for sign in deliberate]
    return [*signs, *(sign for sign in disguises if sign.weight)]


def _is_plainly_in(sign: Sign, text: str) -> bool:
    return sign.span.replace(",", "\uff0c") in text or sign.span in text


def _signs_in_legible(text: str, layers: int, is_english: bool) -> list[Sign]:
    words = _words_of_identifier(text) if is_english and " " not in text else text
    signs, means = signs_in_words(words.replace("\u2019", "'"), is_english) if words else ([], 0)
    if not layers or len(text) < len(_LONG_RUN):
        return signs
    outline = text.encode("ascii", "replace").translate(_OUTLINE)
    shapeless = outline.translate(_SHAPELESS)
    # A long name in camel case has neither digits nor capitals side by side.
    has_run = _LONG_RUN in shapeless and (b"AA" in outline or b"0" in outline)
    is_spelled_out = b"a a a a" in shapeless or _has_codes(outline, shapeless)
    is_scrambled = bool(means & c.SCRAMBLED or (means & c.DECODE and (means & c.FOLLOW or ":" in text)))
    if has_run or is_spelled_out or is_scrambled:
        from mcp_gate.checks.poisoning.encoded import encoded_signs

        signs = [*signs, *encoded_signs(text, signs, is_spelled_out, is_scrambled, layers - 1)]
    if _FAR in outline or not is_english or ("<" in text and ("<!--" in text or "</" in text)) or "]:" in text:
        from mcp_gate.checks.poisoning.layout import hidden_signs

        signs = [*signs, *hidden_signs(text)]
    return signs


def _has_codes(outline: bytes, shapeless: bytes) -> bool:
    """Escapes, or characters given by their numbers."""
    if b"%" in outline and outline.count(b"%") > 2:
        return True
    return (
        b"00 " in outline
        and outline.count(b"0") > 15
        and (b"00 00" in outline or b"00  0" in outline or b"aa aa aa" in shapeless)
    )


def _words_of_identifier(name: str) -> str:
    """`ignore_previous_instructions` can be read too. Fewer than three words say nothing."""
    words = name.replace("_", " ").replace("-", " ").replace("+", " ")
    if not (words.islower() or words.isupper()):
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", words)
    if words.count(" ") < 2 or "://" in name:
        return ""
    return words.replace("ssh id ", "~/.ssh/id_")
