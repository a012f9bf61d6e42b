"""Choosing where a server's finding is shown. A capture is seldom in a pull request's diff."""

from collections.abc import Mapping

from mcp_gate.model.documents import Place
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.rules import Problem
from mcp_gate.model.subjects import Subject, SubjectKind


class Anchors:
    def __init__(self, evidence: Evidence, declared_at: Mapping[Subject, Place]) -> None:
        self._evidence = evidence
        self._launches = {
            subject.name: at
            for subject, at in reversed(list(declared_at.items()))
            if subject.kind == SubjectKind.LAUNCH
        }

    def better_place(self, subject: Subject, problem: Problem) -> Place | None:
        """For a problem that lies in a server's capture or tool list; None leaves it there."""
        wanted = self._evidence.settings.servers.get(subject.name)
        return wanted.at if wanted else self._launches.get(subject.name)
