import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_gate.formats.globs import Exclusions, KnownNames
from mcp_gate.formats.recordings import capture_file_name
from mcp_gate.formats.stored import dump
from mcp_gate.formats.text import decode
from mcp_gate.model.errors import Unreadable
from mcp_gate.model.text import visible


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_every_usual_encoding_gives_the_same_text(encoding):
    assert decode("f", '{"é": "😀"}'.encode(encoding)) == '{"é": "😀"}'


def test_a_wrong_encoding_is_named():
    with pytest.raises(Unreadable, match="is UTF-16"):
        decode("f", "{}".encode("utf-16"), utf16=False)
    with pytest.raises(Unreadable, match="f:2: the file is not valid UTF-8"):
        decode("f", "{\n'é'}".encode("cp1252"))


def test_what_cannot_be_seen_is_spelled_out():
    assert (
        visible("a\x1b[2J\u202e\U000e0041\ufe0f\ud800\né") == "a\\u{001B}[2J\\u{202E}\\u{E0041}\\u{FE0F}\\u{D800}\\né"
    )


@given(st.text() | st.just("\ud800"))
def test_a_stored_file_hides_nothing_and_loses_nothing(text):
    stored = dump([text]).encode("utf-8").decode("utf-8")
    assert json.loads(stored) == [text]
    assert all(visible(line) == line for line in stored.split("\n"))


def test_capture_file_names_are_safe_and_distinct():
    names = ["git", "a/b", "a:b", "../up", ".hidden", "CON", "日本", "x" * 500]
    files = [capture_file_name(name) for name in names]
    assert files[0] == "git.json"
    assert len(set(files)) == len(names)
    assert all(file.isascii() and "/" not in file and file[0] != "." and len(file) < 120 for file in files)


@pytest.mark.parametrize(
    ("glob", "excluded", "kept"),
    [
        ("tests/fixtures/**", "tests/fixtures/a/.mcp.json", "src/tests/fixtures/.mcp.json"),
        ("fixtures", "a/fixtures/.mcp.json", "a/fixtures2/.mcp.json"),
        ("./vendor/", "vendor/.mcp.json", "a/vendor/.mcp.json"),
        ("**/bad-*.json", "bad-1.json", "a/bad/1.json"),
        ("a/*/c?", "a/b/cd", "a/b/b/cd"),
        ("*a" * 30 + "b", "a" * 200 + "b", "a" * 200),
    ],
)
def test_exclusions(glob, excluded, kept):
    assert Exclusions([glob]).matches(excluded)
    assert not Exclusions([glob]).matches(kept)


def test_known_names_match_at_any_depth_and_in_any_case():
    names = KnownNames([".vscode/mcp.json", ".github/workflows/**/*.md"])
    assert all(map(names.matches, ["a/.vscode/mcp.JSON", ".github/workflows/a.md", "x/.github/workflows/b/c.md"]))
    assert not any(map(names.matches, ["my.vscode/mcp.json", "mcp.json", ".github/a.md"]))
