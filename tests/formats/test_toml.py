import tomllib

import pytest

from mcp_gate.formats.toml_reader import read_toml
from mcp_gate.model.errors import Unreadable
from tests.formats.strategies import members

SAMPLE = '''
top = 1 # [not.a.table]
"quoted key".inner = 'lit\\eral'

[servers."a.b"]
args = [
  "-y", # why ]
  """two
lines""""",
  [1, 2.5e3],
  { deep.er = true, when = 1979-05-27 07:32:00Z },
]
empty = {}

[[rows]]
name = "first"
[rows.part]
size = 1
[[rows]]
name = "second"
[[rows.cells]]
text = "a \\" # b"
'''


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_scalar_extent_holds_its_member(line_end):
    text = SAMPLE.replace("\n", line_end)
    document = read_toml("f.toml", text)
    scalars = [(path, value) for path, value in members(document.value) if not isinstance(value, dict | list)]
    assert len(scalars) == 12
    for path, value in scalars:
        _, _, start, end = document.extent(path)
        assert tomllib.loads(f"key = {text[start:end]}")["key"] == value
    assert (document.root / "servers" / "a.b").key.span().line == 5


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a = 1\na = 2\n", 2, "twice"),
        ("a = 1\nb = oops\n", 2, "not valid"),
        ("a" + ".a" * 100_000 + " = 1", 1, "deeper"),
        ("a = " + "[" * 100_000, 1, "deeper"),
        ("a = " + "9" * 5000, 1, "too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause_and_line(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read_toml("f.toml", text)
    assert refusal.value.line == line
