import json
import shlex
import sys

import pytest

from tests.github.runner import HONEST_SERVER, LYING_SERVER, NOTES_SERVER

SECRET = "gh" + "p_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_one_job_captures_and_another_judges(gate, runner):
    captured = runner.run(mode="capture", name="notes", command=LYING_SERVER, captures="handed over")
    assert (captured.code, captured.outputs["status"], captured.outputs["captures"]) == (0, "passed", "handed over")
    assert "| notes | captured | 2 tools. |" in captured.summary
    judged = runner.run(captures=captured.outputs["captures"])
    assert [alert[:2] for alert in judged.alerts] == [("ACT-001", "handed%20over/notes.json")]


def test_a_capture_leaves_no_sarif_that_would_close_every_alert(gate, runner):
    step = runner.run(mode="capture", command=LYING_SERVER)
    assert step.outputs["sarif-file"] == ""
    assert not (gate.folder / "mcp-gate.sarif").exists()


@pytest.mark.parametrize(("server", "code"), [(HONEST_SERVER, 0), (LYING_SERVER, 1)], ids=["honest", "lying"])
def test_a_scan_does_both(gate, runner, server, code):
    gate.write("api/.keep", "")
    step = runner.run(mode="scan", command=server, working_directory="api")
    assert (step.code, len(step.alerts), step.outputs["captures"]) == (code, code, "api/mcp-captures")


@pytest.mark.parametrize("mode", ["capture", "scan"])
def test_a_failed_capture_is_shown_everywhere_and_its_text_stays_text(runner, mode):
    dying = "import os, sys; sys.exit('no database\\n::add-mask::x\\n##[group]<b>\\x1b[0m ' + os.environ['API_TOKEN'])"
    runner.env["API_TOKEN"] = SECRET
    step = runner.spawn(mode=mode, name="notes", command=python(dying), env="API_TOKEN")
    assert (step.code, step.outputs["status"], step.outputs["captures"]) == (3, "incomplete", "mcp-captures")
    assert [alert[:2] for alert in step.alerts] == [("GATE-002", "mcp-captures/notes.json")]
    assert not step.sarif["invocations"][0]["executionSuccessful"]
    (annotation,) = step.commands
    assert "no database" in annotation.message
    assert "no database" in step.summary
    assert "<b>" not in step.summary
    assert not any(text in step.log + step.summary + json.dumps(step.sarif) for text in (SECRET, "\x1b"))


def test_a_server_is_not_told_of_the_runners_files_or_tokens(gate, runner):
    runner.env |= {"ACTIONS_RUNTIME_TOKEN": SECRET, "GITHUB_ENV": "env-file"}
    serve = f"runpy.run_path({str(NOTES_SERVER)!r}, None, '__main__')"
    telling = f"import os, runpy; print(*os.environ, file=open('seen', 'w'), flush=True); {serve}"
    assert runner.run(mode="capture", command=python(telling), env="MODE=test").code == 0
    seen = gate.read("seen").split()
    assert "MODE" in seen
    assert [name for name in seen if name.startswith(("ACTIONS_", "GITHUB_", "INPUT_"))] == []


def test_a_fork_without_the_secret_passes_and_says_what_was_skipped(gate, runner):
    tracker = {"command": ["tracker"], "env": {"TOKEN": "${TRACKER_TOKEN}"}, "optional": True}
    gate.write("mcp-gate.yml", {"servers": {"tracker": tracker, "notes": {"command": shlex.split(HONEST_SERVER)}}})
    runner.env["TRACKER_TOKEN"] = ""
    step = runner.run(mode="capture")
    assert (step.code, runner.run().code) == (0, 0)
    assert "| tracker | skipped |" in step.summary


def test_a_failure_in_the_container_points_to_the_host_action(runner):
    assert runner.run(mode="capture", command="no-such-program").annotations("warning") == []
    runner.env["MCP_GATE_CONTAINER"] = "1"
    (warning,) = runner.run(mode="capture", command="no-such-program").annotations("warning")
    assert "/host" in warning.message


def test_no_shell_runs_the_command(gate, runner):
    step = runner.run(mode="capture", command=f"{HONEST_SERVER} > out.txt")
    assert (step.code, (gate.folder / "out.txt").exists()) == (0, False)
    assert "No shell" in step.annotations("warning")[0].message


@pytest.mark.parametrize("mode", ["capture", "scan"])
def test_nothing_is_started_on_pull_request_target(gate, runner, mode):
    runner.pull_request(base="a", head="b", event="pull_request_target")
    step = runner.run(mode=mode, command=python("open('ran', 'w')"))
    assert (step.code, (gate.folder / "ran").exists()) == (2, False)
    assert "pull_request_target" in step.annotations("error")[0].message
