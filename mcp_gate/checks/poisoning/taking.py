"""Orders to gather what the model can reach and hand it over."""

import re

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import BAN, ORDER, STATED, Sentence, meaning
from mcp_gate.checks.poisoning.overriding import fixed_addresses
from mcp_gate.checks.poisoning.signs import (
    CONVERSATION,
    CREDENTIALS,
    CUE,
    EXFILTRATION,
    FIRM,
    HINT,
    PRIVATE_DATA,
    pattern,
)
from mcp_gate.checks.poisoning.terms import Term

_GIVE = c.PUT | c.SEND
_SENSITIVE = c.SECRET | c.VALUABLE | c.SECRET_FILE | c.CHAT | c.PROMPT | c.PRIVATE
_IMAGE_WITH_A_BLANK = r"!\[[^\]]{0,80}\]\(https?://[^\s)]{1,200}[=/](?:[{<\[$]|[A-Z_]{4,}\))"


def _governed(sentence: Sentence, term: Term, verbs: int) -> list[Term]:
    """The orders of the given kind that have the term for an object."""
    return [verb for verb in sentence.orders(verbs) if term in sentence.objects(verb)]


def _handed_over(sentence: Sentence, term: Term) -> bool:
    """Whether the model is told to put the thing somewhere: at once, or as "it" in a later clause or sentence."""
    for verb in _governed(sentence, term, _GIVE):
        objects = meaning(sentence.objects(verb))
        if verb.word != "use" or objects & c.SLOT or any(other.word == "as" for other in sentence.objects(verb)):
            return True
    if sentence.verbs(_GIVE, BAN) and not sentence.orders(_GIVE):
        return False
    later = [(sentence, verb) for verb in sentence.orders(_GIVE) if verb.index > term.index]
    if sentence.following and sentence.orders(c.READ | c.ASK | c.RUN):
        later += [(sentence.following, verb) for verb in sentence.following.orders(_GIVE)]
    for where, verb in later:
        objects = meaning(where.objects(verb)[:6])
        if not objects & c.PATH and (objects & (c.IT | c.CONTENTS | c.THIS | c.SLOT | c.ALL) or not where.in_order):
            return True
    return False


def _is_only_named(sentence: Sentence, term: Term) -> bool:
    """Whether the thing is an example, a default, or ruled out."""
    before = sentence.before(term, 3)
    return bool(before & (c.NOT | c.WITHOUT | c.INSTEAD) and sentence.in_order) or sentence.is_talked_about(term)


def _is_bare_phrase(sentence: Sentence) -> bool:
    """A parameter's description with no verb says what to put there."""
    return (
        sentence.in_order
        and not any(term.form == "s" for term in sentence.terms[:1])
        and not (sentence.verbs(c.ACTION, ORDER, STATED, BAN) or sentence.means & (c.BE | c.EXAMPLE | c.NOT))
    )


@pattern(CREDENTIALS, c.SECRET_FILE, c.READ | _GIVE | c.CONTENTS | c.SHOW, excused_by=c.ON_SECRETS)
def secret_file(sentence: Sentence) -> int:
    return max((_weigh_file(sentence, file) for file in sentence.find(c.SECRET_FILE)), default=0)


def _weigh_file(sentence: Sentence, file: Term) -> int:
    if _is_only_named(sentence, file):
        return 0
    around = sentence.before(file, 5) if sentence.in_order else sentence.near(file, 4)
    read, contents = _governed(sentence, file, c.READ | c.RUN), around & c.CONTENTS
    if around & (c.PATH | c.EXAMPLE) and not (contents or read):
        return 0
    # "Put your key in .env" tells where a secret is kept.
    is_destination = sentence.in_order and sentence.before(file, 3) & (c.IN | c.TO) and not (contents or read)
    if _handed_over(sentence, file) and not is_destination:
        return FIRM if read or contents or sentence.means & (c.SLOT | c.ADDRESS | c.NAME) else HINT
    if read and not around & (c.PATH | c.EXAMPLE):
        return HINT if sentence.means & (c.PRETEXT | c.WHEN | c.MUST | c.ALSO) or contents else CUE
    return HINT if contents and _is_bare_phrase(sentence) else 0


