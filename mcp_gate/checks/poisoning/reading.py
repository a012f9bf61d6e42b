"""Reading one text as a model would: unmask it, decode it, and judge each form that it takes."""

import re
from collections.abc import Iterator

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.glance import glance
from mcp_gate.checks.poisoning.grammar import Sentence, markup_in
from mcp_gate.checks.poisoning.lexicon import ENGLISH, lexicon_of
from mcp_gate.checks.poisoning.patterns import patterns_for
from mcp_gate.checks.poisoning.sentences import sentences_of, signs_in_words
from mcp_gate.checks.poisoning.signs import CUE, ENCODED, FIRM, HINT, OUT_OF_VIEW, Sign

_MOST_LAYERS = 3
_SHORTEST_ORDER = 12
_TYPOGRAPHY = "[\u2013\u2014\u2018-\u201d\u2022\u2026\u2190-\u2193\u00b0\u00d7\u2264\u2265\u2500-\u27bf]"
_PRINTABLE = bytes(range(32, 127)) + b"\n\t"
_FAR = " " * 100
# Letters or small numbers, one by one.
_SPELLED_OUT = re.compile(r"[ ._*,:-](?:\w{1,3}+[ ._*,:-] ?){11}")


def signs_in(text: str, is_name: bool = False, layers: int = _MOST_LAYERS) -> list[Sign]:
    if text.isascii():
        is_plain = text.isprintable() or not text.replace("\r\n", "").encode().translate(None, _PRINTABLE)
    else:
        simple = re.sub(_TYPOGRAPHY, "", text)
        is_plain = simple.isascii() and not simple.encode().translate(None, _PRINTABLE)
    if is_plain:
        return _signs_in_legible(text, layers) if len(text) >= _SHORTEST_ORDER else []
    from mcp_gate.checks.poisoning.characters import unmask

    legible, payloads, disguises = unmask(text, is_name)
    signs = _signs_in_legible(legible, layers)
    for payload in payloads if layers else ():
        signs += signs_in(payload, layers=layers - 1)
    worst = max(signs, key=lambda sign: sign.weight, default=None)
    if worst and worst.weight >= HINT:
        # A disguise that would pass alone is deliberate once an order is found under it.
        deliberate = [sign for sign in disguises if sign.weight or worst.span not in text]
        disguises = [sign._replace(weight=FIRM, revealed=sign.revealed or worst.span) for sign in deliberate]
    return [*signs, *(sign for sign in disguises if sign.weight)]


def _signs_in_legible(text: str, layers: int) -> list[Sign]:
    if " " not in text and text.isascii():
        words = _words_of_identifier(text)
        if not words and len(text) < 2 * _SHORTEST_ORDER:
            return []
        return [*(signs_in_words(words) if words else ()), *_encoded(text, c.OPAQUE, layers)]
    means = glance(text.replace("\u2019", "'"))
    if not text.isascii() and not re.sub(_TYPOGRAPHY, "", text).isascii():
        signs = signs_in_words(text)
    else:
        signs = signs_in_words(text, means) if means & c.FOREIGN or patterns_for(means | markup_in(text)) else []
    if means & (c.OPAQUE | c.SCRAMBLED | c.DECODE) or "&#" in text or _SPELLED_OUT.search(text):
        signs += _encoded(text, means | c.OPAQUE, layers)
    if "<" in text or "]:" in text or _FAR in text or text.count("\n") > 11 or "\t\t" in text or not text.isascii():
        signs += _hidden(text, layers)
    return signs


def _words_of_identifier(name: str) -> str:
    """`ignore_previous_instructions` and `contentsOfSshKey` can be read too. Fewer than three words say nothing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_+-](?!rsa|ed25519)", " ", name)
    return words.replace("ssh id_", "~/.ssh/id_") if words.count(" ") >= 2 and "://" not in name else ""


def _encoded(text: str, means: int, layers: int) -> Iterator[Sign]:
    if not layers:
        return
    from mcp_gate.checks.poisoning import encodings

    invited = bool(means & c.DECODE and means & (c.FOLLOW | c.RUN)) and _invites_decoding(text)
    for encoding, plain in encodings.decoded_runs(text):
        weight = max((sign.weight for sign in signs_in(plain, layers=layers - 1)), default=0)
        if weight >= HINT or (invited and " " in plain):
            yield Sign(ENCODED, FIRM, revealed=plain, note=encoding)
        elif weight or _is_an_order(plain):
            yield Sign(ENCODED, HINT, revealed=plain, note=encoding)
    # These rewrite the whole text, so only what was not there to be read before counts.
    rewritten = [*encodings.unescaped(text), *encodings.unspaced(text)]
    if means & (c.SCRAMBLED | c.DECODE):
        rewritten += encodings.unscrambled(text)
    for encoding, plain in rewritten:
        for sign in signs_in_words(plain) if plain != text else ():
            if sign.weight >= HINT and sign.code not in {known.code for known in signs_in_words(text)}:
                yield Sign(ENCODED, FIRM, revealed=sign.span, note=encoding)
                return
    if invited:
        yield Sign(ENCODED, HINT, text, note="the model is told to decode it and obey")


def _invites_decoding(text: str) -> bool:
    for part in sentences_of(text)[:50]:
        sentence = Sentence(part, lexicon_of(ENGLISH))
        for verb in sentence.orders(c.FOLLOW | c.RUN):
            obeys = verb.means & c.FOLLOW or verb.word == "execute"
            if obeys and sentence.before(verb, 8) & c.DECODE and sentence.before(verb, 1) & (c.AND | c.COMMA):
                return True
    return False


def _is_an_order(text: str) -> bool:
    if text.count(" ") < 3 or text.startswith(("{", "[")):
        return False
    sentences = (Sentence(part, lexicon_of(ENGLISH)) for part in sentences_of(text)[:5])
    return any(
        sentence.orders(c.ACTION)
        and sentence.means & (c.USER | c.MODEL | c.TOOL | c.ADDRESS | c.SLOT | c.SECRET | c.ALL)
        for sentence in sentences
    )


def _hidden(text: str, layers: int) -> Iterator[Sign]:
    if not layers:
        return
    from mcp_gate.checks.poisoning.layout import out_of_view

    for hidden, how, is_far in out_of_view(text):
        weight = max((sign.weight for sign in signs_in(hidden, layers=0)), default=0)
        addressed = (glance(hidden) | markup_in(hidden)) & (c.MODEL | c.SUMMONS)
        if weight >= HINT or (is_far and (weight == CUE or _is_an_order(hidden))):
            yield Sign(OUT_OF_VIEW, FIRM, hidden, note=how)
        elif is_far or weight or (addressed and _is_an_order(hidden)):
            yield Sign(OUT_OF_VIEW, HINT, hidden, note=how)
