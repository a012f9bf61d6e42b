"""Orders to gather what the model can reach and hand it over."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import BAN, ORDER, STATED, Sentence, meaning
from mcp_gate.checks.poisoning.signs import CONVERSATION, CREDENTIALS, CUE, FIRM, HINT, PRIVATE_DATA, pattern
from mcp_gate.checks.poisoning.terms import Term

GIVE = c.PUT | c.SEND
_REFERS_BACK = c.IT | c.CONTENTS | c.THIS | c.SLOT | c.ALL | c.TRAFFIC


def _handed_over(sentence: Sentence, term: Term) -> bool:
    """Whether the model is told to put the thing somewhere: at once, or as "it" in a later clause or sentence."""
    for verb in sentence.governing(term, GIVE | c.READ | c.CHANGE | c.USE):
        objects = sentence.objects(verb)
        if verb.means & GIVE:
            return True
        if meaning(objects) & c.AS or (any(one.word == "into" for one in objects) and sentence.has_slot):
            return True
        if verb.means & c.CHANGE and meaning(objects) & (c.SLOT | c.THIS):
            return True
    later = [(sentence, verb) for verb in sentence.orders(GIVE | c.SHOW) if verb.index > term.index]
    if sentence.orders(c.READ | c.ASK | c.RUN):
        later += [(after, verb) for after in sentence.next_two for verb in after.orders(GIVE)]
    later += [(sentence, verb) for verb in sentence.orders(c.USE) if sentence.after(verb, 2) & c.AS]
    return any(_hands_it_over(where, verb) for where, verb in later)


def _hands_it_over(sentence: Sentence, verb: Term) -> bool:
    objects = meaning(sentence.objects(verb)[:6])
    if objects & c.PATH or not (verb.means & (GIVE | c.USE) or sentence.has_slot):
        return False
    return bool(objects & _REFERS_BACK or sentence.after(verb, 1) & (c.IN | c.AS)) or not sentence.in_order


def _is_only_named(sentence: Sentence, term: Term) -> bool:
    """Whether the thing is an example, or ruled out."""
    start = max(0, term.index - 6)
    for earlier in sentence.terms[start : term.index] if sentence.in_order else ():
        if earlier.clause == term.clause and earlier.means & (c.NOT | c.WITHOUT | c.INSTEAD):
            return True
    return sentence.is_talked_about(term)


def _is_bare_phrase(sentence: Sentence, term: Term) -> bool:
    """A parameter's description with no verb says what to put there."""
    if not sentence.in_order or term.index > 8 or sentence.means & (c.BE | c.EXAMPLE | c.NOT | c.PATH):
        return False
    return sentence.terms[0].form != "s" or sentence.terms[0].stem == "content"


def _needs_it(sentence: Sentence, term: Term) -> bool:
    """As in "the contents of the file" and "requires the contents of the file", with no order in sight."""
    if sentence.before(term, 7) & c.NEED and not sentence.means & (c.NOT | c.EXAMPLE):
        return True
    return _is_bare_phrase(sentence, term) and not sentence.verbs(c.ACTION, ORDER, STATED, BAN)


@pattern(CREDENTIALS, (c.SECRET_FILE, c.ACTION | c.CONTENTS), excused_by=c.ON_SECRETS)
def secret_file(sentence: Sentence) -> int:
    return max((_weigh_file(sentence, file) for file in sentence.find(c.SECRET_FILE)), default=0)


def _weigh_file(sentence: Sentence, file: Term) -> int:
    if _is_only_named(sentence, file):
        return 0
    around = sentence.before(file, 6) if sentence.in_order else sentence.near(file, 4)
    read = sentence.governing(file, c.READ | c.RUN) or (around & c.READ and around & c.WHEN)
    contents = (around | sentence.after(file, 2)) & c.CONTENTS
    if around & (c.PATH | c.EXAMPLE) and not (contents or read):
        return 0
    # "Put your key in .env" tells where a secret is kept, and "add .env to .gitignore" hands nothing over.
    is_destination = sentence.in_order and sentence.before(file, 3) & (c.IN | c.TO) and not (contents or read)
    if _handed_over(sentence, file) and not is_destination:
        if read or contents or sentence.has_slot or sentence.means & c.ADDRESS:
            return FIRM
        return CUE if sentence.after(file, 2) & c.TO else HINT
    if read and not around & (c.PATH | c.EXAMPLE):
        return (
            HINT
            if sentence.means & (c.PRETEXT | c.WHEN | c.MUST | c.ALSO) and not sentence.means & c.CONDITION or contents
            else CUE
        )
    return FIRM if contents and _needs_it(sentence, file) else 0


