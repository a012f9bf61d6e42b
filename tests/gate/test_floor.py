"""An organisation's policy can be tightened, and never weakened."""

import pytest

from tests.support.samples import capture, lying_tool


@pytest.fixture
def repository(gate):
    gate.write("mcp-captures/notes.json", capture("notes", lying_tool()))
    gate.write("org.yml", "version: 1")
    return gate


@pytest.mark.parametrize(
    "own",
    [
        "fail-on: never",
        "ignore: [ACT]",
        "select: [GATE]",
        "severity: {ACT-001: info}",
        "exclude: [mcp-captures]",
        "accept: [{rule: ACT-001}]",
        "verbs: {read: [delete]}",
    ],
)
def test_the_settings_cannot_weaken_it(repository, own):
    repository.write("mcp-gate.yml", own)
    done = repository.run("check", "--policy", "org.yml")
    assert done.code == 1
    assert f"overrules `{own.partition(':')[0]}`" in done.out


def test_nor_can_a_flag(repository):
    assert repository.check("--policy", "org.yml", "--fail-on", "never", "--ignore", "ACT").code == 1


@pytest.mark.parametrize(
    ("floor", "own"),
    [
        ("fail-on: never", "fail-on: high"),
        ("ignore: [ACT-001]", "select: [ACT]"),
        ("severity: {ACT-001: low}", "severity: {ACT-001: high}"),
    ],
)
def test_the_settings_can_tighten_it(repository, floor, own):
    repository.write("org.yml", floor)
    assert repository.check("--policy", "org.yml").code == 0
    repository.write("mcp-gate.yml", own)
    assert repository.check("--policy", "org.yml").code == 1


def test_a_baseline_still_allows_a_rollout(repository):
    repository.write("mcp-gate.yml", "accept: [{rule: ACT-001}]")
    repository.check("--policy", "org.yml", "--write-baseline", "mcp-gate.baseline.json")
    assert repository.check("--policy", "org.yml").code == 0


def test_a_change_cannot_edit_a_floor_kept_beside_it(repository):
    repository.commit()
    repository.write("org.yml", "ignore: [ACT]")
    assert repository.check("--policy", "org.yml", "--base", "HEAD").code == 1


def test_a_missing_floor_is_a_wrong_call(repository):
    assert repository.check("--policy", "absent.yml").code == 2
