"""A surface's tools, each with what it declares and what it is derived to do."""

from typing import NamedTuple

from mcp_gate.model.subjects import Item
from mcp_gate.risk.hints import Hints
from mcp_gate.risk.profile import Risk


class Tool(NamedTuple):
    item: Item
    hints: Hints
    risk: Risk


class Labels(NamedTuple):
    tools: list[Tool]
