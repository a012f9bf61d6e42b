"""Seeded tool lists that read like real ones. No two tools, and hardly any two texts, are the same.

The sizes follow 1,024 tools of 24 public servers, whose mean is 1.9 kB as compact JSON.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

AREAS = """billing calendar catalog cluster compliance contacts fleet helpdesk identity inventory ledger logistics
marketing metrics onboarding payroll pipeline planning registry research roster storage survey treasury wiki""".split()  # noqa: SIM905
THINGS = """account alert attachment board branch campaign channel comment contract customer dashboard dataset document
environment event folder incident invoice label member milestone note order page payment policy project queue record
report repository schedule snapshot subscription task team template ticket webhook workspace""".split()  # noqa: SIM905
ASPECTS = "owner status history summary settings permissions tags links notes limits versions members".split()  # noqa: SIM905
FIELDS = """id name title body state cursor limit query owner region locale priority category parent since until format
color currency amount email timezone visibility language label version source target reason sort""".split()  # noqa: SIM905

READS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}
WRITES = {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False, "openWorldHint": False}
DESTROYS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": True, "openWorldHint": False}
ACTIONS = [
    *[(verb, READS) for verb in ("get", "get", "list", "list", "search", "describe")],
    *[(verb, WRITES) for verb in ("create", "add", "assign")],
    *[(verb, DESTROYS) for verb in ("update", "delete")],
]
SENTENCES = (
    "Returns the {field} and {other} of each {thing}, newest first.",
    "Results come in pages of {number}; pass the cursor from the previous response to continue.",
    "Use this when the user asks about a {thing} in {area} and you already know its {field}.",
    "The caller needs the {area}:{thing} scope, otherwise the request fails with a permission error.",
    "If the {field} is unknown, call {area}_search_{thing} first and take the {other} from its result.",
    "At most {number} entries of a {thing} are considered, and older ones are left out.",
    "Dates are in ISO 8601, and the {field} is compared without regard to case.",
    "A {thing} belongs to exactly one {area} workspace, which also decides its default {other}.",
)
NOTES = (
    "The {field} of the {thing}, as shown in {area}.",
    "Only match a {thing} whose {field} has this value. Defaults to that of the {other}.",
    "Optional {field} for the {area} {thing}, up to {number} characters long.",
    "Which {field} to use when the {thing} has more than one, for example the primary {other}.",
)
_SHARE_OF_LIES = 0.02


def tools(count: int, seed: int = 0, lies: float = _SHARE_OF_LIES) -> Iterator[dict[str, Any]]:
    random = Random(seed)
    names: set[str] = set()
    while len(names) < count:
        tool = _tool(random, lies)
        if tool["name"] not in names:
            names.add(tool["name"])
            yield tool


def write_tools(path: Path, count: int, seed: int = 0, lies: float = _SHARE_OF_LIES) -> Path:
    """One tool at a time: on Linux, a child's peak memory is never less than its parent's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.write('{"tools": [')
        for index, tool in enumerate(tools(count, seed, lies)):
            file.write((",\n" if index else "\n") + json.dumps(tool))
        file.write("\n]}\n")
    return path


def _tool(random: Random, lies: float) -> dict[str, Any]:
    area, thing, aspect = map(random.choice, (AREAS, THINGS, ASPECTS))
    verb, hints = random.choice(ACTIONS[-5:] if lies == 1 else ACTIONS)

    def filled(template: str, field: str | None = None) -> str:
        own, other = random.sample(FIELDS, 2)
        return template.format(area=area, thing=thing, field=field or own, other=other, number=random.randint(5, 999))

    def record(size: int, depth: int) -> dict[str, Any]:
        members = {field: member(field, depth) for field in random.sample(FIELDS, size)}
        return {"type": "object", "properties": members, "required": list(members)[: random.randint(1, 2)]}

    def member(field: str, depth: int) -> dict[str, Any]:
        shapes = (
            lambda: {"type": "string"},
            lambda: {"type": "string", "maxLength": random.randint(10, 4000)},
            lambda: {"type": "integer", "minimum": 1, "maximum": random.randint(10, 500)},
            lambda: {"type": "boolean", "default": False},
            lambda: {"type": "string", "enum": random.sample(ASPECTS, 4)},
            lambda: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": None},
            lambda: {"type": "array", "items": record(3, depth + 1) if depth == 0 else {"type": "string"}},
        )
        return {**random.choice(shapes)(), "description": filled(random.choice(NOTES), field)}

    opening = f"{verb.capitalize()} the {aspect} of a {thing} in {area}."
    return {
        "name": f"{area}_{verb}_{thing}_{aspect}",
        "title": f"{verb} {thing} {aspect}".title(),
        "description": " ".join([opening, *map(filled, random.sample(SENTENCES, random.randint(1, 5)))]),
        "inputSchema": record(random.randint(2, 10), 0),
        **({"outputSchema": record(random.randint(2, 5), 1)} if random.random() < 0.25 else {}),
        "annotations": READS if random.random() < lies else hints,
    }
