"""Syntax trees of JavaScript, TypeScript and Go. A grammar is loaded when it is first used."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_CHUNK_BYTES = 1024
_READS_PER_CHUNK = 40


class Grammar(StrEnum):
    JAVASCRIPT = "javascript"
    TYPESCRIPT = "typescript"
    TSX = "tsx"
    GO = "go"


@cache
def _language(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    if grammar == Grammar.JAVASCRIPT:
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    if grammar == Grammar.GO:
        import tree_sitter_go

        return Language(tree_sitter_go.language())
    from tree_sitter_typescript import language_tsx, language_typescript

    return Language(language_tsx() if grammar == Grammar.TSX else language_typescript())


class Syntax:
    """A parsed text. Code that is not valid still gives a tree, of as much as could be read."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        from tree_sitter import Parser

        self._data = text.encode("utf-8", "replace")
        self._is_ascii = text.isascii()
        self._last = (0, 0)
        self._reads_left = (len(self._data) // _CHUNK_BYTES + 8) * _READS_PER_CHUNK
        self.root = Parser(_language(grammar)).parse(self._read).root_node

    @property
    def is_valid(self) -> bool:
        return self._reads_left > 0 and not self.root.has_error

    def _read(self, offset: int, _point: object) -> bytes:
        # Many unclosed comments make the lexer rescan the text for each. Counting reads bounds that with no clock.
        self._reads_left -= 1
        return self._data[offset : offset + _CHUNK_BYTES] if self._reads_left > 0 else b""

    def text(self, node: "Node") -> str:
        return self._data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def opening(self, node: "Node", size: int = 200) -> str:
        """The start of the node's text, for a look at nodes that may nest without end."""
        return self._data[node.start_byte : min(node.end_byte, node.start_byte + size)].decode("utf-8", "ignore")

    def offsets(self, node: "Node") -> tuple[int, int]:
        """Where the node starts and ends, in code points of the text."""
        return self._offset(node.start_byte), self._offset(node.end_byte)

    def string(self, node: "Node | None") -> str | None:
        """The value of a string literal; None for any other node, and for a template with a substitution."""
        if node is None or node.type not in _STRINGS:
            return None
        if node.type == "raw_string_literal":
            return self.text(node)[1:-1]
        parts = node.named_children
        if any(part.type == "template_substitution" for part in parts):
            return None
        return "".join(_unescaped(self.text(p)) if p.type == "escape_sequence" else self.text(p) for p in parts)

    def _offset(self, byte: int) -> int:
        if self._is_ascii:
            return byte
        # Counting from the last answer keeps a pass over many nodes linear.
        last_byte, last_offset = self._last
        between = len(self._data[min(byte, last_byte) : max(byte, last_byte)].decode("utf-8", "replace"))
        self._last = byte, last_offset + (between if byte >= last_byte else -between)
        return self._last[1]


_STRINGS = ("string", "template_string", "interpreted_string_literal", "raw_string_literal")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": "", "\r\n": ""}


def _unescaped(escape: str) -> str:
    body = escape[1:]
    if body[:1] in ("x", "u", "U") and len(body) > 1:
        try:
            return chr(int(body[1:].strip("{}"), 16))
        except (ValueError, OverflowError):
            return escape
    return _ESCAPES.get(body, body)


def children_of(node: "Node") -> list["Node"]:
    """The named children, less comments."""
    return [child for child in node.named_children if child.type != "comment"]


def descendants(top: "Node") -> Iterator["Node"]:
    """The node and every named node below it, in the order of the text. Depth is no limit."""
    pending = [top]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)
