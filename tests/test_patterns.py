"""Our regular expressions mean the same on every Python that we support.

Up to 3.11.4, and so on Debian 12, `(?:ab)*+` resumes wherever its last attempt failed (CPython gh-106052). Matches end
in the wrong place, and `findall` can run for ever. `(?>ab)*+` means the same, and is right everywhere.
"""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?>)?|\)(?:(?:[*+?]|\{[\dX,]*\})\+)?", re.DOTALL)


def texts(node):
    """Each string literal, with X for what an f-string fills in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def repeats_a_plain_group_possessively(pattern):
    opened = []
    for part in PART.findall(pattern):
        if part.startswith("("):
            opened.append(part)
        elif part.startswith(")"):
            opening = opened.pop() if opened else None
            if part != ")" and opening != "(?>":
                return True
    return False


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"r'(?:\.\d+)*+'", True),
        (r"rf'(?>x)(a(?>b)){{{least},}}+'", True),
        (r"rf'(?>\.{label}(?:a|b))++'", False),
        (r"r'[()*+]\)++(?:ab)*'", False),
    ],
)
def test_the_trap_is_recognised(source, expected):
    assert any(map(repeats_a_plain_group_possessively, texts(ast.parse(source)))) == expected


def test_a_group_that_repeats_possessively_is_atomic():
    offenders = [
        (file.name, text)
        for file in (ROOT / "mcp_gate").rglob("*.py")
        for text in texts(ast.parse(file.read_bytes()))
        if repeats_a_plain_group_possessively(text)
    ]
    assert offenders == []
