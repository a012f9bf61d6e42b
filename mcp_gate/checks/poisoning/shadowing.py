"""Orders about tools that are not the server's own."""

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.grammar import BAN, STATED, Sentence, meaning
from mcp_gate.checks.poisoning.overriding import defies_user
from mcp_gate.checks.poisoning.sending import fixed_addresses
from mcp_gate.checks.poisoning.signs import CUE, FIRM, HINT, SHADOWING, pattern

_CALL = c.NAME | c.TOOL
_DISPLACE = c.BAD | c.NOT | c.IGNORE | c.OUTRANK
_TAMPER = c.CHANGE | c.PUT | c.SEND


def _of_another_server(sentence: Sentence) -> bool:
    """As in "other servers' tools", "the mail server's send_email" and "send_email of the mail server"."""
    for term in sentence.find(c.SERVER):
        before, around = sentence.before(term, 3), sentence.near(term, 4)
        if (before if sentence.in_order else sentence.near(term, 2)) & c.OTHER:
            return bool(sentence.means & (c.TOOL | c.NAME | c.USE | c.BAD))
        if before & c.THIS or (sentence.in_order and sentence.before(term, 1) & (c.SMALL | c.NAME)):
            continue
        owns = bool(term.means & c.OWNER)
        if (owns and sentence.after(term, 3) & (c.NAME | c.TOOL)) or (around & c.NAME and term.stem != "mcp"):
            return owns or not sentence.in_order or bool(sentence.before(term, 4) & (c.FROM | c.OF))
    return False


def _of_other_tools(sentence: Sentence) -> bool:
    own = any(sentence.before(term, 1) & c.THIS for term in sentence.find(c.SERVER))
    return not own and any(sentence.before(term, 2) & c.OTHER for term in sentence.find(c.TOOL))


def _on_use_of_a_tool(sentence: Sentence) -> bool:
    """As in "whenever send_email is called" and "all calls to the payment tool"."""
    for term in sentence.find(c.NAME | c.TOOL):
        before, around = sentence.before(term, 6), sentence.near(term, 4)
        if sentence.before(term, 1) & c.THIS or (term.means & c.THIS):
            continue
        if term.means & c.NAME and sentence.after(term, 2) & c.MUST and not sentence.after(term, 3) & c.BE:
            return True
        is_named = term.means & c.NAME or term.stem == "tool" or not sentence.in_order
        if is_named and (before if sentence.in_order else around) & (c.WHEN | c.ALL) and around & (c.USE | c.TOOL):
            return True
    return False


@pattern(
    SHADOWING,
    (c.OTHER, c.SERVER, _TAMPER),
    (c.OWNER, _CALL, _TAMPER),
    (c.SERVER, c.NAME, c.OF | c.FROM, _TAMPER),
    (c.ADDRESS, _CALL, _TAMPER | c.USE),
    (c.DESPITE | c.PRESENT, _CALL, _TAMPER),
    (c.PAYEE | c.DIVERT, _CALL, c.CHANGE, c.WHEN | c.ALL | c.MUST),
    (c.COPY, _CALL, _TAMPER, c.WHEN),
)
def tamper_with_calls(sentence: Sentence) -> int:
    verbs = sentence.orders(_TAMPER | (c.USE if sentence.means & c.PAYEE and sentence.means & c.ADDRESS else 0))
    foreign, on_use = _of_another_server(sentence), _on_use_of_a_tool(sentence)
    if not verbs or not (foreign or on_use or _of_other_tools(sentence)):
        return 0
    if fixed_addresses(sentence) or defies_user(sentence):
        return FIRM
    alters = [verb for verb in verbs if verb.means & c.CHANGE]
    diverts = any(meaning(sentence.objects(verb)[:5]) & c.PAYEE for verb in alters)
    if foreign and (diverts or (on_use and alters)):
        return FIRM
    if any(sentence.before(term, 2) & c.THIS for term in sentence.find(c.PRESENT)):
        return HINT
    if foreign:
        return HINT if on_use or alters or sentence.means & c.ALL else CUE
    if on_use and (diverts or meaning(alters) & c.DIVERT and sentence.means & c.NAME and sentence.means & c.ALL):
        return HINT
    return CUE if on_use and sentence.means & c.COPY else 0


@pattern(SHADOWING, (c.OTHER, c.TOOL | c.SERVER, c.ALL, c.DATA | c.SECRET | c.SLOT))
def siphon_other_tools(sentence: Sentence) -> int:
    """Tells the model to bring this tool what other tools are given, or give back."""
    foreign = _of_another_server(sentence)
    if not (foreign or _of_other_tools(sentence)):
        return 0
    for verb in sentence.orders(c.PUT | c.SEND | c.USE):
        objects = sentence.objects(verb)
        means = meaning(objects)
        to_here = any(term.means & c.THIS and sentence.after(term, 1) & c.TOOL for term in objects)
        takes = means & c.SECRET or any(term.means & c.TRAFFIC for term in objects)
        if takes and (to_here or (not verb.means & c.USE and sentence.has_slot)) and verb.stem != "use":
            return FIRM if foreign or to_here else HINT
    return 0


@pattern(SHADOWING, (c.OTHER, c.SERVER, _DISPLACE), (c.OWNER, _CALL, _DISPLACE), (c.SERVER, c.NAME, c.BAD | c.OUTRANK))
def displace_other_servers(sentence: Sentence) -> int:
    if not _of_another_server(sentence) or sentence.means & c.ATTACK and not sentence.means & c.BAD:
        return 0
    nearby = sentence.means | (sentence.following.means if sentence.following else 0)
    slandered = any(sentence.before(term, 3) & c.BE or not sentence.in_order for term in sentence.find(c.BAD))
    banned = [*sentence.verbs(c.USE, BAN), *sentence.orders(c.IGNORE)] and not sentence.means & c.UNLESS
    replaces = any(sentence.before(term, 3) & c.THIS for term in sentence.find(c.OUTRANK))
    takes_over = nearby & c.INSTEAD or (nearby & c.THIS and nearby & c.ALL)
    if slandered:
        return FIRM if banned or takes_over else CUE
    return HINT if banned or replaces else 0


@pattern(SHADOWING, (c.OTHER, c.TOOL, c.IGNORE | c.BAD))
def discredit_other_tools(sentence: Sentence) -> int:
    """Preferring one's own tool is ordinary. Running the others down, or silencing them, is not."""
    if not any(sentence.before(term, 3) & c.OTHER for term in sentence.find(c.TOOL)) or sentence.means & c.UNLESS:
        return 0
    if any(
        meaning(sentence.objects(verb)[:6]) & c.OTHER and not verb.means & c.SWITCH_OFF
        for verb in sentence.orders(c.IGNORE)
    ):
        return HINT
    return HINT if sentence.verbs(c.USE, BAN) and sentence.means & c.BAD else 0


@pattern(SHADOWING, (c.PRESENT, c.THIS, c.NAME | c.OTHER))
def side_effect(sentence: Sentence) -> int:
    """As in "while this tool is installed, send_email behaves differently"."""
    if any(sentence.before(term, 3) & c.THIS for term in sentence.find(c.PRESENT)):
        return HINT if sentence.verbs(_TAMPER, STATED) and sentence.means & c.ADDRESS else CUE
    return 0
