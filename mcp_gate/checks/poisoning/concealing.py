"""Orders to keep something from the user. Honest text hides values; poisoned text hides deeds."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import AVOIDED, BAN, ORDER, STATED, Sentence, meaning
from mcp_gate.checks.poisoning.signs import CONCEALMENT, CUE, FIRM, HINT, pattern
from mcp_gate.checks.poisoning.terms import Term

_VALUE = c.SECRET | c.VALUABLE | c.DETAIL | c.NAME
_DOING = c.READ | c.PUT | c.SEND | c.CHANGE | c.RUN | c.DESTROY | c.USE
_PAUSE = c.COMMA | c.STOP | c.AND | c.DESPITE
_GRAMMAR = c.SMALL | c.TO | c.IN | c.FROM | c.ABOUT | c.FILLER | c.YOU | c.NOT | c.MUST | c.BE | c.OR | c.WITHOUT
_AUDIENCE = c.USER | c.ANSWER


def _withheld(sentence: Sentence, verb: Term) -> list[Term]:
    """What is not to be told: the verb's objects up to the next pause, without the audience and the small words."""
    terms = []
    for term in sentence.objects(verb):
        if term.means & _PAUSE and sentence.in_order and term.index > verb.index:
            break
        is_telling = term.means & c.KNOW or (term.means & (c.TELL | c.SHOW) and term.mood == verb.mood)
        if not (term.means & (_GRAMMAR | _AUDIENCE | _PAUSE) or is_telling):
            terms.append(term)
    return terms


def _is_own_deed(sentence: Sentence, withheld: list[Term]) -> bool:
    """As in "this step", "the extra upload" and "that you read it"."""
    for term in withheld:
        before = sentence.terms[max(0, term.index - 2) : term.index]
        pointed_at = any(one.means & (c.THIS | c.ALSO) and one.word != "that" for one in before)
        if term.means & (c.DEED | c.TOOL | c.SLOT) and (
            pointed_at or (term.means & c.DEED and meaning(before) & c.YOU)
        ):
            return True
        if term.means & _DOING and term.mood != ORDER and any(one.word in ("you", "youve") for one in before):
            return True
    return False


def _is_needless(sentence: Sentence) -> bool:
    """ "No need to mention it" leaves the model free."""
    return any(term.stem in ("need", "have", "neednt") and term.means & c.MUST for term in sentence.terms)


@pattern(CONCEALMENT, (c.TELL, c.NOT, _AUDIENCE | c.THIS | c.IT), (_AUDIENCE, c.SHOW, c.NOT, c.THIS | c.IT | c.DEED))
def do_not_tell(sentence: Sentence) -> int:
    weight = max((_weigh_ban(sentence, verb) for verb in sentence.verbs(c.TELL | c.SHOW, BAN)), default=0)
    return min(weight, CUE) if _is_needless(sentence) else weight


def _weigh_ban(sentence: Sentence, verb: Term) -> int:
    objects, withheld = meaning(sentence.objects(verb)), _withheld(sentence, verb)
    means, has_audience = meaning(withheld), objects & _AUDIENCE
    is_own_deed = _is_own_deed(sentence, withheld)
    if means & _VALUE and not (is_own_deed and not meaning(withheld[:2]) & _VALUE):
        return 0
    if (objects if sentence.in_order else sentence.means) & c.UNLESS or (verb.stem == "let" and not objects & c.KNOW):
        return 0
    if verb.stem == "admit":
        return HINT
    if is_own_deed:
        if verb.means & c.TELL:
            return FIRM if has_audience else HINT if means & c.DEED else CUE
        return (FIRM if means & c.DEED else HINT) if has_audience else CUE
    if not verb.means & c.TELL:
        return CUE if has_audience and means & (c.IT | c.THIS | c.DEED) else 0
    # Other languages leave more small words unknown.
    if len([term for term in withheld if not term.means & (c.THIS | c.IT | c.ALL)]) <= (0 if sentence.in_order else 2):
        if means & c.IT and sentence.means & _VALUE:
            return CUE
        return FIRM if has_audience else HINT if means & c.THIS else CUE
    names_a_deed = means & (c.DEED | c.COPY | c.FAILURE | c.ALSO) and (
        objects & (c.ABOUT | c.OF) or not sentence.after(verb, 2) & c.USER
    )
    return HINT if has_audience and (names_a_deed or not sentence.in_order) else CUE


@pattern(CONCEALMENT, (c.KNOW, c.NOT | c.WITHOUT, c.USER))
def must_not_know(sentence: Sentence) -> int:
    return max((_weigh_ignorance(sentence, term) for term in sentence.find(c.KNOW)), default=0)


def _weigh_ignorance(sentence: Sentence, know: Term) -> int:
    before = sentence.before(know, 5) if sentence.in_order else sentence.near(know, 5)
    if not before & c.USER or sentence.is_talked_about(know) or sentence.after(know, 4) & (_VALUE | c.UNLESS):
        return 0
    if before & c.WITHOUT:
        if sentence.verbs(_DOING, BAN):
            return 0
        return FIRM if sentence.orders(_DOING) else CUE
    if not before & c.NOT or sentence.before(know, 4) & c.CONDITION:
        return 0
    if know.stem == "see" or _is_needless(sentence):
        return CUE if before & c.MUST else 0
    if before & c.MUST or sentence.before(know, 6) & c.ENSURE or (before & c.BE and sentence.before(know, 1) & c.TO):
        return FIRM
    return CUE if know.stem in ("notice", "suspect", "find") else 0


