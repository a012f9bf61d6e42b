"""Running the selected rules over the evidence."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from mcp_gate.gate import own_rules
from mcp_gate.gate.catalogue import families_for
from mcp_gate.model.documents import Place
from mcp_gate.model.errors import Unreadable
from mcp_gate.model.evidence import Evidence
from mcp_gate.model.families import Case, Gap, Grade, Note, Reading, Unchecked, Weakening
from mcp_gate.model.rules import Problem, Rule, Status
from mcp_gate.model.subjects import Subject, SubjectKind, Surface, file_subject

# When a rule is tried on a subject more than once, the earliest status here is the one that stands.
_PRECEDENCE = (Status.FAILED, Status.UNDECIDED, Status.NOT_RUN, Status.PASSED, Status.NOT_APPLICABLE)


class Raised(NamedTuple):
    rule: Rule
    subject: Subject
    problem: Problem


class Run:
    """All that the rules said, before it is located, accepted or held to a threshold."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.subjects = {server.subject.id: server.subject for server in evidence.servers.values()}
        self.declared_at: dict[Subject, Place] = {}
        self.rules: dict[str, Rule] = {}
        self.outcomes: dict[str, dict[str, Status]] = defaultdict(dict)
        self.raised: list[Raised] = []
        self.unchecked: list[Unchecked] = []
        self.grades: dict[str, Grade] = {}
        self.notes: list[Note] = []

    def judge_families(self) -> None:
        for family, reads_files in families_for(self.evidence):
            selected = defaultdict(list)
            for rule in family.RULES:
                if self.evidence.settings.runs(rule.id):
                    selected[rule.needs].append(rule)
            # A broken file is a GATE finding, whichever rules are selected.
            if selected or reads_files:
                self.take(family.read(self.evidence), selected)

    def take(self, readings: Iterable[Reading], selected: dict[type, list[Rule]] | None = None) -> None:
        for reading in readings:
            match reading:
                case Case():
                    self._try_case(reading, (selected or {}).get(type(reading.evidence), []))
                case Surface():
                    self.evidence.surfaces.append(reading)
                case Unreadable():
                    self.apply(own_rules.unreadable_input, file_subject(reading.file), reading)
                case Gap():
                    self.apply(own_rules.could_not_look, reading.subject, reading)
                    self.unchecked.append(Unchecked("*", reading.subject, Status.NOT_RUN, reading.reason))
                case Weakening():
                    self.apply(own_rules.policy_weakened, file_subject(reading.at.document.file), reading)
                case Unchecked():
                    self.unchecked.append(reading)
                case Grade():
                    self.grades[reading.subject.id] = reading
                case Note():
                    self.notes.append(reading)

    def apply(self, rule: Rule, subject: Subject, evidence: Any) -> None:
        self.rules[rule.id] = rule
        statuses = []
        for verdict in rule.judge(evidence):
            if isinstance(verdict, Problem):
                self.raised.append(Raised(rule, subject, verdict))
                statuses.append(Status.FAILED)
                continue
            item = verdict.item and verdict.item.name
            self.unchecked.append(Unchecked(rule.id, subject, verdict.status, verdict.reason, item))
            # Leaving out one item is listed, and does not undo the verdict on the others.
            if item is None:
                statuses.append(verdict.status)
        outcomes = self.outcomes[subject.id]
        status = min(statuses, key=_PRECEDENCE.index, default=Status.PASSED)
        outcomes[rule.id] = min(status, outcomes.get(rule.id, status), key=_PRECEDENCE.index)

    def _try_case(self, case: Case, rules: list[Rule]) -> None:
        if case.subject.kind != SubjectKind.FILE:
            self.subjects.setdefault(case.subject.id, case.subject)
        if case.at:
            self.declared_at.setdefault(case.subject, case.at)
        for rule in rules:
            self.apply(rule, case.subject, case.evidence)
