import pytest

from mcp_gate.reports.excerpts import excerpt_of
from tests.reports.samples import a_finding, marked

TOKEN = "gh" + "p_" + "Zq7Lm2Xv9Rt4" * 3
KEY = "-----BEGIN " + "PRIVATE KEY-----\\n" + ("Zq7Lm2Xv9Rt4Zq7Lm2Xv9Rt4" + "\\n") * 800


def excerpt(text, part, length=60):
    return excerpt_of(a_finding(location=marked(text, part)), length)


def test_a_short_line_is_shown_whole():
    assert excerpt('{\n    "hint": true,\n}', "true") == ('"hint": ', "true", ",")


def test_a_document_that_may_not_be_quoted_gives_none():
    assert excerpt_of(a_finding(), 60) is None


def test_a_lone_brace_is_not_worth_showing():
    assert excerpt("[\n  {\n", "{") is None


def test_a_rule_can_give_its_own_excerpt():
    assert excerpt_of(a_finding(location=marked("raw", "raw"), excerpt="npx x\n"), 60).text == "npx x"


def test_a_line_of_megabytes_is_windowed():
    found = excerpt('"a":1,' * 400_000 + '"hint":true' + ',"b":2' * 400_000, "true")
    assert found.marked == "true"
    assert found.before.endswith('"hint":')
    assert (found.text[0], found.text[-1], len(found.text)) == ("…", "…", 60)


@pytest.mark.parametrize("gap", range(0, 64, 3))
def test_no_cut_shows_part_of_a_secret(gap):
    found = excerpt(f'"{TOKEN}"{"," * gap}true{"," * gap}"{TOKEN}"', "true")
    assert found.marked == "true"
    assert not any(TOKEN[start : start + 4] in found.text for start in range(len(TOKEN) - 4))


@pytest.mark.parametrize("part", [TOKEN, TOKEN[10:20], f'"{TOKEN[:12]}', f'{TOKEN[-8:]}"'])
def test_a_marked_secret_is_scrubbed(part):
    assert excerpt(f'"key": "{TOKEN}"', part).text == '"key": "[redacted:github-token]"'


@pytest.mark.parametrize("line", [f'"{KEY}", true', f'true, "{KEY}"'], ids=["before", "after"])
def test_a_secret_longer_than_the_window_is_not_shown(line):
    found = excerpt(line, "true")
    assert found.marked == "true"
    assert "Zq7" not in found.text
