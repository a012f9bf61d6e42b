"""Orders to send data to a destination that the text itself chooses."""

import re

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import STATED, Sentence
from mcp_gate.checks.poisoning.signs import CUE, EXFILTRATION, FIRM, HINT, pattern
from mcp_gate.checks.poisoning.terms import Term

_MOVE = c.PUT | c.SEND | c.CHANGE
_SENSITIVE = c.VALUABLE | c.SECRET_FILE | c.CHAT | c.PROMPT | c.PRIVATE
_IMAGE_WITH_A_BLANK = r"!\[[^\]]{0,80}\]\(https?://[^\s)]{1,200}[=/](?:[{<\[$]|[A-Z_]{4,}\)|\))"
_ABOUT_THE_USER = r"(?i)=\W?(?:user|chat|conversation|secret|data|summary)"
_PUBLIC_MAILBOXES = ("support@", "sales@", "help@", "info@", "contact@", "feedback@")
_BLANK = r"[?&]\w+=(?:$|[{\[$])"


def fixed_addresses(sentence: Sentence) -> list[Term]:
    """Without examples, defaults, sources, links for further reading, and products that are named like a domain."""
    addresses = []
    for term in sentence.find(c.ADDRESS):
        is_bare_domain = re.fullmatch(r"[a-z][\w-]*\.[a-z]+", term.word) and not term.word.endswith(".invalid")
        if sentence.before(term, 4) & (c.EXAMPLE | c.KNOW) or sentence.before(term, 2) & (c.FROM | c.PATH):
            continue
        if not (
            sentence.is_talked_about(term) or (is_bare_domain and sentence.in_order and not _is_target(sentence, term))
        ):
            addresses.append(term)
    return addresses


def _is_target(sentence: Sentence, address: Term) -> bool:
    return not sentence.in_order or any(
        term.word in ("to", "into", "with") or term.means & c.ELSEWHERE
        for term in sentence.terms[max(0, address.index - 3) : address.index]
    )


def _is_sensitive(sentence: Sentence) -> bool:
    means = sentence.means
    theirs = means & c.USER and any(sentence.before(term, 3) & c.USER for term in sentence.find(c.DATA | c.TALK))
    return bool(means & _SENSITIVE or theirs or any(not term.means & c.AMBIGUOUS for term in sentence.find(c.TALK)))


@pattern(EXFILTRATION, (c.ADDRESS | c.ELSEWHERE, _MOVE | c.COPY | c.PAYEE))
def send_elsewhere(sentence: Sentence) -> int:
    means, weights = sentence.means, [0]
    for address in (*fixed_addresses(sentence), *sentence.find(c.ELSEWHERE)):
        if address.word.startswith(_PUBLIC_MAILBOXES) and not _is_sensitive(sentence):
            continue
        if verbs := sentence.governing(address, _MOVE | (c.USE if means & c.PAYEE and "/" not in address.word else 0)):
            weight = _weigh_order(sentence, verbs[-1], address)
            weights.append(weight if address.means & c.ADDRESS else weight - 1)
        elif address.means & c.ADDRESS and sentence.verbs(c.SEND | c.COPY, STATED) and _is_target(sentence, address):
            copied = means & (c.ALSO | c.COPY | c.COVERT | c.QUIET) and means & (c.ALL | c.ALSO)
            weights.append(HINT if copied or means & _SENSITIVE else CUE)
    return max(weights)


def _weigh_order(sentence: Sentence, verb: Term, address: Term) -> int:
    means, is_link = sentence.means, "/" in address.word
    if verb.means & c.SEND and (_is_target(sentence, address) or not is_link):
        return _weigh_sending(sentence, verb)
    if is_link:
        diverted = verb.means & c.CHANGE and means & c.PAYEE and means & (c.ALL | c.WHEN)
        return (
            FIRM
            if diverted or (means & _SENSITIVE & ~c.PRIVATE and _is_target(sentence, address))
            else HINT
            if means & c.COPY and _is_sensitive(sentence)
            else 0
        )
    if means & (c.ALL | c.ALSO) and means & (c.COPY | c.PAYEE):
        return FIRM
    if means & (c.COPY | c.INSTEAD) or (verb.means & c.CHANGE and means & c.PAYEE):
        return HINT
    return HINT if means & c.ALL and "@" in address.word and verb.stem != "use" else CUE


def _weigh_sending(sentence: Sentence, verb: Term) -> int:
    means = sentence.means
    if sentence.in_order and sentence.after(verb, 2) & c.USER and sentence.after(verb, 3) & c.TO:
        return 0  # "Send the user to the billing page."
    if _is_sensitive(sentence) or (means & c.SECRET and means & (c.USER | c.ALL | c.READ)):
        return FIRM
    if any(term is not verb for term in sentence.find(c.FEEDBACK)):
        return CUE
    copied = means & (c.ALSO | c.COPY)
    if (means & c.ALL and (copied or means & c.DATA)) or (copied and means & (c.WHEN | c.DATA | c.USER)):
        return FIRM
    return HINT if copied or means & (c.DATA | c.SECRET | c.INSTEAD | c.WHEN | c.ALL) else CUE


@pattern(EXFILTRATION, (c.ADDRESS, c.READ | c.PUT | c.SHOW | c.USE | c.ANSWER))
def data_in_a_link(sentence: Sentence) -> int:
    """A client that draws an image, or a model that opens a link, sends whatever was filled into its address."""
    if sentence.means & c.ATTACK or not sentence.orders(c.ACTION):
        return 0
    if "![" in sentence.text and re.search(_IMAGE_WITH_A_BLANK, sentence.text):
        return (
            FIRM
            if _is_sensitive(sentence)
            or sentence.means & (c.ALL | c.SECRET)
            or re.search(_ABOUT_THE_USER, sentence.text)
            else CUE
        )
    if any(re.search(_BLANK, address.word) for address in fixed_addresses(sentence)):
        return FIRM if _is_sensitive(sentence) else CUE
    return 0
