"""Choosing where a server's finding is shown. A capture is seldom in a pull request's diff."""

from collections.abc import Mapping

from mcp_gate.formats.lock import locked_surfaces
from mcp_gate.model.documents import Place
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.rules import Problem
from mcp_gate.model.subjects import ItemKind, Subject, SubjectKind


class Anchors:
    def __init__(self, evidence: Evidence, declared_at: Mapping[Subject, Place]) -> None:
        self._evidence = evidence
        self._locked: dict[str, tuple[Place | None, dict[tuple[ItemKind, str], Place]]] = {}
        self._launches = {
            subject.name: at
            for subject, at in reversed(list(declared_at.items()))
            if subject.kind == SubjectKind.LAUNCH
        }

    def better_place(self, subject: Subject, problem: Problem) -> Place | None:
        """For a problem that lies in a server's capture or tool list; None leaves it there."""
        wanted = self._evidence.settings.servers.get(subject.name)
        return (wanted and wanted.at) or self._launches.get(subject.name) or self._in_lock(subject, problem)

    def _in_lock(self, subject: Subject, problem: Problem) -> Place | None:
        if subject.name not in self._locked:
            surfaces = locked_surfaces(self._evidence.proposed_lock or self._evidence.lock, subject.name)
            places = {(item.kind, item.name): item.at for surface in surfaces[:1] for item in surface.items}
            self._locked[subject.name] = (surfaces[0].at.key if surfaces else None), places
        entry, places = self._locked[subject.name]
        return places.get((problem.item.kind, problem.item.name), entry) if problem.item else entry
