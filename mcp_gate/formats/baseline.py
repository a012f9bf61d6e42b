"""The baseline: findings that a team has accepted for now."""

from collections.abc import Iterable
from typing import NamedTuple

from mcp_gate.formats.fields import Fields
from mcp_gate.formats.json_reader import read_json
from mcp_gate.formats.stored import BASELINE, dump
from mcp_gate.formats.text import decode
from mcp_gate.model.documents import Place
from mcp_gate.model.report import BaselineEntry

_KEYS = ("rule", "name", "subject", "item", "file", "message", "reason", "expires", "fingerprint")


class Baseline(NamedTuple):
    """Both members are keyed by fingerprint."""

    entries: dict[str, BaselineEntry]
    places: dict[str, Place]


NO_BASELINE = Baseline({}, {})


def read_baseline(file: str, data: bytes) -> Baseline:
    document = read_json(file, decode(file, data), quotable=True)
    BASELINE.require(document)
    baseline = Baseline({}, {})
    for at in Fields(document.root, ("format", "version", "findings")).elements("findings"):
        fields = Fields(at, _KEYS)
        entry = BaselineEntry(
            fingerprint=fields.required_text("fingerprint"),
            rule=fields.required_text("rule"),
            name=fields.text("name") or "",
            subject_id=fields.required_text("subject"),
            item=fields.text("item"),
            file=fields.text("file") or "",
            message=fields.text("message") or "",
            reason=fields.text("reason"),
            expires=fields.date("expires"),
        )
        baseline.entries[entry.fingerprint] = entry
        baseline.places[entry.fingerprint] = at
    return baseline


def dump_baseline(entries: Iterable[BaselineEntry]) -> str:
    ordered = sorted(entries, key=lambda entry: (entry.subject_id, entry.item or "", entry.rule, entry.fingerprint))
    members = ({**entry._asdict(), "subject": entry.subject_id} for entry in ordered)
    findings = [{key: entry[key] for key in _KEYS if entry[key] is not None} for entry in members]
    return dump({**BASELINE.header, "findings": findings})
