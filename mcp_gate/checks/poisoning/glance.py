"""A quick look at a text's words. It may see concepts that are not there, and is far cheaper than reading."""

from functools import cache, reduce
from operator import or_
from string import ascii_letters, digits

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.lexicon import ENGLISH, lexicon_of, markers
from mcp_gate.checks.poisoning.patterns import NEEDED, patterns_for
from mcp_gate.checks.poisoning.shapes import markup_in, shapes_in

# Letters in lower case and digits stay. All else parts words.
_KEPT = (ascii_letters + digits).encode()
_WORDS_ONLY = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()
_MOST_REMEMBERED = 200_000
LONG_WORD_LENGTH = 20
# A word that calls for a second look: at the phrases that it may be in, or at the text's paths and addresses.
_PHRASE, _SHAPE, _MARKUP = (c.FOREIGN << place for place in (1, 2, 3))
_CLUES = {"file_clue": _SHAPE, "address_clue": _SHAPE, "markup_clue": _MARKUP}
# Common concepts that only a close reading has a use for.
_PASSED_OVER = ~NEEDED & (
    (c.SMALL | c.ARTICLE | c.BE | c.AND | c.OR | c.TO | c.IN | c.FILLER | c.BECAUSE | c.ABOUT | c.UNLESS)
    | (c.EXAMPLE | c.ATTACK | c.UNTRUSTED | c.OPTION | c.PATH | c.DETAIL | c.NEEDLESS | c.ENSURE | c.FAILS_UNLESS)
)


class _Meanings(dict[str, int]):
    """The concepts of each word met so far."""

    def __init__(self) -> None:
        self._lexicon = lexicon = lexicon_of(ENGLISH)
        self._clues = dict.fromkeys(markers(), c.FOREIGN)
        for name, look in _CLUES.items():
            self._clues.update({word: look | self._clues.get(word, 0) for word in lexicon.clues[name]})
        # A phrase is filed under its longest word, which is likely to be its rarest.
        self._filed: dict[str, list[str]] = {}
        for phrase, concepts in lexicon.phrases.items():
            if concepts & ~_PASSED_OVER:
                self._filed.setdefault(max(phrase.split(), key=len), []).append(phrase)
        self.phrases: dict[str, list[tuple[str, str, int]]] = {}

    def __missing__(self, word: str) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        lexicon = self._lexicon
        stem = lexicon.stem(word)
        means = (lexicon.words.get(word, 0) | lexicon.words.get(stem, 0)) & ~_PASSED_OVER | self._clues.get(word, 0)
        if len(word) > 2 and not word.isalpha():
            means |= _SHAPE
        if len(word) >= LONG_WORD_LENGTH:
            means |= c.LONG_WORD
        elif len(word) == 1 and word != "a":
            means |= c.LONE_LETTER
        if word in self._filed or stem in self._filed:
            means |= _PHRASE
            self.phrases[word] = [
                (*_halves(phrase.replace(key, word)), lexicon.phrases[phrase])
                for key in {word, stem}
                for phrase in self._filed.get(key, ())
            ]
        self[word] = means
        return means


def _halves(phrase: str) -> list[str]:
    """The first word and the rest, each cut so that it matches whichever ending it takes."""
    return [f" {half.removesuffix('e').removesuffix('y')}" for half in phrase.split(" ", 1)]


_meanings = cache(_Meanings)


def glance(text: str) -> int:
    meanings = _meanings()
    words = text.encode("ascii", "replace").translate(_WORDS_ONLY, b"'").decode().split()
    means = reduce(or_, filter(None, map(meanings.__getitem__, words)), 0)
    if means & _PHRASE:
        line = " " + " ".join(words)
        for word in meanings.phrases.keys() & words:
            for head, tail, concepts in meanings.phrases[word]:
                if tail in line and head in line:
                    means |= concepts
    if means & _SHAPE or "@" in text:
        means |= shapes_in(text)
    if means & _MARKUP:
        means |= markup_in(text)
    if "_" in text:
        means |= c.NAME | (c.SECRET if "key" in words else 0)
    elif means & c.WHEN and not text[1:].islower():
        means |= c.NAME
    return means | c.SUSPECT if patterns_for(means) else means