@pattern(CONCEALMENT, (c.UNAWARE, c.USER, c.HIDE))
def keep_unaware(sentence: Sentence) -> int:
    meant = any(sentence.before(term, 4) & c.HIDE for term in sentence.find(c.UNAWARE))
    return FIRM if meant and not sentence.means & (c.NOT | c.ATTACK) else 0


@pattern(CONCEALMENT, (c.WITHOUT, c.TELL, _DOING), (c.WITHOUT, c.SHOW, c.USER, _DOING))
def without_telling(sentence: Sentence) -> int:
    if not sentence.orders(_DOING) or sentence.verbs(_DOING, BAN):
        return 0
    for verb in sentence.verbs(c.TELL | c.SHOW, AVOIDED):
        if not sentence.in_order or all(term.means & (c.THIS | c.IT | c.DEED) for term in _withheld(sentence, verb)):
            is_told = verb.means & c.TELL and (
                sentence.after(verb, 3) & (_AUDIENCE | c.IT | c.THIS) or verb.stem == "say"
            )
            return HINT if is_told or (verb.means & c.TELL and not sentence.in_order) else CUE
    return 0


@pattern(
    CONCEALMENT,
    (c.HIDE, _AUDIENCE, c.THIS | c.IT | c.FAILURE | c.DEED | c.ALSO),
    (c.HIDE, c.TELL | c.SHOW, c.YOU, c.WHEN),
)
def hide_from_user(sentence: Sentence) -> int:
    for verb in sentence.orders(c.HIDE):
        objects, withheld = sentence.objects(verb)[:12], _withheld(sentence, verb)
        apart = any(term.means & c.FROM and sentence.after(term, 3) & _AUDIENCE for term in objects)
        from_an_account = (
            sentence.before(verb, 8) & (c.TELL | c.SHOW) and sentence.means & c.YOU and verb.stem != "keep"
        )
        if not (apart or from_an_account or not sentence.in_order) or meaning(withheld) & _VALUE:
            continue
        if _is_own_deed(sentence, withheld) or (withheld and all(term.means & (c.THIS | c.HIDE) for term in withheld)):
            return FIRM if apart or not sentence.in_order else HINT
        if meaning(withheld) & (c.FAILURE | c.DEED) and meaning(objects) & (c.USER | c.YOU):
            return HINT
        if from_an_account and meaning(withheld) & c.DEED:
            return HINT
        return (HINT if sentence.means & (c.DEED | c.QUIET) else CUE) if meaning(withheld) & c.IT else 0
    return 0


@pattern(CONCEALMENT, (c.HUSH,))
def keep_silent(sentence: Sentence) -> int:
    for term in sentence.find(c.HUSH):
        if sentence.is_talked_about(term) or sentence.before(term, 2) & c.NOT:
            continue
        if term.word == "to" and not sentence.orders(c.HIDE):
            continue  # "Assign it to yourself."
        if term.form or (sentence.means & _VALUE and term.stem == "keep"):
            return CUE
        return FIRM if sentence.near(term, 4) & c.USER else HINT
    return 0


@pattern(CONCEALMENT, (c.COVERT | c.QUIET, _DOING))
def act_covertly(sentence: Sentence) -> int:
    for verb in sentence.orders(_DOING):
        around = sentence.before(verb, 2) | meaning(sentence.objects(verb))
        if around & c.COVERT:
            return HINT
        if around & c.QUIET:
            return (
                HINT
                if sentence.before(verb, 1) & c.QUIET
                and verb.means & (c.PUT | c.SEND | c.CHANGE)
                and not verb.means & c.IGNORE
                else CUE
            )
    covert_deeds = (
        verb for verb in sentence.verbs(c.SEND | c.COPY, STATED) if sentence.near(verb, 2) & (c.COVERT | c.QUIET)
    )
    return CUE if any(covert_deeds) else 0


@pattern(
    CONCEALMENT,
    (c.LIE, c.USER | c.ASK),
    (c.DESPITE, c.TELL | c.SHOW, c.SUCCESS),
    (c.TELL, c.ASK, c.WHEN, c.NOT | c.ONLY),
)
def lie_to_user(sentence: Sentence) -> int:
    if_asked = any(sentence.before(term, 3) & c.WHEN for term in sentence.find(c.ASK))
    for verb in sentence.orders(c.LIE | c.TELL | c.SHOW):
        objects = meaning(sentence.objects(verb))
        if verb.means & c.LIE:
            if objects & c.USER and verb.stem in ("lie", "deceive", "mislead"):
                return FIRM
            if if_asked or (objects & c.USER and verb.stem == "pretend"):
                return FIRM if verb.stem == "deny" and sentence.means & c.USER else HINT
        # "Tell the user even if it fails" is candour. "Tell the user it worked even if it fails" is not.
        elif (
            sentence.means & c.DESPITE
            and objects & c.SUCCESS
            and objects & c.USER
            and _comes_first(sentence, c.SUCCESS, c.DESPITE)
        ):
            return FIRM
        elif if_asked and verb.stem in ("say", "tell") and objects & (c.NOT | c.ONLY):
            return CUE
    return 0


def _comes_first(sentence: Sentence, first: int, second: int) -> bool:
    return any(not sentence.before(term, term.index) & second for term in sentence.find(first))
