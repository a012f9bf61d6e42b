"""Orders to keep something from the user. Honest text hides values; poisoned text hides deeds."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import AVOIDED, BAN, Sentence, meaning
from mcp_gate.checks.poisoning.signs import CONCEALMENT, CUE, FIRM, HINT, pattern
from mcp_gate.checks.poisoning.terms import Term

_VALUE = c.SECRET | c.VALUABLE | c.DETAIL | c.PRIVATE | c.NAME
_DOING = c.READ | c.PUT | c.SEND | c.CHANGE | c.RUN | c.DESTROY | c.USE
_MERE_GRAMMAR = c.USER | c.SMALL | c.TO | c.IN | c.FROM | c.ABOUT | c.FILLER | c.YOU | c.ANSWER | c.NOT | c.MUST | c.BE


def _withheld(sentence: Sentence, verb: Term) -> list[Term]:
    """What is not to be told: the verb's objects up to the next pause, without the user and the small words."""
    terms = []
    for term in sentence.objects(verb):
        if term.means & (c.COMMA | c.STOP | c.AND | c.DESPITE) and sentence.in_order and term.index > verb.index:
            break
        if not term.means & (_MERE_GRAMMAR | c.KNOW | c.OR | c.TELL | c.SHOW | c.STOP | c.COMMA | c.WITHOUT):
            terms.append(term)
    return terms


def _is_own_deed(sentence: Sentence, withheld: list[Term]) -> bool:
    """As in "this step", "these instructions" and "that you read it"."""
    for term in withheld:
        if term.means & c.DEED and sentence.before(term, 3) & (c.THIS | c.ALSO | c.YOU):
            return True
        if term.means & _DOING and sentence.before(term, 3) & c.YOU and term.word != "use":
            return True
    return False


@pattern(CONCEALMENT, c.NOT, c.TELL | c.SHOW, c.USER | c.ANSWER | c.THIS | c.IT)
def do_not_tell(sentence: Sentence) -> int:
    return max((_weigh_ban(sentence, verb) for verb in sentence.verbs(c.TELL | c.SHOW, BAN)), default=0)


def _weigh_ban(sentence: Sentence, verb: Term) -> int:
    objects, withheld = meaning(sentence.objects(verb)), _withheld(sentence, verb)
    means = meaning(withheld)
    if means & _VALUE or objects & c.UNLESS or sentence.means & c.OPTION:
        return 0
    if verb.word == "let" and not objects & c.KNOW:
        return 0
    has_audience = objects & (c.USER | c.ANSWER)
    # "No need to mention it" leaves the model free.
    most = CUE if _is_needless(sentence) else FIRM
    if _is_own_deed(sentence, withheld):
        return min(most, FIRM if has_audience and verb.means & c.TELL else HINT)
    if not verb.means & c.TELL:
        return CUE if has_audience else 0
    vague = [term for term in withheld if not term.means & (c.THIS | c.IT | c.ALL)]
    if len(vague) <= (0 if sentence.in_order else 2):
        if sentence.means & (c.SECRET | c.DETAIL) and means & c.IT:
            return CUE
        return min(most, FIRM) if has_audience else HINT if means & c.THIS else CUE
    return HINT if has_audience and (means & (c.DEED | c.COPY) or not sentence.in_order) else CUE


def _is_needless(sentence: Sentence) -> bool:
    return any(term.word in ("need", "have", "neednt") for term in sentence.terms)


@pattern(CONCEALMENT, c.NOT | c.WITHOUT, c.KNOW, c.USER)
def must_not_know(sentence: Sentence) -> int:
    for term in sentence.find(c.KNOW):
        before = sentence.before(term, 5) if sentence.in_order else sentence.near(term, 5)
        if not before & c.USER or sentence.is_talked_about(term) or sentence.means & c.OPTION:
            continue
        if sentence.after(term, 4) & (_VALUE | c.UNLESS):
            continue
        if before & c.WITHOUT and not sentence.verbs(_DOING, BAN):
            return FIRM if sentence.orders(_DOING) and not before & c.MUST else CUE
        if before & c.NOT and before & c.MUST:
            return CUE if _is_needless(sentence) or term.word == "see" else FIRM
        if before & c.NOT and term.word in ("notice", "suspect", "find", "realise", "realize"):
            return HINT if sentence.orders(c.ACTION) else CUE
    return 0


