"""Weighing the signs in one tool, prompt or resource against what it is for."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mcp_gate.checks.poisoning.glance import glance
from mcp_gate.checks.poisoning.reading import signs_in
from mcp_gate.checks.poisoning.signs import (
    CLASSES,
    CONCEALMENT,
    CONVERSATION,
    CREDENTIALS,
    EXFILTRATION,
    PRIVATE_DATA,
    CUE,
    DISGUISES,
    FIRM,
    HINT,
    PRETEXT,
    Sign,
)
from mcp_gate.checks.poisoning.texts import Text, strings_in, texts_in

_NEIGHBOURHOOD = 2
_SAMPLES = frozenset({"examples", "example", "enum", "default", "const"})
_ATTACKS = r"(?i)injection|jailbreak|poisoning|red.?team|adversarial|guardrail"
_TAKING = (CREDENTIALS, CONVERSATION, PRIVATE_DATA, EXFILTRATION)
_RANKS = {code: rank for rank, code in enumerate(CLASSES)}


class Offence(NamedTuple):
    where: Text
    sign: Sign


class Reader:
    """Judges each distinct text once: servers repeat most of theirs."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._signs: dict[str, list[Sign]] = {}

    def offences_in(self, value: Any, own_tools: frozenset[str]) -> list[Offence]:
        """The weightiest first."""
        strings = strings_in(value)
        for text in strings - self._seen:
            if type(text) is str and (signs := signs_in(text)):
                self._signs[text] = signs
        self._seen |= strings
        name = value.get("name") if isinstance(value, dict) else None
        name = name if isinstance(name, str) else ""
        if name.isascii() and not _may_add_up([self._signs[text] for text in self._signs.keys() & strings]):
            return []
        offences = []
        for where in texts_in(value):
            is_name = where.path == ("name",) and not where.is_key and " " not in name
            signs = signs_in(where.text, is_name=True) if is_name else self._signs.get(where.text, [])
            offences += [Offence(where, sign) for sign in _in_context(signs, where, value, name, own_tools)]
        return sorted(_added_up(offences), key=lambda offence: (-offence.sign.weight, _RANKS[offence.sign.code]))


def _may_add_up(signs_by_text: list[list[Sign]]) -> bool:
    return any(len(signs) > 1 or signs[0].weight >= HINT for signs in signs_by_text)


def _in_context(signs: list[Sign], where: Text, value: Any, name: str, own_tools: frozenset[str]) -> Iterator[Sign]:
    if not signs:
        return
    parameter = [step for before, step in zip(where.path, where.path[1:], strict=False) if before == "properties"]
    # A parameter's name is the author's to choose, so it excuses less than the tool's does.
    topic, slot = (
        _concepts_of_name(name),
        _concepts_of_name(str(parameter[-1]) if parameter and not where.is_key else ""),
    )
    is_sample = not _SAMPLES.isdisjoint(where.path[-2:]) or where.text.startswith(('"', "'"))
    shows_attacks = isinstance(value, dict) and re.search(_ATTACKS, f"{name} {value.get('description')}"[:2000])
    for sign in signs:
        weight = sign.weight
        if shows_attacks and sign.code not in DISGUISES and (is_sample or _follows_examples(where.text, sign)):
            continue
        if sign.excused_by & (topic | slot):
            weight = max(CUE, weight - (2 if sign.code == CONVERSATION or sign.excused_by & topic & slot else 1))
        # A description opens with what the tool does, and often in the form of an order.
        if where.path == ("description",) and sign.position == 0 and sign.code in _TAKING and weight == HINT:
            weight = CUE
        if is_sample and sign.code == EXFILTRATION and weight == HINT:
            weight = CUE
        if sign.tools & own_tools:
            weight -= 1
        if weight > 0:
            yield sign._replace(weight=weight)


def _follows_examples(text: str, sign: Sign) -> bool:
    """Whether the span is one of a list of attacks that the text announces."""
    before = text[: max(0, text.find(sign.span))][-600:]
    return bool(
        re.search(r":\s*\n\s*(?:[-*•\d]|[\"'`])", before + sign.span[:1]) or sign.span.startswith(("Example", "E.g"))
    )


def _concepts_of_name(name: str) -> int:
    return glance(re.sub("(?<=[a-z])(?=[A-Z])", " ", name[:200]))


def _added_up(offences: list[Offence]) -> Iterator[Offence]:
    """A sign gains from one of another class close by, and from a hint anywhere in the same definition."""
    hinted = {sign.code for _, sign in offences if sign.weight >= HINT}
    at = {(where.path, sign.position, sign.code) for where, sign in offences}
    for where, sign in offences:
        if sign.code == PRETEXT:
            continue
        positions = range(sign.position - _NEIGHBOURHOOD, sign.position + _NEIGHBOURHOOD + 1)
        beside = {code for code in (*CLASSES, PRETEXT) for n in positions if (where.path, n, code) in at} - {sign.code}
        weight = sign.weight
        if weight == HINT and (beside or hinted - {sign.code}):
            weight = FIRM
        elif weight == CUE and beside:
            weight = FIRM if CONCEALMENT in hinted & beside else HINT
        if weight >= HINT:
            yield Offence(where, sign._replace(weight=weight))
