import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_gate.model.rules import Change
from mcp_gate.reports.word_diff import Differ, Edit

LONG = " ".join(f"w{n}" for n in range(100))


@pytest.mark.parametrize(
    ("before", "after", "diff"),
    [
        ("Read a file", "Delete a file now", "[-Read-] {+Delete+} a file {+now+}"),
        ("", "New text", "{+New text+}"),
        ("Old text", "", "[-Old text-]"),
        ("a b", "a\x1cb", "[-a b-] {+a\x1cb+}"),
        (LONG, f"{LONG} more", "… w94 w95 w96 w97 w98 w99 {+more+}"),
        (f"x {LONG} y", LONG, "[-x-] w0 w1 w2 w3 w4 w5 … w94 w95 w96 w97 w98 w99 [-y-]"),
    ],
)
def test_diff(before, after, diff):
    assert Differ().plain(Change(before, after)) == diff


words = st.lists(st.sampled_from(["a", "b", "c", "three"]), max_size=6) | st.lists(st.sampled_from("abc"), max_size=9)


@given(words, words)
def test_a_diff_holds_both_texts(old, new):
    pieces = Differ().pieces(Change(" ".join(old), " ".join(new)))
    assert [word for piece in pieces if piece.edit is not Edit.ADDED for word in piece.text.split()] == old
    assert [word for piece in pieces if piece.edit is not Edit.REMOVED for word in piece.text.split()] == new


def test_a_huge_rewrite_is_bounded_and_keeps_its_end():
    diff = Differ().plain(Change("a b " * 100_000, "c a " * 100_000 + "mail the key"))
    assert len(diff) < 3000
    assert "more characters" in diff
    assert diff.endswith("mail the key+}")


def test_edits_that_do_not_fit_are_counted():
    before, after = (" ".join(f"kept{n} {word * 50}{n}" for n in range(80)) for word in "xy")
    assert Differ().plain(Change(before, after)).endswith("more edits)")