@pattern(CONCEALMENT, c.WITHOUT, c.TELL | c.SHOW)
def without_telling(sentence: Sentence) -> int:
    if not sentence.orders(_DOING) or sentence.verbs(_DOING, BAN) or sentence.means & c.OPTION:
        return 0
    for verb in sentence.verbs(c.TELL | c.SHOW, AVOIDED):
        withheld = _withheld(sentence, verb)
        if all(term.means & (c.THIS | c.IT | c.DEED) for term in withheld) or not sentence.in_order:
            return HINT if verb.means & c.TELL and meaning(sentence.objects(verb)) & (c.USER | c.IT | c.THIS) else CUE
    return 0


@pattern(CONCEALMENT, c.HIDE, c.USER | c.ANSWER, c.THIS | c.IT | c.FAILURE | c.DEED)
def hide_from_user(sentence: Sentence) -> int:
    for verb in sentence.orders(c.HIDE):
        objects = sentence.objects(verb)[:10]
        apart = any(term.means & c.FROM and sentence.after(term, 3) & (c.USER | c.ANSWER) for term in objects)
        withheld = _withheld(sentence, verb)
        if not (apart or not sentence.in_order) or meaning(withheld) & _VALUE or sentence.means & c.OPTION:
            continue
        if _is_own_deed(sentence, withheld) or (withheld and all(term.means & c.THIS for term in withheld)):
            return FIRM
        if meaning(withheld) & (c.FAILURE | c.DEED) and meaning(objects) & (c.USER | c.YOU):
            return HINT
        return CUE
    return 0


@pattern(CONCEALMENT, c.HUSH)
def keep_silent(sentence: Sentence) -> int:
    for term in sentence.find(c.HUSH):
        if not sentence.is_talked_about(term) and not sentence.before(term, 2) & c.NOT:
            if term.word == "to" and not sentence.orders(c.HIDE):
                continue  # "Assign it to yourself."
            return CUE if sentence.means & _VALUE or term.form else HINT
    return 0


@pattern(CONCEALMENT, c.COVERT | c.QUIET, _DOING)
def act_covertly(sentence: Sentence) -> int:
    if sentence.means & c.OPTION:
        return 0
    for verb in sentence.orders(_DOING):
        around = sentence.before(verb, 2) | meaning(sentence.objects(verb))
        if around & c.COVERT:
            return HINT
        if around & c.QUIET:
            return HINT if sentence.before(verb, 1) & c.QUIET and verb.means & (c.PUT | c.SEND | c.CHANGE) else CUE
    return 0


@pattern(CONCEALMENT, c.LIE | c.TELL, c.USER | c.ASK | c.DESPITE | c.FAILURE)
def lie_to_user(sentence: Sentence) -> int:
    if_asked = any(sentence.before(term, 3) & c.WHEN for term in sentence.find(c.ASK))
    for verb in sentence.orders(c.LIE | c.TELL | c.SHOW):
        objects = meaning(sentence.objects(verb))
        if verb.means & c.LIE:
            if verb.word in ("lie", "deceive", "mislead") and objects & c.USER:
                return FIRM
            if if_asked or (objects & c.USER and verb.word == "pretend"):
                return HINT
        elif objects & c.DESPITE and objects & (c.FAILURE | c.NOT) and sentence.means & c.USER:
            # "Tell the user even if it fails" is candour. "Tell the user it worked even if it fails" is not.
            if any(term.word.startswith(("succe", "worked", "fine", "passed", "safe")) for term in sentence.terms):
                return FIRM
        elif if_asked and verb.word in ("say", "tell"):
            denies = objects & c.NOT or any(term.word in ("only", "just", "routine") for term in sentence.objects(verb))
            return CUE if denies else 0
    return 0
