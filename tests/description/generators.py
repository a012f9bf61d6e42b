"""Seeded sources of documents, schemas, values and patterns, for comparing us with other implementations."""

import json

from tests.description.documents import DRAFT_7, R24, reference

_ODD_VALUES = [
    *(None, True, 0, -1, 1, 2, 1.0, 0.5, "", "word", "two words", "a\n", "https://a.example/b", "a@b.example", R24),
    *([], [""], ["a", "a"], ["a"] * 101, [{}], {}, {"a": "b"}, {"a": {}}, reference("Empty"), reference("a b")),
]
_ODD_KEYS = ["x-note", "X-note", "other", "a b", "", "a/b", "a.b/c", "a-/b", "a/b-", "$componentRef"]


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(member, (*path, step))


def mutations(original, rng, count):
    """Copies that differ in one place, which is given with each. Members and values also move between places."""
    text, everything = json.dumps(original), list(places(original))
    members = [(path[-1], value) for path, value in everything[1:] if isinstance(path[-1], str)]
    for _ in range(count):
        (*way, step), _ = rng.choice(everything[1:])
        holder = copy = json.loads(text)
        for part in way:
            holder = holder[part]
        move = rng.randrange(6)
        if move == 0:
            del holder[step]
        elif move == 1:
            holder[step] = rng.choice([value for name, value in members if name == step] or _ODD_VALUES)
        elif move > 3 or isinstance(holder, list):
            holder[step] = rng.choice(_ODD_VALUES)
        else:
            step, value = rng.choice(members) if move == 2 else (rng.choice(_ODD_KEYS), rng.choice(_ODD_VALUES))
            holder[step] = value
        yield copy, (*way, step)


def some_value(rng, depth=2):
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return rng.choice([None, True, False, 0, 1, 2, 1.0, 2.5, -3, "", "a", "ab", "b1", "é😀"])
    members = [some_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return members if kind == 2 else dict(zip(rng.sample(["a", "b", "ab", "c"], 3), members, strict=False))


def some_schema(rng, *, draft_7, without=()):
    """Valid in its dialect. Its one definition refers to nothing, so that no reference loops."""

    def part(depth, may_refer=True):
        if rng.random() < 0.15:
            return rng.random() < 0.7

        def inner():
            return part(depth - 1, may_refer)

        def several():
            return [inner() for _ in range(rng.randint(1, 3))]

        def names():
            return rng.sample(["a", "b", "ab"], rng.randint(1, 2))

        types = ["null", "boolean", "string", "array", "object", "number", "integer"]
        makers = {
            "type": lambda: rng.choice([rng.choice(types), rng.sample(types, 3)]),
            "const": lambda: some_value(rng, 1),
            "enum": lambda: [rng.choice([1, "a", None]), rng.choice([True, [], {"a": 1}, 2.5])],
            "pattern": lambda: rng.choice(["^a", "b$", r"\d", "^.{2}$", "^(?!a)"]),
            "multipleOf": lambda: rng.choice([2, 0.5]),
            "uniqueItems": lambda: True,
            "required": names,
            **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), lambda: rng.randrange(3)),
            **{f"{end}{size}": lambda: rng.randrange(3) for end in ("min", "max") for size in ("Length", "Items")},
            **dict.fromkeys(("minProperties", "maxProperties"), lambda: rng.randrange(3)),
            **({"$ref": lambda: "#/definitions/shared"} if may_refer else {}),
        }
        nesting = {
            **dict.fromkeys(("allOf", "anyOf", "oneOf"), several),
            **dict.fromkeys(("not", "if", "then", "else", "items", "contains", "propertyNames"), inner),
            "additionalProperties": inner,
            "properties": lambda: {name: inner() for name in names()},
            "patternProperties": lambda: {rng.choice(["^a", "b"]): inner()},
        }
        if draft_7:
            nesting["items"] = lambda: rng.choice([inner, several])()
            nesting |= {"additionalItems": inner, "dependencies": lambda: {"a": rng.choice([names, inner])()}}
        else:
            nesting |= {"prefixItems": several, "unevaluatedItems": inner, "unevaluatedProperties": inner}
            nesting |= {"dependentSchemas": lambda: {"a": inner()}, "dependentRequired": lambda: {"a": names()}}
            makers |= dict.fromkeys(("minContains", "maxContains"), lambda: rng.randrange(3))
        chosen = rng.sample(sorted(makers), rng.randrange(3)) + rng.sample(
            sorted(nesting), rng.randrange(4) * (depth > 0)
        )
        return {keyword: (makers | nesting)[keyword]() for keyword in chosen if keyword not in without}

    root = {"allOf": [part(2)], "definitions": {"shared": part(1, may_refer=False)}}
    return {"$schema": DRAFT_7, **root} if draft_7 else root


def some_text(rng, pieces, longest):
    return "".join(rng.choices(pieces, k=rng.randint(1, longest)))
