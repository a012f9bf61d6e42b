import pytest

from mcp_gate.cli.main import COMMANDS
from tests.support.samples import lying_tool


def test_the_version_has_four_lines(gate):
    parts = [line.split()[0] for line in gate.run("--version").out.splitlines()]
    assert parts == ["tool", "vocabulary", "crosswalk", "report"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(gate, command):
    done = gate.run(command, "--help")
    assert done.code == 0
    assert f"usage: mcp-gate {command}" in done.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "usage: mcp-gate COMMAND"),
        ("chek", "Did you mean `check`?"),
        ("check --failon=low", "Did you mean `--fail-on`?"),
        ("check --today tomorrow", "YYYY-MM-DD"),
        ("check --select ACT-01", "Did you mean `ACT-0"),
    ],
)
def test_a_wrong_call_is_exit_2(gate, words, message):
    done = gate.run(*words.split())
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_options_may_stand_between_paths(gate):
    gate.write("a.json", [lying_tool()])
    gate.write("-b.json", [lying_tool()])
    assert len(gate.check("a.json", "--select", "ACT-001", "./-b.json").findings()) == 2
    assert len(gate.check("--select", "ACT-001", "--", "-b.json").findings()) == 1


def test_our_own_bug_is_exit_4_and_quotes_no_input(gate, monkeypatch):
    def fail(_options):
        raise KeyError("private words")

    monkeypatch.setattr("mcp_gate.cli.check.check", fail)
    done = gate.run("check")
    assert done.code == 4
    assert "KeyError" in done.err
    assert "private words" not in done.err
