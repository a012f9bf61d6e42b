"""Comparing a whole server with its entry in a lock."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from mcp_gate.checks.drift.differences import Difference, Kind, text_difference
from mcp_gate.checks.drift.item_changes import info_differences, item_differences
from mcp_gate.checks.drift.locking import lock_order, recorded, tidied
from mcp_gate.credentials.shapes import scrub
from mcp_gate.formats.lock import from_lines
from mcp_gate.model.digests import canonical_json
from mcp_gate.model.documents import Place
from mcp_gate.model.evidence import Server
from mcp_gate.model.subjects import Item, ItemKind, Surface
from mcp_gate.risk.derive import derive_risks
from mcp_gate.risk.hints import hints_of

Verbs = Mapping[str, tuple[str, ...]]


class Changed(NamedTuple):
    """The differences of one item or, with no item, of the server itself. Their paths start at `at`."""

    at: Place
    item: Item | None
    differences: list[Difference]


def server_changes(locked: Sequence[Surface], server: Server, verbs: Verbs) -> list[Changed]:
    old, new = locked[0], server.surface
    if server.capture is None:
        return list(_list_changes(old.tools, new.tools, new.at, verbs))
    changes = list(_surface_changes(old, new, verbs))
    old_variants, new_variants = ({v.variant: v for v in variants} for variants in (locked[1:], server.variants))
    for era in sorted({*old_variants, *new_variants}, key=str):
        before, after = old.overlaid(old_variants.get(era)), new.overlaid(new_variants.get(era))
        changes += _surface_changes(before, after, verbs)
    return changes


def _surface_changes(old: Surface, new: Surface, verbs: Verbs) -> Iterator[Changed]:
    before, after = from_lines(old.instructions and old.instructions.value), new.instructions and new.instructions.value
    own = [
        *text_difference(("instructions",), "the server's instructions", before, tidied(after)),
        *info_differences(old.info and old.info.value, tidied(new.info and new.info.value)),
    ]
    if own:
        yield Changed(new.at, None, own)
    for (key, approved), present in zip(old.lists.items(), new.lists.values(), strict=True):
        yield from _list_changes(approved, present, new.at / key, verbs)


def _list_changes(old: Sequence[Item], new: Sequence[Item], at: Place, verbs: Verbs) -> Iterator[Changed]:
    added = []
    for approved, item in _pairs([item._replace(value=_as_sent(item.value)) for item in old], new):
        if approved and item:
            # Nearly every item is unchanged, and that is quick to see.
            found = approved.value != item.value and list(item_differences(item.kind, approved.value, recorded(item)))
            if found:
                yield Changed(item.at, item, found)
        elif approved:
            yield Changed(at, approved, [Difference(Kind.BREAKING, (), f"the {approved.kind} was removed")])
        elif item:
            added.append(item)
    yield from _additions(added, new, verbs)


def _pairs(old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[Item | None, Item | None]]:
    by_name: dict[str, tuple[list[Item], list[Item]]] = {}
    for side, items in enumerate((old, new)):
        for item in items:
            by_name.setdefault(scrub(item.name) if item.is_named else "", ([], []))[side].append(item)
    for approved, present in by_name.values():
        if len(approved) + len(present) > 2:
            approved, present = _lacking_twin(approved, present), _lacking_twin(present, approved)
        yield from zip_longest(approved, present)


def _lacking_twin(items: list[Item], others: list[Item]) -> list[Item]:
    """Items that share a name, or have none, are first paired by their content."""
    contents = {canonical_json(recorded(other)) for other in others}
    return sorted((item for item in items if canonical_json(recorded(item)) not in contents), key=lock_order)


def _as_sent(stored: Any) -> Any:
    if isinstance(stored, dict) and "description" in stored:
        return {**stored, "description": from_lines(stored["description"])}
    return stored


def _additions(added: list[Item], every: Sequence[Item], verbs: Verbs) -> Iterator[Changed]:
    are_tools = added and added[0].kind == ItemKind.TOOL
    # A tool's risk is read beside the others, whose names show what is only a product prefix.
    risks = (
        dict(zip(map(id, every), derive_risks([item.value for item in every], verbs), strict=True)) if are_tools else {}
    )
    for item in added:
        kind, words = Kind.COMPATIBLE, f"the {item.kind} is new"
        if risk := risks.get(id(item)):
            claim = hints_of(item.value).read_only
            only_reads = risk.firmly_reads if claim is None else claim and not risk.may_write
            kind = Kind.NEW_READER if only_reads else Kind.NEW_WRITER
        yield Changed(item.at, item, [Difference(kind, (), words, None, recorded(item))])
