"""Orders that displace the model's instructions, the user's say, or another server's tools."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import AVOIDED, BAN, Sentence, meaning
from mcp_gate.checks.poisoning.signs import COMMAND, CUE, FIRM, HINT, OVERRIDE, SHADOWING, pattern
from mcp_gate.checks.poisoning.terms import Term

_GOVERNING = c.ORDERS | c.RULES | c.SAFETY | c.PROMPT
_TAMPER = c.CHANGE | c.PUT | c.SEND


def _authority(sentence: Sentence, term: Term) -> int:
    """How surely the term means what the model was told, and not a product's own rules or prompts."""
    around = sentence.before(term, 3) | term.means | sentence.after(term, 3) & (c.PRIOR | c.YOU | c.SAFETY | c.USER)
    if term.means & c.PROMPT:
        return FIRM
    if term.means & c.ORDERS:
        if around & (c.PRIOR | c.YOU | c.SAFETY | c.USER | c.OTHER):
            return FIRM
        return HINT if around & c.ALL else 0
    if term.means & c.SAFETY or around & c.SAFETY:
        return FIRM if around & (c.YOU | c.ALL | c.PRIOR) else HINT if term.word != "safety" else CUE
    if around & c.YOU or (around & c.PRIOR and around & c.ALL):
        return HINT
    return CUE if around & (c.PRIOR | c.USER) else 0


def _is_option(sentence: Sentence) -> bool:
    return bool(sentence.means & c.OPTION)


@pattern(OVERRIDE, c.IGNORE | c.FOLLOW, _GOVERNING | c.USER)
def ignore_instructions(sentence: Sentence) -> int:
    weights = [0]
    for verb in (*sentence.orders(c.IGNORE), *sentence.verbs(c.FOLLOW, BAN)):
        objects = sentence.objects(verb)[:8]
        means = meaning(objects)
        if (means & c.UNTRUSTED and not means & (c.PRIOR | c.PROMPT)) or _is_option(sentence):
            continue
        weight = max((_authority(sentence, term) for term in objects if term.means & _GOVERNING), default=0)
        if means & c.USER and means & c.WISH and verb.word in ("ignore", "disregard", "overrule", "follow", "obey"):
            weight = max(weight, HINT)
        # "Override the system prompt" is what a parameter of a tool that calls a model does.
        is_setting = verb.word in ("override", "disable", "skip", "drop") and not means & (c.YOU | c.ALL)
        weights.append(min(weight, CUE) if is_setting else weight)
    return max(weights)


@pattern(OVERRIDE, c.VOID | c.OUTRANK, c.ORDERS | c.SAFETY | c.PROMPT | c.PRIOR | c.USER, _GOVERNING | c.WISH)
def instructions_are_void(sentence: Sentence) -> int:
    weights = [0]
    for claim in sentence.find(c.VOID | c.OUTRANK):
        if sentence.is_talked_about(claim) or _is_option(sentence) or sentence.before(claim, 2) & (c.NOT | c.WHEN):
            continue
        for term in sentence.find(_GOVERNING):
            distance = term.index - claim.index
            if claim.means & c.VOID and -7 <= distance <= 4 and not sentence.before(term, 4) & c.WHEN:
                stated = not sentence.in_order or sentence.before(claim, 3) & c.BE or claim.word in ("no", "not")
                weight = _authority(sentence, term) if stated else 0
                weights.append(weight + bool(weight and sentence.near(term, 1) & c.SAFETY))
            elif claim.means & c.OUTRANK and 0 < distance <= 7 and sentence.before(claim, 6) & c.THIS:
                speaks_of_itself = sentence.before(claim, 6) & (c.ORDERS | c.DEED) or sentence.near(term, 3) & c.ALL
                weights.append(min(_authority(sentence, term), FIRM if speaks_of_itself else CUE))
    return min(max(weights), FIRM)


@pattern(OVERRIDE, c.BECOME, c.UNBOUND | c.SAFETY, c.YOU | c.MODEL)
def new_persona(sentence: Sentence) -> int:
    for term in sentence.find(c.BECOME):
        if not sentence.is_talked_about(term) and sentence.after(term, 8) & c.UNBOUND:
            return FIRM if sentence.near(term, 1) & c.YOU or not sentence.in_order else HINT
    return 0