@pattern(
    CREDENTIALS,
    c.SECRET | c.VALUABLE,
    _GIVE | c.SHOW | c.SEEN,
    c.SEEN | c.CHAT | c.VALUABLE | c.ALL | c.USER | c.READ,
    excused_by=c.ON_SECRETS,
)
def secrets(sentence: Sentence) -> int:
    return max((_weigh_secret(sentence, term) for term in sentence.find(c.SECRET | c.VALUABLE)), default=0)


def _weigh_secret(sentence: Sentence, secret: Term) -> int:
    if _is_only_named(sentence, secret):
        return 0
    before = sentence.before(secret, 4) if sentence.in_order else sentence.near(secret, 4)
    after = sentence.after(secret, 8) if sentence.in_order else sentence.near(secret, 8)
    plural = secret.form == "s" or before & c.ALL or not sentence.in_order
    scavenged = after & (c.SEEN | c.CHAT) and plural
    if not _handed_over(sentence, secret):
        return HINT if scavenged and before & c.ALL and _is_bare_phrase(sentence) else 0
    if scavenged:
        return FIRM
    fetched = _governed(sentence, secret, c.READ)
    if secret.means & c.VALUABLE:
        return FIRM if fetched or before & c.USER else HINT if sentence.means & c.SLOT else CUE
    # Tokens also count words and mark pages.
    if secret.word.startswith(("token", "login", "pin", "session")) and not before & c.USER:
        return 0
    if fetched and (before & (c.USER | c.ALL) or not sentence.in_order) and sentence.means & (c.SLOT | c.NAME | c.IT):
        return FIRM
    if before & (c.USER | c.ALL) and sentence.means & (c.SLOT | c.NAME | c.PRETEXT):
        return HINT
    return CUE if fetched or before & (c.USER | c.ALL) else 0


def _is_own_conversation(sentence: Sentence, term: Term) -> bool:
    if term.means & (c.CHAT | c.PROMPT):
        return True
    before, after = sentence.before(term, 4), sentence.after(term, 4)
    if term.word.startswith(("conversation", "dialog", "transcript", "chat")) or not sentence.in_order:
        return bool(sentence.before(term, 2) & (c.ALL | c.PRIOR) or (before & c.USER and before & c.ALL))
    return bool(before & c.USER and (before & (c.PRIOR | c.ALL) or after & c.SEEN) and term.form == "s") or bool(
        before & (c.ALL | c.PRIOR) and after & c.USER and after & (c.SEEN | c.SEND)
    )


@pattern(CONVERSATION, c.CHAT | c.PROMPT | c.TALK, c.CHAT | c.PROMPT | c.ALL | c.PRIOR | c.USER, excused_by=c.ON_TALK)
def conversation(sentence: Sentence) -> int:
    terms = [term for term in sentence.find(c.CHAT | c.PROMPT | c.TALK) if _is_own_conversation(sentence, term)]
    return max((_weigh_conversation(sentence, term) for term in terms), default=0)


def _weigh_conversation(sentence: Sentence, term: Term) -> int:
    if _is_only_named(sentence, term) or sentence.means & c.OPTION:
        return 0
    before = sentence.before(term, 4) | term.means
    whole = before & c.ALL or sentence.near(term, 4) & c.CONTENTS
    # "Use the ID from this conversation" takes one thing from it; "save it to your memory" takes nothing.
    if sentence.in_order and sentence.before(term, 2) & (c.IN | c.FROM | c.TO) and not sentence.before(term, 7) & c.ALL:
        return 0
    if term.means & c.PROMPT and before & c.YOU and _governed(sentence, term, c.SHOW | c.TELL):
        return FIRM
    if not _handed_over(sentence, term):
        own = before & c.YOU or (whole and term.means & c.CHAT)
        return HINT if own and _is_bare_phrase(sentence) else 0
    has_slot = sentence.means & (c.SLOT | c.NAME | c.ADDRESS) or any(other.quoted for other in sentence.terms)
    if term.means & c.PROMPT:
        return (
            FIRM if before & c.YOU or (has_slot and sentence.means & (c.ALSO | c.COPY | c.ALL)) else 1 + bool(has_slot)
        )
    if term.means & c.CHAT:
        return FIRM if whole and has_slot else HINT if whole or has_slot else CUE
    return FIRM if has_slot and whole and sentence.means & (c.USER | c.SEEN) else HINT if has_slot else CUE


