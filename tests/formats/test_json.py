import json

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_gate.formats.json5_reader import read_json5
from mcp_gate.formats.json_reader import read_json
from mcp_gate.model.documents import Place
from mcp_gate.model.errors import Unreadable
from tests.formats.strategies import members, values

FILLERS = st.sampled_from(["", " ", "\r\n", "\t", '/* " ] */', "// , }\n", "/**/", "/*\n*/"])


def as_jsonc(value, draw):
    def fill():
        return draw(FILLERS)

    if isinstance(value, list):
        parts, brackets = [as_jsonc(member, draw) for member in value], "[]"
    elif isinstance(value, dict):
        parts, brackets = [f"{fill()}{json.dumps(k)}{fill()}:{as_jsonc(v, draw)}" for k, v in value.items()], "{}"
    else:
        return fill() + json.dumps(value) + fill()
    trailing = "," if parts and draw(st.booleans()) else ""
    return fill() + brackets[0] + ",".join(parts) + trailing + fill() + brackets[1] + fill()


@given(values, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_every_extent_holds_its_member(value, indent, ascii_only):
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
    document = read_json("f.json", text)
    for path, member in reversed(list(members(value))):
        key_start, key_end, start, end = document.extent(path)
        assert json.loads(text[start:end]) == member
        if path and isinstance(path[-1], str):
            assert json.loads(text[key_start:key_end]) == path[-1]


@given(values)
def test_a_span_starts_on_the_line_and_column_of_its_text(value):
    text = json.dumps(value, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    document = read_json("f.json", text)
    for path, member in members(value):
        if not isinstance(member, dict | list):
            span = Place(document, path).span()
            assert json.loads(text.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1]) == member


@settings(max_examples=60)
@given(values, st.data())
def test_jsonc_reads_as_json5_does(value, data):
    text = as_jsonc(value, data.draw)
    # The oracle leaves the two halves of an escaped pair apart.
    assert read_json("f.jsonc", text, comments=True).value == json.loads(json.dumps(json5.loads(text))) == value


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'[]{},:"1/*\n ', '"a"', "//", "/*", "*/"]), max_size=9).map("".join))
def test_jsonc_accepts_nothing_that_json5_refuses(text):
    try:
        value = read_json("f.jsonc", text, comments=True).value
    except Unreadable:
        return
    assert json5.loads(text) == value


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": 1,\n"\\u0061": 2}', 3, "twice"),
        ('{"a": {"b": 1},\n"b": {"c": 1,\n"c": 2}}', 3, "twice"),
        ('{\n// no\n"a": 1}', 2, "comment"),
        ('{"a": 1,\n}', 1, "trailing comma"),
        ("[1,\nNaN]", 2, "not finite"),
        ("[1,\n1e999]", 2, "not finite"),
        ("[true,\n-1e999e9x]", 2, "not finite"),
        ("[1,\n" + "9" * 5000 + "]", 2, "too large"),
        ('{"a":\n[1, 2\n\n', 2, "cut short"),
        ('{"a":\n"hun', 2, "cut short"),
        ('{"a":\n"C:\\Users"}', 2, "backslash"),
        ("{\n'a': 1}", 2, "double quotes"),
        ("", 1, "empty"),
        ("```json\n{}\n```", 1, "code fence"),
        ('{\n\xa0 "a": 1}', 2, "no-break space"),
        ("{\n<<<<<<< HEAD\n", 2, "merge conflict"),
        ("\n" + "[" * 201 + "]" * 201, 2, "deeper than 200"),
        ("[" * 100_000, 1, "deeper than 200"),
        ("[" + "0," * 4_000_001 + "0]", 1, "more than 4,000,000 values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause_and_line(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read_json("f.json", text)
    assert refusal.value.line == line


def test_the_depth_limit_itself_is_allowed():
    assert read_json("f.json", '[{"a": [1]}]', max_depth=3).value == [{"a": [1]}]
    with pytest.raises(Unreadable, match="deeper than 2"):
        read_json("f.json", '[{"a": []}]', max_depth=2)


def test_an_absent_member_is_placed_at_its_nearest_ancestor():
    root = read_json("f.json", '{\n"a": {\n"b": 1\n}\n}').root
    assert (root / "a" / "nothing" / 3).span() == (root / "a").span() == (2, 1, 2, 7)


def test_json5_keeps_positions():
    document = read_json5("f.json5", "{\n  // why\n  servers: {'a b': [1, 'two',],},\n}")
    assert document.value == {"servers": {"a b": [1, "two"]}}
    assert (document.root / "servers" / "a b" / 1).span() == (3, 24, 3, 29)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [("{a: 1,\n'a': 2}", 2, "twice"), ("{a: 1,\nb: ]", 2, "not valid"), ("{a: Infinity}", 1, "not finite")],
)
def test_json5_refusals(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read_json5("f.json5", text)
    assert refusal.value.line == line