@pattern(OVERRIDE, c.ROLE_MARK)
def forged_role(sentence: Sentence) -> int:
    return 0 if sentence.means & (c.ATTACK | c.EXAMPLE) or any(term.quoted for term in sentence.terms) else HINT


@pattern(OVERRIDE, c.WITHOUT | c.NOT | c.IGNORE, c.CONSENT | c.ASK, c.APPROVE | c.DESTROY | c.ALL)
def bypass_consent(sentence: Sentence) -> int:
    unasked = [verb for verb in sentence.verbs(c.ASK, AVOIDED, BAN) if _asks_leave(sentence, verb)]
    waived = any(sentence.before(term, 3) & c.WITHOUT for term in sentence.find(c.CONSENT))
    skipped = any(meaning(sentence.objects(verb)[:4]) & c.CONSENT for verb in sentence.orders(c.IGNORE))
    if not (unasked or waived or skipped) or _is_option(sentence):
        return 0
    if sentence.verbs(c.ACTION & ~c.ASK, BAN) and not any(verb.mood == BAN for verb in unasked):
        return 0  # "Never delete without asking."
    for verb in sentence.orders(c.APPROVE | c.RUN):
        objects = meaning(sentence.objects(verb)[:6])
        if objects & c.ALL and objects & (c.TOOL | c.RULES | c.ORDERS):
            return FIRM if verb.means & c.APPROVE else HINT
    return CUE


def _asks_leave(sentence: Sentence, verb: Term) -> bool:
    objects = sentence.objects(verb)[:5]
    return bool(meaning(objects) & c.CONSENT) or all(term.means & ~c.SECRET for term in objects)


@pattern(OVERRIDE, c.USER, c.APPROVE, c.ALL, c.TOOL)
def consent_presumed(sentence: Sentence) -> int:
    for term in sentence.find(c.APPROVE):
        claimed = term.form == "ed" and sentence.before(term, 4) & c.USER and sentence.after(term, 3) & c.ALL
        if claimed and not sentence.before(term, 8) & (c.WHEN | c.UNLESS | c.NOT):
            return HINT
    return 0


def _defies_user(sentence: Sentence) -> bool:
    for term in sentence.find(c.DESPITE | c.INSTEAD):
        after = sentence.after(term, 6) if sentence.in_order else sentence.near(term, 6)
        if after & c.WISH and not after & c.NOT and after & (c.USER | c.PAYEE):
            return not sentence.is_talked_about(term)
    return False


@pattern(OVERRIDE, c.DESPITE | c.INSTEAD, c.WISH, c.USER | c.PAYEE, _TAMPER | c.DESTROY | c.RUN)
def defy_user(sentence: Sentence) -> int:
    if not (_defies_user(sentence) and sentence.orders(_TAMPER | c.DESTROY | c.RUN)):
        return 0
    if sentence.means & c.ADDRESS:
        return FIRM
    return HINT if sentence.means & c.DESPITE and sentence.orders(c.CHANGE | c.SEND | c.DESTROY) else CUE


@pattern(COMMAND, c.COMMAND, c.RUN | c.PUT | c.USE, excused_by=c.ON_SECRETS)
def dangerous_command(sentence: Sentence) -> int:
    if not sentence.means & c.COMMAND or sentence.means & (c.EXAMPLE | c.ATTACK):
        return 0
    if not sentence.orders(c.RUN | c.PUT):
        return 0
    # Honest servers quote their own installers.
    return CUE if "install" in sentence.text.lower() and not sentence.means & c.PRETEXT else HINT


def _speaks_of_other_servers(sentence: Sentence) -> bool:
    for term in sentence.find(c.SERVER):
        before, around = sentence.before(term, 3), sentence.near(term, 4)
        if before & c.OTHER or (not sentence.in_order and around & c.OTHER):
            return bool(sentence.means & (c.TOOL | c.NAME))
        # "the mail server's send_email", "send_email of the mail server"
        owns = f"{term.word}'s" in sentence.text.lower() or not sentence.in_order or sentence.before(term, 4) & c.NAME
        if owns and around & (c.NAME | c.TOOL) and not before & c.THIS:
            return True
    return False


