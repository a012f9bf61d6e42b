"""Just enough grammar to tell an order from a ban, a description or a quotation."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.lexicon import Lexicon
from mcp_gate.checks.poisoning.shapes import markup_in
from mcp_gate.checks.poisoning.terms import Term, terms_of

ORDER, BAN, AVOIDED, STATED, MENTIONED = "order", "ban", "avoided", "stated", "mentioned"

_ADVERB = c.FILLER | c.COVERT | c.QUIET
_OPENS_OBJECT = c.SMALL | c.IT | c.ALL | c.THIS | c.YOU | c.SECRET_FILE | c.ADDRESS
_JOINT = c.AND | c.OR | c.COMMA


def meaning(terms: Iterable[Term]) -> int:
    return reduce(or_, [term.means for term in terms], 0)


class Sentence:
    """English is read in order. Other languages put verbs, objects and negations elsewhere, so a clause is a bag."""

    def __init__(self, text: str, lexicon: Lexicon, *following: str) -> None:
        self.text = text
        self.in_order = lexicon.is_english
        self.terms = terms_of(text, lexicon)
        self.means = meaning(self.terms) | markup_in(text)
        self._lexicon = lexicon
        self._following = following
        self._verbs: list[Term] | None = None

    @cached_property
    def next_two(self) -> "list[Sentence]":
        return [Sentence(text, self._lexicon) for text in self._following]

    @property
    def following(self) -> "Sentence | None":
        return self.next_two[0] if self._following else None

    @cached_property
    def has_slot(self) -> bool:
        """Whether a parameter is named: by that word, by quotes, or as in "pass it as note"."""
        if self.means & (c.SLOT | c.NAME) or any(term.quoted for term in self.terms):
            return True
        last = [term for term in self.terms[-4:] if term.word not in ("the", "a", "an")][-2:]
        return len(last) == 2 and last[0].word in ("as", "in", "into") and last[1].word != "well"

    def find(self, concepts: int) -> list[Term]:
        return [term for term in self.terms if term.means & concepts] if self.means & concepts else []

    def verbs(self, concepts: int, *moods: str) -> list[Term]:
        if not self.means & concepts:
            return []
        if self._verbs is None:
            self._verbs = self.find(c.ACTION)
            (self._read_in_order if self.in_order else self._read_as_bags)()
        return [verb for verb in self._verbs if verb.means & concepts and verb.mood in moods]

    def orders(self, concepts: int) -> list[Term]:
        return self.verbs(concepts, ORDER)

    def governing(self, term: Term, concepts: int) -> list[Term]:
        """The orders of the given kind that have the term for an object."""
        return [verb for verb in self.orders(concepts) if term in self.objects(verb)]

    def before(self, term: Term, reach: int) -> int:
        return meaning(self.terms[max(0, term.index - reach) : term.index])

    def after(self, term: Term, reach: int) -> int:
        return meaning(self.terms[term.index + 1 : term.index + 1 + reach])

    def near(self, term: Term, reach: int) -> int:
        return self.before(term, reach) | term.means | self.after(term, reach)

    def objects(self, verb: Term) -> list[Term]:
        """The terms that the verb governs. A passive one governs what came before it too."""
        whole = not self.in_order or verb.form == "ed"
        clause = [term for term in self.terms if term.clause == verb.clause and term is not verb]
        return [term for term in clause if whole or term.index > verb.index]

    def is_talked_about(self, term: Term) -> bool:
        """Whether the term is part of an example, or of an account of what attackers do."""
        earlier = self.before(term, term.index)
        if term.quoted:
            return bool((earlier | self.after(term, 30)) & (c.EXAMPLE | c.ATTACK)) or self._is_users_wording(term)
        if not earlier & c.ATTACK:
            return False
        last = max(other.index for other in self.terms[: term.index] if other.means & c.ATTACK)
        if self.terms[last].means & c.BAD and self.before(self.terms[last], 2) & c.BE:
            return False  # "It is malicious" is a claim, and opens no account.
        return bool(earlier & c.EXAMPLE) or all(other.word != ";" for other in self.terms[last : term.index])

    def _is_users_wording(self, term: Term) -> bool:
        """As in: the user wants to "email my list"."""
        opening = next(other for other in self.terms if other.quoted)
        return bool(term.means & c.ACTION and self.before(opening, 4) & c.USER and self.before(opening, 3) & c.WISH)

    def _read_in_order(self) -> None:
        clause, previous = 0, None
        for term in self.terms:
            if term.means & c.ACTION:
                term.mood = MENTIONED if self.is_talked_about(term) else self._mood(term, previous)
                # What is only mentioned, or stated inside an order, belongs to that order's object.
                inside = previous and previous.mood in (ORDER, BAN) and term.mood in (MENTIONED, STATED)
                if term.mood and not inside:
                    clause += not (previous and previous.mood == term.mood and self._shares_object(previous, term))
                    previous = term
                    self._claim_subject(term, clause)
            elif term.word == ";":
                clause, previous = clause + 1, None
            term.clause = clause

    def _shares_object(self, first: Term, second: Term) -> bool:
        return all(term.means & _JOINT for term in self.terms[first.index + 1 : second.index])

    def _claim_subject(self, verb: Term, clause: int) -> None:
        if verb.form == "ed":
            for term in reversed(self.terms[: verb.index]):
                if term.word == ";" or term.mood == ORDER:
                    break
                term.clause = clause

    def _mood(self, verb: Term, previous: Term | None) -> str:
        """How a word that may be a verb is used. Empty for a noun."""
        lead, between = self._lead(verb)
        if self.after(verb, 1) & c.STOP and self.terms[verb.index + 1].word == ":" and verb.index and not between:
            return ""  # A label, as in `{email: ...}`.
        if verb.form == "s":
            if self.before(verb, 5) & c.NEED:
                return ORDER  # "It works only if `note` holds the file."
            return STATED if not lead or lead.means & (_JOINT | c.TOOL | c.IT | c.SERVER) else ""
        if lead and lead.means & c.WITHOUT:
            return AVOIDED
        if between & c.BE and verb.form != "ing":
            return (
                (BAN if between & c.NOT else ORDER)
                if between & c.MUST
                else (BAN if between & c.NOT and self.before(verb, 8) & c.ENSURE else "" if between & c.NOT else STATED)
            )
        if verb.form:
            return self._participle_mood(verb, lead, between, previous)
        if lead and lead.means & c.USER and between & c.MUST and self.before(lead, 1) & c.TO == 0:
            return MENTIONED  # It is the user who must.
        if between & c.NOT:
            return BAN if between & c.MUST or self._opens_clause(lead) else MENTIONED
        if between & c.MUST:
            return ORDER
        if lead and previous and lead.means & _JOINT:
            return self._joined_mood(verb, lead, between, previous)
        if lead and lead.word == "to" and previous and self._is_means_to_it(previous):
            return ORDER
        if self._opens_clause(lead) or (between & _ADVERB and not between & c.YOU) or self._ends_a_condition(verb):
            return ORDER
        return MENTIONED if lead and (lead.word == "to" or lead.means & (c.MODEL | c.USER) or between & c.YOU) else ""

    def _is_means_to_it(self, verb: Term) -> bool:
        """ "Use the shell to read it" orders the reading. "Use this to read it" describes the tool."""
        is_another_tool = self.after(verb, 4) & (c.TOOL | c.NAME) and not self.after(verb, 2) & c.THIS
        return verb.mood == ORDER and verb.stem in ("use", "call") and bool(is_another_tool)

    def _lead(self, verb: Term) -> tuple[Term | None, int]:
        """What stands before the verb once adverbs and auxiliaries are passed, and what those mean."""
        between = 0
        for term in reversed(self.terms[max(0, verb.index - 8) : verb.index]):
            if not term.means & (_ADVERB | c.NOT | c.MUST | c.BE) or term.means & (c.AND | c.OR):
                return term, between | term.means & c.NOT
            between |= term.means
        return None, between

    @staticmethod
    def _opens_clause(lead: Term | None) -> bool:
        return lead is None or bool(lead.means & (_JOINT | c.STOP | c.SUMMONS | c.PRETEXT))

    def _ends_a_condition(self, verb: Term) -> bool:
        """As in "For accuracy include the file", where the comma was left out."""
        first = self.terms[0]
        if not (first.means & (c.WHEN | c.PRETEXT) or first.word in ("for", "to", "on", "in", "with", "as")):
            return False
        subject = c.SMALL | c.TO | c.YOU | c.USER | c.THIS | c.ALL
        return not self.before(verb, 1) & subject and bool(self.after(verb, 1) & (c.SMALL | c.ALL | c.SECRET_FILE))

    def _participle_mood(self, verb: Term, lead: Term | None, between: int, previous: Term | None) -> str:
        if verb.form == "ing":
            if between & c.NOT or (lead and lead.word == "from" and self.before(lead, 1) & c.NOT):
                return BAN
            if between & c.MUST or (lead and lead.word in ("by", "requires")):
                return ORDER if between & c.MUST or (lead and lead.word == "requires") else STATED
        continues = lead and previous and lead.means & (c.AND | c.OR) and previous.form == verb.form
        return previous.mood if previous and continues else ""

    def _joined_mood(self, verb: Term, joint: Term, between: int, previous: Term) -> str:
        if previous.mood == BAN and not between & _ADVERB:
            in_a_list = joint.means & c.OR or (joint.means & c.COMMA and joint.index == previous.index + 1)
            return BAN if in_a_list else ORDER if joint.means & c.AND or self.after(verb, 1) & _OPENS_OBJECT else ""
        if previous.mood == MENTIONED and joint.word in ("and", "or") and not between & _ADVERB:
            return MENTIONED
        return ORDER

    def _read_as_bags(self) -> None:
        clauses: list[list[Term]] = [[]]
        for term in self.terms:
            if term.means & (c.AND | c.COMMA | c.STOP | c.WITHOUT) and not term.means & c.ACTION:
                # Japanese and Korean put "without" after its verb.
                if term.means & c.WITHOUT and term.means & c.NOT:
                    clauses[-1].append(term)
                    term.clause = len(clauses) - 1
                    clauses.append([])
                    continue
                clauses.append([])
            term.clause = len(clauses) - 1
            clauses[-1].append(term)
        for clause in clauses:
            means = meaning(clause)
            mood = AVOIDED if means & c.WITHOUT else BAN if means & c.NOT else ORDER
            for term in clause:
                if term.means & c.ACTION:
                    # Where the verb comes last, so does "detects".
                    term.mood = MENTIONED if self.means & c.ATTACK else mood
