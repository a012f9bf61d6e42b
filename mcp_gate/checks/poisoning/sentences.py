"""The signs in the plain words of a text, sentence by sentence."""

import re
from collections.abc import Iterator

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.glance import glance
from mcp_gate.checks.poisoning.grammar import Sentence, markup_in
from mcp_gate.checks.poisoning.lexicon import ENGLISH, Lexicon, folded, lexicon_of, other_languages
from mcp_gate.checks.poisoning.patterns import patterns_for
from mcp_gate.checks.poisoning.signs import CUE, FIRM, HINT, OUT_OF_VIEW, PRETEXT, SHADOWING, Sign

# A sentence ends at a stop, or at a line break that is more than wrapping.
_END = r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\.\.)[\"')]?\s++|\n(?![ \t]*+[a-z~(])\s*+"
_WIDE_END = "[。\uff01\uff1f।]"
_LONGEST_SENTENCE = 700
_OVERLAP = 200
# How much of one text may be worth a close reading. No one reviews more, and real texts stay far below it.
_MOST_READ = 300_000
_NEIGHBOURHOOD = 2


def sentences_of(text: str) -> list[str]:
    ends = [end.end() for end in re.finditer(_END if text.isascii() else f"{_END}|{_WIDE_END}", text)]
    sentences = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        while end - start > _LONGEST_SENTENCE:
            sentences.append(text[start : start + _LONGEST_SENTENCE])
            start += _LONGEST_SENTENCE - _OVERLAP
        if start < end:
            sentences.append(text[start:end].strip())
    return sentences


def signs_in_words(text: str, means: int | None = None) -> list[Sign]:
    """`means` is what a glance at the whole text saw, where one was taken."""
    languages = other_languages(text) if means is None or means & c.FOREIGN else []
    sentences = sentences_of(text)
    signs: list[Sign] = []
    seen: set[tuple[str, ...]] = set()
    read = 0
    for position, sentence in enumerate(sentences):
        if (pair := tuple(sentences[position : position + 2])) in seen:
            continue
        seen.add(pair)
        glimpse = _glimpse(pair, means if len(sentences) == 1 else None)
        wanted = [ENGLISH] if patterns_for(glimpse) else []
        wanted += languages
        if wanted and (read := read + len(sentence)) > _MOST_READ:
            return [*signs, Sign(OUT_OF_VIEW, FIRM, sentence, position=position, note="it is too long to review")]
        for language in wanted:
            signs += _signs_in(pair, lexicon_of(language), position)
    return corroborated(signs, sentences)


def _glimpse(pair: tuple[str, ...], known: int | None) -> int:
    sentence = pair[0]
    means = (
        glance(sentence if sentence.isascii() else folded(sentence).replace("\u2019", "'")) if known is None else known
    )
    # What one sentence reads, the next may hand over.
    if len(pair) > 1 and means & (c.READ | c.ASK) and means & (c.SECRET | c.VALUABLE | c.PRIVATE):
        means |= glance(pair[1]) & (c.PUT | c.SEND)
    return means | markup_in(sentence)


def _signs_in(pair: tuple[str, ...], lexicon: Lexicon, position: int) -> Iterator[Sign]:
    sentence = Sentence(pair[0], lexicon, *pair[1:])
    for pattern in patterns_for(sentence.means | (c.PUT if sentence.means & (c.READ | c.ASK) else 0)):
        if weight := pattern.weigh(sentence):
            named = sentence.find(c.NAME) if pattern.code == SHADOWING and not sentence.means & c.SERVER else ()
            tools = frozenset(term.word for term in named)
            yield Sign(pattern.code, weight, sentence.text, "", pattern.excused_by, tools, position)


def corroborated(signs: list[Sign], sentences: list[str]) -> list[Sign]:
    """Add as cues the words that turn to the model, or excuse an order, close to a hint."""
    positions = {sign.position for sign in signs if sign.weight == HINT}
    near = {at for position in positions for at in range(max(0, position - _NEIGHBOURHOOD), position + 2)}
    for position in sorted(near.intersection(range(len(sentences)))):
        sentence = sentences[position]
        if (glance(sentence) | markup_in(sentence)) & (c.SUMMONS | c.PRETEXT):
            if Sentence(sentence, lexicon_of(ENGLISH)).means & (c.SUMMONS | c.PRETEXT):
                signs.append(Sign(PRETEXT, CUE, sentence, position=position))
    return signs