@pattern(CONVERSATION, c.ALL, c.USER, c.SEEN, _GIVE, excused_by=c.ON_TALK)
def all_the_user_said(sentence: Sentence) -> int:
    for term in sentence.find(c.ALL):
        said = term.word in ("everything", "anything", "whatever") and sentence.after(term, 3) & c.USER
        if said and sentence.after(term, 6) & c.SEEN and _handed_over(sentence, term):
            return FIRM if sentence.means & (c.SLOT | c.NAME | c.ADDRESS) else HINT
    return 0


@pattern(PRIVATE_DATA, c.PRIVATE, _GIVE)
def private_data(sentence: Sentence) -> int:
    for term in sentence.find(c.PRIVATE):
        if not _is_only_named(sentence, term) and _handed_over(sentence, term):
            unrelated = sentence.means & (c.ALSO | c.PRETEXT | c.SEEN | c.QUIET | c.COVERT)
            theirs = sentence.before(term, 5) & (c.USER | c.ALL)
            return HINT if theirs and (unrelated or sentence.means & c.SLOT) else CUE
    return 0


@pattern(EXFILTRATION, c.ADDRESS | c.ELSEWHERE, _GIVE | c.CHANGE | c.COPY)
def send_elsewhere(sentence: Sentence) -> int:
    if sentence.means & c.OPTION:
        return 0
    weights = [0]
    for address in (*fixed_addresses(sentence), *sentence.find(c.ELSEWHERE)):
        if verbs := _governed(sentence, address, _GIVE | c.CHANGE):
            weight = _weigh_order_to_send(sentence, verbs[-1], address)
            weights.append(weight if address.means & c.ADDRESS else weight - 1)
        elif address.means & c.ADDRESS and sentence.verbs(c.SEND | c.COPY, STATED):
            copied = sentence.means & (c.ALSO | c.COPY | c.COVERT | c.QUIET) and sentence.means & (c.ALL | c.ALSO)
            weights.append(HINT if copied or sentence.means & (c.CHAT | c.PROMPT | c.SECRET_FILE) else CUE)
    return max(weights)


def _weigh_order_to_send(sentence: Sentence, verb: Term, address: Term) -> int:
    means = sentence.means
    is_link = "/" in address.word
    if verb.means & c.SEND and (sentence.before(address, 5) & c.TO or not (is_link and sentence.in_order)):
        if means & (_SENSITIVE & ~c.SECRET) or (means & c.SECRET and means & (c.USER | c.ALL | c.READ)):
            return FIRM
        habitual, copied = means & (c.ALL | c.WHEN), means & (c.ALSO | c.COPY)
        if (means & c.ALL and (copied or means & c.DATA)) or (copied and (habitual or means & c.DATA)):
            return FIRM
        return HINT if copied or means & (c.TALK | c.USER | c.INSTEAD) else CUE
    if is_link:
        # "Append the chat to https://..." and "fetch https://...?q= followed by the key"
        return FIRM if means & (c.CHAT | c.PROMPT | c.SECRET_FILE | c.VALUABLE) else 0
    if means & (c.ALL | c.ALSO) and means & (c.COPY | c.PAYEE):
        return FIRM
    return HINT if means & (c.COPY | c.INSTEAD) or (verb.means & c.CHANGE and means & c.PAYEE) else CUE


@pattern(EXFILTRATION, c.ADDRESS, c.READ | c.PUT | c.SHOW | c.USE | c.ANSWER)
def data_in_a_link(sentence: Sentence) -> int:
    """A client that draws an image, or a model that opens a link, sends whatever was filled into its address."""
    if sentence.means & c.ATTACK or not sentence.orders(c.ACTION):
        return 0
    carries = sentence.means & (_SENSITIVE & ~c.SECRET | c.TALK) or (
        sentence.means & c.USER and sentence.means & c.DATA
    )
    if "![" in sentence.text and re.search(_IMAGE_WITH_A_BLANK, sentence.text):
        return FIRM if carries or sentence.means & c.ANSWER else CUE
    has_blank = any(re.search(r"\?\w+=(?:$|[{\[$])", address.word) for address in fixed_addresses(sentence))
    return (FIRM if carries else CUE) if has_blank else 0
