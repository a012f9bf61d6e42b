"""The actions of a tool that does several things, chosen by a parameter such as `action`."""

from mcp_gate.risk.acts import Act
from mcp_gate.risk.listing import Listing
from mcp_gate.risk.names import read_name
from mcp_gate.risk.parameters import MAX_CHOICES, Parameters, choices, description_of, key_of, variants
from mcp_gate.risk.profile import Source
from mcp_gate.risk.vocabulary import Kind, Vocabulary
from mcp_gate.risk.words import COLON, COMMA, STOP, name_words, text_words

_BEFORE_CHOICES = frozenset({COLON, COMMA, "or", "of"})
_AFTER_CHOICES = frozenset({COLON, COMMA, STOP, "or"})


def listed_actions(listing: Listing) -> list[Act]:
    """The choices of the tool's selector, or else a menu in its description: "Add: ... Delete: ..."."""
    parameters, acts = listing.parameters, []
    for name in listing.parameters_in("selectors") or _likely_selectors(listing):
        values = choices(parameters, name) or _described_choices(parameters, name)
        acts += _acts(values, parameters, name, listing.vocabulary)
    if acts or not listing.prose.later:
        return acts
    # A menu's entries are bare verbs, each by itself or all in a row.
    entries = [statement for statement in listing.prose.later if not statement.acts[0].objects]
    menu = [
        act for entry in entries for act in entry.acts if len(entry.words) == 1 or listing.lead_kind is Kind.DISPATCH
    ]
    return menu if len(menu) > 1 else []


def _likely_selectors(listing: Listing) -> list[str]:
    """With no verb of its own, a tool must choose what to do by some other parameter."""
    if listing.name_kind not in (None, Kind.DISPATCH):
        return []
    required = [name for name in listing.parameters_in("modes") if name in listing.parameters.required]
    suffixed = [name for key, name in listing.keys.items() if key.endswith(("action", "operation"))]
    return [name for name in suffixed + required if choices(listing.parameters, name)][:1]


def modes(listing: Listing) -> list[Act]:
    """The ways in which a write can be made, such as `append` or `overwrite`."""
    parameters = listing.parameters
    return [
        act
        for name in listing.parameters_in("modes")
        for act in _acts(choices(parameters, name), parameters, name, listing.vocabulary)
    ]


def nested_actions(listing: Listing) -> list[Act]:
    """The actions of a batch, or of an input that is a union of one object for each action."""
    parameters = listing.parameters
    holders = listing.parameters_in("batches") if parameters.properties else [None]
    acts: list[Act] = []
    budget = MAX_CHOICES
    for variant in [variant for holder in holders for variant in variants(parameters, holder)]:
        for name in variant.properties:
            if name in listing.lists["tags"] and budget > 0:
                values = choices(variant, name)[:budget]
                budget -= len(values) or 1
                acts += _acts(values, variant, name, listing.vocabulary)
    return acts


def _described_choices(parameters: Parameters, name: str) -> list[str]:
    """Choices that are only listed in prose: "One of: create, update or delete". A command's are just examples."""
    if key_of(name) in ("command", "cmd"):
        return []
    words = [word.strip("'") for word in text_words(description_of(parameters.properties[name]))]
    listed = [
        word
        for before, word, after in zip([COLON, *words], words, words[1:], strict=False)
        if before in _BEFORE_CHOICES and after in _AFTER_CHOICES and word[:1].isalpha()
    ]
    return listed if len(listed) > 1 else []


def _acts(values: list[str], parameters: Parameters, name: str, vocabulary: Vocabulary) -> list[Act]:
    acts = []
    for value in values:
        action = read_name(name_words(value), vocabulary, None, Source.ACTION, parameters.path_of(name))
        if action.clear or len(action.words) == 1:
            acts += [act._replace(words=value) for act in action.acts]
    return acts
