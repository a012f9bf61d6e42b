"""A change cannot get past a server by keeping it from being looked at."""

import sys

import pytest

from tests.github.runner import NOTES_SERVER

NEEDS_TOKEN = {"command": ["notes"], "env": {"TOKEN": "${UNSET_TOKEN}"}, "optional": True}


@pytest.fixture
def weakenings(gate):
    """What a real capture makes of a change from one server's settings to another."""

    def between(before, after):
        gate.write("mcp-gate.yml", {"servers": {"notes": before} if before else {}})
        gate.commit()
        gate.write("mcp-gate.yml", {"servers": {"notes": after}})
        gate.run("capture")
        done = gate.check("--base", "HEAD", "--select", "ACT")
        messages = [finding["message"] for finding in done.findings("policy-weakened")]
        assert done.code == (1 if messages else 0)
        assert gate.check("--base", "HEAD", "--select", "ACT", "--accept-policy-change").code == 0
        return messages

    return between


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (NEEDS_TOKEN, {**NEEDS_TOKEN, "env": {"TOKEN": "${UNSET_TOKEN}", "X": "${NEVER_SET}"}}),
        (NEEDS_TOKEN, {**NEEDS_TOKEN, "env": {"TOKEN": "${NEVER_SET}"}}),
        (NEEDS_TOKEN, {**NEEDS_TOKEN, "command": ["notes", "${NEVER_SET}"]}),
        (NEEDS_TOKEN, {"url": "http://127.0.0.1/mcp", "headers": {"X": "${NEVER_SET}"}, "optional": True}),
        ({**NEEDS_TOKEN, "env": {"X": "${NEVER_SET:-a}"}}, {**NEEDS_TOKEN, "env": {"X": "${NEVER_SET}"}}),
        (
            {**NEEDS_TOKEN, "command": ["notes", *(f"${{UNSET_{number}}}" for number in range(6))]},
            {**NEEDS_TOKEN, "command": ["notes", *(f"${{UNSET_{number}}}" for number in range(6)), "${NEVER_SET}"]},
        ),
        (None, {**NEEDS_TOKEN, "env": {"X": "${NEVER_SET}"}}),
    ],
)
def test_a_skip_for_a_variable_that_the_change_adds_gates(weakenings, before, after):
    [message] = weakenings(before, after)
    assert "need `NEVER_SET`" in message


@pytest.mark.parametrize("word", ["--verbose", "${PATH}", "${NEVER_SET:-a}", "$${NEVER_SET}"])
def test_a_skip_for_the_bases_own_credential_passes(weakenings, word):
    assert weakenings(NEEDS_TOKEN, {**NEEDS_TOKEN, "command": ["notes", word]}) == []


def test_making_a_server_optional_is_one_finding(weakenings):
    [message] = weakenings({"command": ["notes"]}, NEEDS_TOKEN)
    assert "optional" in message


def probed(samples, script=NOTES_SERVER):
    return {"command": [sys.executable, str(script), "--honest"], "probe": {"arguments": samples} if samples else True}


def test_a_sample_that_the_schema_refuses_gates(weakenings):
    [message] = weakenings(probed({}), probed({"read_note": {"title": 5}}))
    assert "stops probing read_note" in message


def test_removing_a_sample_that_was_needed_gates(gate, weakenings):
    picky = NOTES_SERVER.read_text().replace(
        '"type": "string",', '"type": "string", "pattern": "^(?=.*x)(?=.*7)(.)\\\\1",'
    )
    script = gate.write("picky.py", picky)
    [message] = weakenings(probed({"read_note": {"title": "xx7"}}, script), probed({}, script))
    assert "stops probing read_note" in message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"read_note": {"title": "shopping"}, "delete_note": {"title": 5}}),
        ({"read_note": {"title": 5}}, {"read_note": {"title": 5}}),
    ],
)
def test_a_sample_that_stops_no_call_passes(weakenings, before, after):
    assert weakenings(probed(before), probed(after)) == []
