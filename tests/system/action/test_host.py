"""The host action, under act and with no network."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.github.runner import Runner
from tests.support.programs import require
from tests.support.project import ROOT, snapshot, succeed

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def wheels(tool_cache):
    folder = tool_cache / "locked-wheels"
    succeed(sys.executable, "-m", "pip", "download", "-r", ROOT / "requirements" / "action.txt", "--dest", folder)
    return folder


@pytest.fixture
def act(tmp_path, wheels):
    project = snapshot(tmp_path / "project")
    shutil.copy(HERE / "notes_over_http.py", project)
    (tmp_path / "home").mkdir()
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path / "home"),
        "ACT_DISABLE_VERSION_CHECK": "1",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
    }
    # A process namespace too, so that a server left in the background ends with the job.
    isolated = require("unshare"), "--net", "--pid", "--fork", "--mount-proc"
    with_loopback = "sh", "-c", f'{require("ip")} link set lo up && "$@"', "sh"
    offline = "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"

    def run(workflow, *options):
        job = "push", "--workflows", workflow, "--job", "host", "--platform", "ubuntu-latest=-self-hosted"
        return succeed(*isolated, *with_loopback, require("act"), *job, *offline, *options, cwd=project, env=env)

    return run


def test_our_own_workflow_passes(act):
    log = act(".github/workflows/action.yml", "--matrix", "os:ubuntu-latest")
    assert "Success - Main The outputs say so" in log


def test_a_server_on_localhost_is_captured_and_then_gated(act):
    assert "gave failed 1 out/notes.sarif" in act(HERE / "localhost.yml")


@pytest.mark.parametrize(("lacking", "words"), [("python", "needs Python 3.11"), ("index", "could not install")])
def test_a_runner_that_cannot_start_us_still_gets_outputs(gate, tmp_path, lacking, words):
    runner, programs = Runner(gate.folder, tmp_path / "runner"), tmp_path / "bin"
    programs.mkdir()
    if lacking != "python":
        (programs / "python3").symlink_to(sys.executable)
    runner.env |= {"GITHUB_ACTION_PATH": str(ROOT / "host"), "RUNNER_TEMP": str(runner.folder), "PATH": str(programs)}
    runner.env |= {"RUNNER_TOOL_CACHE": str(programs), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(programs)}
    step = runner.spawn((require("bash"), ROOT / "host" / "run.sh"))
    assert (step.code, step.outputs["status"], step.outputs["exit-code"]) == (3, "incomplete", "3")
    assert words in step.annotations("error")[0].message
    assert words in step.summary
