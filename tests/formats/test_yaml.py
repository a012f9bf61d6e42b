import pytest
import yaml
from hypothesis import given

from mcp_gate.formats.yaml_reader import read_front_matter, read_yaml
from mcp_gate.model.errors import Unreadable
from tests.formats.strategies import members, values

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
TOWER = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 300))


def test_scalars_follow_yaml_1_2():
    text = "on: no\ndate: 2026-07-28\nclock: 12:30\nten: 010\nhex: 0x1F\nreal: 1e3\nnone: ~\n1: !!str 2\nq: 'true'"
    assert read_yaml("f.yml", text).value == {
        "on": "no",
        "date": "2026-07-28",
        "clock": "12:30",
        "ten": 10,
        "hex": 31,
        "real": 1000.0,
        "none": None,
        "1": "2",
        "q": "true",
    }


@given(values)
def test_every_scalar_extent_holds_its_member(value):
    text = yaml.dump(value, default_style='"', allow_unicode=True, width=10_000, line_break="\r\n")
    document = read_yaml("f.yml", text)
    assert document.value == value
    for path, member in members(value):
        if isinstance(member, str):
            _, _, start, end = document.extent(path)
            assert yaml.safe_load(text[start:end]) == member


def test_lines_are_counted_by_line_feeds_alone():
    document = read_yaml("f.yml", 'a: "é😀\u2028 x"\nb: here')
    assert (document.root / "b").span() == (2, 4, 2, 8)


def test_aliases_and_merges_are_placed_where_they_are_written():
    document = read_yaml("f.yml", "base: &base\n  a: 1\n  b: 1\nmine:\n  b: 2\n  <<: *base\n")
    assert document.value["mine"] == {"a": 1, "b": 2}
    assert (document.root / "mine" / "a").span().line == 2


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\na: 2", 2, "twice"),
        ("a:\n\tb: 1", 2, "tab"),
        ("a:\xa01\nb: 2", 1, "no-break space"),
        ("```yaml\na: 1\n```", 1, "code fence"),
        ("a: 1\n---\nb: 2", 2, "second YAML document"),
        ("a: 1\nb: !!python/object:os.system x", 2, "tags"),
        ("a: &a\n  b: *a", 2, "contains it"),
        ("a: 1\nb: [1, 2\n", 2, "not finished"),
        ("a: 1\nb: \x00", 2, "control character"),
        (BOMB, 17, "aliases written out"),
        (TOWER, 200, "deeper than 200"),
        ("[" * 100_000, 1, "deeper than 200"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause_and_line(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read_yaml("f.yml", text)
    assert refusal.value.line == line


@pytest.mark.parametrize("text", ["a: &a 1\nb: *a", "<<: {a: 1}", "1: a", "a: .nan"])
def test_strict_reading_refuses_what_json_lacks(text):
    assert read_yaml("f.yml", text).value
    with pytest.raises(Unreadable):
        read_yaml("f.yml", text, strict=True)


def test_front_matter_keeps_the_lines_of_its_file():
    document = read_front_matter("f.md", "---\r\non: push\r\n---\r\n# Title\r\n---\r\n")
    assert document.value == {"on": "push"}
    assert (document.root / "on").span().line == 2
    assert read_front_matter("f.md", "# Title\n---\na: 1\n---\n") is None
    with pytest.raises(Unreadable, match="no closing"):
        read_front_matter("f.md", "---\na: 1\n")
