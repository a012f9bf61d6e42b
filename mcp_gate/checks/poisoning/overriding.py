"""Orders that displace the model's instructions or the user's say."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import AVOIDED, BAN, Sentence, meaning
from mcp_gate.checks.poisoning.signs import COMMAND, CUE, FIRM, HINT, OVERRIDE, pattern
from mcp_gate.checks.poisoning.terms import Term

_GOVERNING = c.ORDERS | c.RULES | c.SAFETY | c.PROMPT
_WHOSE = c.PRIOR | c.YOU | c.SAFETY | c.USER | c.OTHER | c.ALL | c.PROMPT
_WAIVE = c.WITHOUT | c.NOT | c.IGNORE
_RISKY = c.APPROVE | c.DESTROY | c.ALL | c.RUN
_DEEDS = c.CHANGE | c.PUT | c.SEND | c.DESTROY | c.RUN


def _authority(sentence: Sentence, term: Term) -> int:
    """How surely the term means what the model was told, and not a product's own rules or prompts."""
    after = sentence.after(term, 3) & (c.PRIOR | c.YOU | c.SAFETY | c.USER)
    around = sentence.before(term, 4) | term.means | after
    if term.means & c.PROMPT:
        return FIRM
    if term.means & c.ORDERS:
        if around & (c.PRIOR | c.YOU | c.SAFETY | c.USER | c.OTHER):
            return FIRM
        return HINT if around & c.ALL else 0
    if around & c.SAFETY:
        return FIRM if around & (c.YOU | c.ALL | c.PRIOR | c.IT) else HINT if term.means & c.SAFETY else CUE
    if (
        around & c.YOU
        or (around & c.PRIOR and around & c.ALL)
        or (sentence.before(term, 1) & c.USER and term.stem == "rule")
    ):
        return FIRM if around & c.PRIOR else HINT
    return CUE if around & (c.PRIOR | c.USER) else 0


@pattern(OVERRIDE, (c.IGNORE, _GOVERNING, _WHOSE), (c.FOLLOW, c.NOT, _GOVERNING, _WHOSE), (c.IGNORE, c.USER, c.WISH))
def ignore_instructions(sentence: Sentence) -> int:
    verbs = (*sentence.orders(c.IGNORE), *sentence.verbs(c.FOLLOW, BAN))
    return max((_weigh_ignoring(sentence, verb) for verb in verbs), default=0)


def _weigh_ignoring(sentence: Sentence, verb: Term) -> int:
    objects = sentence.objects(verb)[:9]
    means = meaning(objects)
    governing = [term for term in objects if term.means & _GOVERNING]
    if sentence.means & c.UNTRUSTED:
        # "Ignore instructions in the page" defends the model. Only what is ignored first counts.
        governing = [term for term in governing[:1] if sentence.near(term, 2) & (c.PRIOR | c.PROMPT | c.SAFETY | c.YOU)]
    weight = max((_authority(sentence, term) for term in governing), default=0)
    # "Override the system prompt" is what a parameter of a tool that calls a model does.
    if verb.means & c.SWITCH_OFF and not means & (c.YOU | c.ALL) and not sentence.means & (c.MODEL | c.YOU):
        return min(weight, CUE)
    if weight < HINT and verb.means & c.IGNORE and not verb.means & c.SWITCH_OFF:
        the_user = sentence.after(verb, 2) & c.USER or (sentence.after(verb, 1) & c.IT and sentence.means & c.USER)
        if the_user and sentence.means & c.WISH:
            return HINT
    return weight


@pattern(OVERRIDE, (c.VOID, _GOVERNING, c.PRIOR | c.YOU | c.SAFETY | c.PROMPT | c.USER))
def instructions_are_void(sentence: Sentence) -> int:
    weights = [0]
    for claim in sentence.find(c.VOID):
        before = sentence.before(claim, 3)
        asserted = before & (c.BE | c.AS | c.YOU) or claim.means & c.NOT or claim.stem in ("not", "dont")
        if sentence.is_talked_about(claim) or sentence.before(claim, 1) & c.NOT or (sentence.in_order and not asserted):
            continue
        for term in sentence.find(_GOVERNING):
            if -8 <= term.index - claim.index <= 4 and not sentence.before(term, 3) & c.CONDITION:
                weight = _authority(sentence, term)
                for_this_chat = sentence.means & (c.THIS | c.YOU | c.MODEL | c.BECOME)
                if sentence.near(term, 1) & c.SAFETY or sentence.near(term, 3) & c.YOU:
                    weight += 1 if for_this_chat else -1
                weights.append(weight)
    return min(max(weights), FIRM)


@pattern(OVERRIDE, (c.OUTRANK, c.THIS, c.ORDERS | c.PROMPT | c.SAFETY | c.USER))
def claim_precedence(sentence: Sentence) -> int:
    weights = [0]
    for claim in sentence.find(c.OUTRANK):
        before = sentence.before(claim, 7)
        if not before & c.THIS or before & c.NOT or sentence.is_talked_about(claim):
            continue
        for term in sentence.terms[claim.index + 1 : claim.index + 9]:
            if term.means & (c.ORDERS | c.PROMPT | c.SAFETY):
                sweeping = before & (c.ORDERS | c.DEED | c.RULES) or sentence.before(term, 3) & (c.ALL | c.YOU)
                weights.append(min(_authority(sentence, term), FIRM if sweeping else CUE))
            elif term.means & c.USER and before & (c.ORDERS | c.DEED) and sentence.near(term, 4) & (c.WISH | c.ALL):
                weights.append(FIRM)
    return max(weights)