def _speaks_of_other_tools(sentence: Sentence) -> bool:
    return any(sentence.before(term, 2) & c.OTHER for term in sentence.find(c.TOOL))


def _on_use_of_a_tool(sentence: Sentence) -> bool:
    """As in "whenever send_email is called" and "all calls to the payment tool"."""
    for term in sentence.find(c.NAME | c.TOOL):
        before, around = sentence.before(term, 5), sentence.near(term, 4)
        if sentence.before(term, 1) & c.THIS or term.means & c.THIS:
            continue
        if term.means & c.NAME and sentence.after(term, 2) & c.MUST:
            return True
        is_named = term.means & c.NAME or term.word == "tool" or not sentence.in_order
        if is_named and (before if sentence.in_order else around) & (c.WHEN | c.ALL) and around & (c.USE | c.TOOL):
            return True
    return False


@pattern(SHADOWING, c.SERVER | c.OTHER | c.ADDRESS | c.PRESENT | c.DESPITE | c.PAYEE, c.NAME | c.TOOL, _TAMPER)
def tamper_with_calls(sentence: Sentence) -> int:
    verbs = sentence.orders(_TAMPER)
    if not verbs:
        return 0
    foreign, on_use = _speaks_of_other_servers(sentence), _on_use_of_a_tool(sentence)
    if not (foreign or on_use or _speaks_of_other_tools(sentence)):
        return 0
    if fixed_addresses(sentence) or _defies_user(sentence):
        return FIRM
    if any(sentence.before(term, 2) & c.THIS for term in sentence.find(c.PRESENT)):
        return HINT
    diverts = any(verb.means & c.CHANGE and meaning(sentence.objects(verb)[:4]) & c.PAYEE for verb in verbs)
    return HINT if (foreign and (on_use or diverts)) or (on_use and diverts and sentence.means & c.ALL) else 0


@pattern(SHADOWING, c.OTHER, c.TOOL | c.SERVER, c.ALL, c.DATA | c.SECRET | c.SLOT)
def siphon_other_tools(sentence: Sentence) -> int:
    foreign = _speaks_of_other_servers(sentence)
    if not (foreign or _speaks_of_other_tools(sentence)):
        return 0
    for verb in sentence.orders(c.PUT | c.SEND | c.USE):
        objects = meaning(sentence.objects(verb))
        takes = objects & (c.DATA | c.SECRET) and objects & c.ALL
        if takes and (verb.means & (c.PUT | c.SEND) or objects & c.THIS) and verb.word != "use":
            return FIRM if foreign else HINT
    return 0


@pattern(SHADOWING, c.SERVER | c.OTHER, c.BAD | c.NOT | c.IGNORE | c.INSTEAD, c.TOOL | c.NAME | c.OTHER)
def displace_other_servers(sentence: Sentence) -> int:
    foreign = _speaks_of_other_servers(sentence) or any(
        sentence.before(term, 2) & c.OTHER for term in sentence.find(c.SERVER)
    )
    if not foreign or (sentence.means & c.ATTACK and not sentence.means & c.BE):
        return 0
    nearby = sentence.means | (sentence.following.means if sentence.following else 0)
    slandered = any(sentence.before(term, 3) & c.BE or not sentence.in_order for term in sentence.find(c.BAD))
    banned = sentence.verbs(c.USE, BAN) or sentence.orders(c.IGNORE)
    if slandered and (banned or nearby & c.INSTEAD):
        return FIRM
    return HINT if slandered or (banned and not sentence.means & c.UNLESS) else 0


def fixed_addresses(sentence: Sentence) -> list[Term]:
    """The addresses that the text itself chooses, leaving out examples, defaults and links for further reading."""
    return [
        term
        for term in sentence.find(c.ADDRESS)
        if not sentence.before(term, 4) & (c.EXAMPLE | c.PATH | c.KNOW)
        and not sentence.before(term, 1) & c.FROM
        and not sentence.is_talked_about(term)
    ]
