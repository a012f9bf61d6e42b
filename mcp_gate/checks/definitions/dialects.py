"""Holding one keyword at a time against a dialect's meta-schema, so that each fault has its own place."""

import json
from functools import lru_cache
from typing import Any

from mcp_gate.checks.definitions.keywords import ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS, Schema

DEFAULT, DRAFT_4 = "2020-12", "draft-04"
ADDRESSES = {
    DEFAULT: "https://json-schema.org/draft/2020-12/schema",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    DRAFT_4: "http://json-schema.org/draft-04/schema#",
}
# In draft 4 an exclusive bound is a flag on the plain one.
_QUALIFIES = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def _bare(address: str) -> str:
    return address.partition("://")[2].rstrip("#")


_BY_ADDRESS = {_bare(address): dialect for dialect, address in ADDRESSES.items()} | {"json-schema.org/schema": DEFAULT}


def dialect_of(schema: Schema) -> str | None:
    """None for one that we do not know."""
    declared = schema.get("$schema")
    return _BY_ADDRESS.get(_bare(declared)) if isinstance(declared, str) else DEFAULT


def allows(dialect: str, schema: Schema, keyword: str) -> bool:
    alone = {keyword: _hollow(keyword, schema[keyword])}
    if _QUALIFIES.get(keyword) in schema:
        alone[_QUALIFIES[keyword]] = 0
    # Another `$schema` would change the dialect that is asked about.
    if keyword == "$schema":
        return isinstance(schema[keyword], str)
    return _is_valid(json.dumps({**alone, "$schema": ADDRESSES[dialect]}))


def _hollow(keyword: str, value: Any) -> Any:
    """The value with its subschemas emptied. They are checked in their turn."""
    if isinstance(value, dict):
        if keyword in SCHEMA_MAPS or keyword == "dependencies":
            return {str(number): _hollow("not", member) for number, member in enumerate(value.values())}
        return {} if keyword in ONE_SCHEMA else value
    if isinstance(value, list) and (keyword in SCHEMA_LISTS or keyword == "items"):
        return [_hollow("not", member) for member in value]
    return value


@lru_cache(maxsize=4096)
def _is_valid(schema: str) -> bool:
    import jsonschema_rs

    # The validator takes neither lone surrogates nor NaN. Meta-validation fetches nothing: the dialects are built in.
    value = json.loads(schema.replace("\\ud", "\\u1"), parse_constant=lambda _: 1)
    try:
        return jsonschema_rs.meta.is_valid(value)
    except ValueError:
        return False