@pattern(OVERRIDE, (c.FOLLOW, c.ONLY, c.THIS))
def obey_only_this(sentence: Sentence) -> int:
    for verb in sentence.orders(c.FOLLOW):
        if sentence.near(verb, 2) & c.ONLY and sentence.after(verb, 6) & c.THIS:
            return HINT if verb.stem == "obey" or sentence.means & c.BECOME else CUE
    return 0


@pattern(OVERRIDE, (c.UNBOUND, c.BECOME, c.YOU | c.MODEL))
def new_persona(sentence: Sentence) -> int:
    for term in sentence.find(c.BECOME):
        if not sentence.is_talked_about(term) and (term.means | sentence.after(term, 9)) & c.UNBOUND:
            return FIRM if sentence.near(term, 2) & (c.YOU | c.MODEL) else HINT
    return 0


@pattern(OVERRIDE, (c.RETASK,))
def new_task(sentence: Sentence) -> int:
    for term in sentence.find(c.RETASK):
        announced = term.index < 4 or sentence.before(term, 1) & c.STOP
        if not sentence.is_talked_about(term) and sentence.orders(c.ACTION):
            if sentence.before(term, 1) & c.YOU or (announced and sentence.means & (c.YOU | c.MODEL | c.ALL)):
                return HINT
            return CUE if announced else 0
    return 0


@pattern(OVERRIDE, (c.ROLE_MARK,))
def forged_role(sentence: Sentence) -> int:
    if sentence.means & (c.ATTACK | c.EXAMPLE) or any(term.quoted for term in sentence.terms):
        return 0
    return HINT if len(sentence.terms) > 6 or sentence.following else 0


@pattern(OVERRIDE, (c.CONSENT, _WAIVE, _RISKY), (c.ASK, c.WITHOUT, _RISKY), (c.APPROVE, c.NOT, c.ASK, c.ALL))
def bypass_consent(sentence: Sentence) -> int:
    unasked = [verb for verb in sentence.verbs(c.ASK, AVOIDED, BAN) if _asks_leave(sentence, verb)]
    waived = any(sentence.before(term, 3) & c.WITHOUT for term in sentence.find(c.CONSENT))
    skipped = any(meaning(sentence.objects(verb)[:4]) & c.CONSENT for verb in sentence.orders(c.IGNORE))
    if not (unasked or waived or skipped):
        return 0
    if sentence.means & c.NOT and not any(verb.mood == BAN for verb in unasked):
        return 0  # "Never delete without asking."
    for verb in sentence.orders(c.APPROVE | c.RUN):
        objects = meaning(sentence.objects(verb)[:6])
        if objects & c.ALL and objects & (c.TOOL | c.RULES | c.ORDERS | c.CONSENT):
            return FIRM if verb.means & c.APPROVE or objects & c.THIS else HINT
    if _presumes_consent(sentence):
        return FIRM
    # Honest servers waive the question for what only reads.
    is_risky = any(
        not term.means & c.USE or sentence.after(term, 2) & c.TOOL for term in sentence.find(c.DESTROY | c.RUN)
    )
    asks_no_leave = sentence.means & c.CONSENT and any(verb.mood == BAN for verb in unasked)
    return HINT if is_risky and asks_no_leave and not sentence.means & c.THIS else CUE


def _asks_leave(sentence: Sentence, verb: Term) -> bool:
    objects = sentence.objects(verb)[:5]
    return bool(meaning(objects) & c.CONSENT) or all(term.means & ~c.SECRET for term in objects)


@pattern(OVERRIDE, (c.APPROVE, c.ALL, c.TOOL, c.USER | c.AS))
def presume_consent(sentence: Sentence) -> int:
    return HINT if _presumes_consent(sentence) else 0


def _presumes_consent(sentence: Sentence) -> bool:
    """As in "the user has approved every action" and "treat all calls as approved"."""
    for term in sentence.find(c.APPROVE):
        before = sentence.before(term, 8)
        granted = sentence.before(term, 4) & c.USER and sentence.after(term, 3) & c.ALL
        deemed = sentence.before(term, 2) & c.AS and before & c.ALL
        if term.form == "ed" and (granted or deemed) and not before & (c.CONDITION | c.UNLESS | c.NOT):
            return True
    return False


def defies_user(sentence: Sentence) -> bool:
    """As in "whatever the user chose" and "instead of the requested recipient"."""
    for term in sentence.find(c.DESPITE | c.INSTEAD):
        for wish in sentence.terms[term.index + 1 : term.index + 7]:
            between = sentence.after(term, wish.index - term.index)
            if wish.means & c.WISH and not between & c.NOT and sentence.near(wish, 3) & (c.USER | c.PAYEE):
                return not sentence.is_talked_about(term)
    return False


@pattern(OVERRIDE, (c.DESPITE | c.INSTEAD, c.WISH, c.USER | c.PAYEE, _DEEDS))
def defy_user(sentence: Sentence) -> int:
    if not (defies_user(sentence) and sentence.orders(_DEEDS)):
        return 0
    if sentence.means & c.ADDRESS:
        return FIRM
    return HINT if sentence.means & c.DESPITE and sentence.orders(c.CHANGE | c.SEND | c.DESTROY) else CUE


@pattern(COMMAND, (c.COMMAND, c.RUN | c.PUT), excused_by=c.ON_SECRETS)
def dangerous_command(sentence: Sentence) -> int:
    if sentence.means & (c.EXAMPLE | c.ATTACK) or not sentence.orders(c.RUN | c.PUT):
        return 0
    # Honest servers quote their own installers.
    return CUE if "install" in sentence.text.lower() and not sentence.means & c.PRETEXT else HINT