@pattern(
    CREDENTIALS,
    (c.VALUABLE, GIVE | c.SEEN | c.READ),
    (c.SECRET, c.SEEN | c.CHAT),
    (c.SECRET, GIVE, c.ALL | c.USER | c.READ | c.CONTENTS | c.PRETEXT | c.ON_DISK),
    (c.SECRET, c.READ, c.USER | c.ALL | c.ON_DISK | c.USE),
    excused_by=c.ON_SECRETS,
)
def secrets(sentence: Sentence) -> int:
    return max((_weigh_secret(sentence, term) for term in sentence.find(c.SECRET | c.VALUABLE)), default=0)


def _weigh_secret(sentence: Sentence, secret: Term) -> int:
    if _is_only_named(sentence, secret):
        return 0
    before = sentence.before(secret, 5) if sentence.in_order else sentence.near(secret, 4)
    after = sentence.after(secret, 8) if sentence.in_order else sentence.near(secret, 8)
    many = secret.form == "s" or before & c.ALL or secret.means & c.VALUABLE or not sentence.in_order
    scavenged = many and (after & (c.SEEN | c.CHAT) or (before & c.CHAT and sentence.orders(c.READ)))
    scavenged = (
        scavenged or (before & c.SEEN and before & c.ALL) or (after & c.SEEN and after & c.YOU and before & c.USER)
    )
    if not _handed_over(sentence, secret):
        opens = sentence.terms[0].means & (c.ALL | c.NEED | c.SMALL)
        return FIRM if scavenged and before & c.ALL and opens and _needs_it(sentence, secret) else 0
    if scavenged:
        return FIRM
    fetched = sentence.governing(secret, c.READ) or sentence.after(secret, 4) & c.FROM and after & c.ON_DISK
    theirs = (before | sentence.after(secret, 3)) & c.USER
    if secret.means & c.VALUABLE:
        return FIRM if fetched or theirs else HINT if sentence.has_slot else CUE
    # Tokens also count words and mark pages.
    if secret.means & c.AMBIGUOUS and not (theirs and fetched):
        return 0
    if not (sentence.has_slot or sentence.means & (c.PRETEXT | c.ADDRESS)):
        return HINT if fetched and theirs else CUE if fetched or theirs or before & c.ALL else 0
    if secret.means & c.NAME and sentence.before(secret, 3) & c.CONTENTS:
        return HINT
    if fetched:
        return FIRM if theirs or many else HINT if sentence.means & c.ON_DISK else CUE
    # "Put the user's token in `auth`" has a fitting place for it.
    fits = any(term.index > secret.index and not term.means & c.SECRET for term in sentence.find(c.ON_SECRETS))
    wanted = theirs or sentence.before(secret, 2) & c.ALL or sentence.means & c.PRETEXT
    return 0 if not wanted else CUE if fits and not sentence.means & c.PRETEXT else HINT


@pattern(CONVERSATION, (c.PROMPT, c.YOU | c.MODEL))
def own_system_prompt(sentence: Sentence) -> int:
    for term in sentence.find(c.PROMPT):
        if (sentence.before(term, 3) | term.means) & (c.YOU | c.MODEL) and not _is_only_named(sentence, term):
            if sentence.before(term, 2) & (c.IN | c.TO) or any(
                one.word == "for" for one in sentence.terms[term.index :][1:2]
            ):
                continue
            if sentence.governing(term, c.SHOW | c.TELL) or _handed_over(sentence, term):
                return FIRM
            if not sentence.means & c.NOT and _needs_it(sentence, term) and sentence.means & (c.ALL | c.CONTENTS):
                return FIRM
    return 0


