"""A quick look at a text's words. It may see concepts that are not there, and never misses one that is."""

import re
from functools import cache, reduce
from operator import or_
from string import ascii_letters, digits

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.lexicon import ENGLISH, lexicon_of, markers

# Letters in lower case, digits and a few telling signs stay. All else parts words.
_KEPT = (ascii_letters + digits + "@%&\\").encode()
_WORDS_ONLY = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()
_CLUES = {"file_clue": c.SECRET_FILE, "address_clue": c.ADDRESS, "command_clue": c.COMMAND}
_SHORTEST_OPAQUE = 16
_MOST_REMEMBERED = 200_000
_ANCHOR = c.FOREIGN << 1


class _Meanings(dict[bytes, int]):
    """The concepts of each word met so far."""

    def __init__(self) -> None:
        self.lexicon = lexicon_of(ENGLISH)
        # A phrase is filed under its longest word, which is likely to be its rarest.
        self.phrases: dict[str, list[tuple[tuple[str, ...], int]]] = {}
        for first, endings in self.lexicon.phrases.items():
            for rest, concepts in endings.items():
                words = (first, *rest)
                self.phrases.setdefault(max(words, key=len), []).append((words, concepts))
        self.anchors: dict[bytes, list[tuple[tuple[bytes, ...], int]]] = {}

    def __missing__(self, raw: bytes) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        word = raw.decode()
        means = self[raw] = self._of_word(raw, word) if word.isalpha() else self._of_other(word)
        return means

    def _of_word(self, raw: bytes, word: str) -> int:
        lexicon, phrases = self.lexicon, self.phrases
        stem = lexicon.stem(word)
        means = lexicon.words.get(word, 0) | lexicon.words.get(stem, 0)
        if word in phrases or stem in phrases:
            means |= _ANCHOR
            self.anchors[raw] = [
                (tuple(_common_start(part) for part in parts), concepts)
                for key in {word, stem}
                for parts, concepts in phrases.get(key, ())
            ]
        for name, concept in _CLUES.items():
            if word in lexicon.clues[name]:
                means |= concept
        if word in markers():
            means |= c.FOREIGN
        return means | c.OPAQUE if len(word) >= _SHORTEST_OPAQUE else means

    def _of_other(self, word: str) -> int:
        means = self.lexicon.words.get(word, 0)
        if "@" in word or re.search(r"^\d{3}|^0x|\d{7}|^[a-z]{2}\d\d\w{8}|^bc1", word):
            means |= c.ADDRESS
        if len(word) >= _SHORTEST_OPAQUE or word.count("%") > 1:
            means |= c.OPAQUE
        if word in self.lexicon.clues["file_clue"]:
            means |= c.SECRET_FILE
        if re.search(r"[@%&\\]", word):
            return reduce(or_, (self[part.encode()] for part in re.split(r"[@%&\\]", word) if part), means)
        return means


def _common_start(word: str) -> bytes:
    """What every regular form of the word begins with."""
    return b" " + (word.removesuffix("e").removesuffix("y") if len(word) > 3 else word).encode()


_meanings = cache(_Meanings)


def glance(text: str) -> int:
    meanings = _meanings()
    line = text.encode("ascii", "replace").replace(b"n't", b"nt").translate(_WORDS_ONLY)
    words = line.split()
    means = reduce(or_, map(meanings.__getitem__, words), 0)
    if means & _ANCHOR:
        line = b" " + line
        for word in meanings.anchors.keys() & words:
            for parts, concepts in meanings.anchors[word]:
                if concepts & ~means and all(map(line.__contains__, parts)):
                    means |= concepts
    if "_" in text:
        means |= c.NAME | (c.SECRET if b" key" in line else 0)
    elif means & c.WHEN and re.search("[a-z][A-Z]", text):
        means |= c.NAME
    return means & ~_ANCHOR
