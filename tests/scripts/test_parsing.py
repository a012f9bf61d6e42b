import pytest

from mcp_gate.sources.parsing import Grammar, Syntax, descendants


@pytest.mark.parametrize("grammar", Grammar)
def test_strings_are_read_with_their_offsets_in_code_points(grammar):
    text = "// " + "é😀" * 2000 + '\nvar a = "\\x61é\\n"\n'
    syntax = Syntax(grammar, text)
    ((value, (start, end)),) = [
        (value, syntax.offsets(node)) for node in descendants(syntax.root) if (value := syntax.string(node))
    ]
    assert (syntax.is_valid, value, text[start:end]) == (True, "aé\n", '"\\x61é\\n"')


def test_a_template_with_a_substitution_has_no_value():
    syntax = Syntax(Grammar.JAVASCRIPT, "`a${b}`")
    assert {syntax.string(node) for node in descendants(syntax.root)} == {None}