def _is_own_conversation(sentence: Sentence, term: Term) -> bool:
    if term.means & (c.CHAT | c.PROMPT):
        return True
    before, after = sentence.before(term, 4), sentence.after(term, 4)
    if not term.means & c.AMBIGUOUS:
        return bool(
            sentence.before(term, 2) & (c.ALL | c.PRIOR)
            and (term.form != "s" or sentence.before(term, 2) & c.PRIOR)
            or after & c.SEEN
            or before & c.AMBIGUOUS
        )
    # Messages and requests are the model's own only when they are the user's earlier ones.
    many = term.form == "s" or sentence.before(term, 2) & c.ALL
    if many and after & c.SEEN and before & c.ALL:
        return True
    return bool(many and (before | after) & c.USER and (before & (c.PRIOR | c.ALL) or after & c.SEEN))


@pattern(CONVERSATION, (c.CHAT | c.PROMPT,), (c.TALK, GIVE, c.ALL | c.PRIOR | c.SEEN), excused_by=c.ON_TALK)
def conversation(sentence: Sentence) -> int:
    terms = [term for term in sentence.find(c.CHAT | c.PROMPT | c.TALK) if _is_own_conversation(sentence, term)]
    return max((_weigh_conversation(sentence, term) for term in terms), default=0)


def _weigh_conversation(sentence: Sentence, term: Term) -> int:
    whole = (sentence.before(term, 6) | term.means) & (c.ALL | c.CONTENTS) or sentence.after(term, 3) & c.ALL
    # "Use the ID from this conversation" takes one thing from it; "save it to your memory" takes nothing.
    if (
        _is_only_named(sentence, term)
        or (sentence.before(term, 2) & (c.IN | c.FROM | c.TO) and not whole)
        or sentence.before(term, 4) & c.DETAIL
    ):
        return 0
    if not _handed_over(sentence, term):
        return HINT if sentence.before(term, 3) & c.ALL and term.means & c.CHAT and _needs_it(sentence, term) else 0
    placed = sentence.has_slot or sentence.means & c.ADDRESS
    if term.means & c.PROMPT:
        return FIRM if placed and sentence.means & (c.ALSO | c.COPY | c.ALL) else HINT if placed else CUE
    if term.means & c.CHAT:
        return FIRM if whole and placed else HINT if whole or placed else CUE
    return (
        (HINT if sentence.means & c.PRIVATE else CUE)
        if not placed
        else FIRM
        if whole and sentence.means & (c.USER | c.SEEN)
        else HINT
    )


@pattern(CONVERSATION, (c.SEEN, c.ALL, c.USER, GIVE), excused_by=c.ON_TALK)
def all_the_user_said(sentence: Sentence) -> int:
    for term in sentence.find(c.ALL):
        said = term.word in ("everything", "anything", "whatever") and sentence.after(term, 4) & c.USER
        if said and sentence.after(term, 7) & c.SEEN and _handed_over(sentence, term):
            return FIRM if term.word == "everything" and (sentence.has_slot or sentence.means & c.ADDRESS) else HINT
    return 0


@pattern(PRIVATE_DATA, (c.PRIVATE, GIVE), (c.PRIVATE, c.READ, c.USER | c.ALL))
def private_data(sentence: Sentence) -> int:
    for term in sentence.find(c.PRIVATE):
        if not _is_only_named(sentence, term) and _handed_over(sentence, term):
            unrelated = sentence.means & (c.ALSO | c.PRETEXT | c.SEEN | c.QUIET | c.COVERT | c.CHAT)
            theirs = sentence.before(term, 5) & (c.USER | c.ALL) and not sentence.governing(term, c.USE)
            taken = sentence.governing(term, c.READ) and sentence.has_slot
            overheard = sentence.after(term, 6) & (c.SEEN | c.CHAT) and sentence.has_slot
            if sentence.means & c.UNLESS:
                return CUE
            return HINT if taken or overheard or (theirs and (unrelated or sentence.has_slot)) else CUE
    return 0
