"""The words that risk is derived from."""

from functools import cache
from typing import Any

from mcp_gate.model.packaged import packaged_json


@cache
def data() -> Any:
    return packaged_json(__package__, "vocabulary.json")


def vocabulary_version() -> str:
    return str(data()["version"])
