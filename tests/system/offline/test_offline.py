"""`check` tries no network, and its output depends on the files alone."""

import shutil
import socket
import sys

import pytest

from mcp_gate.reports.render import FORMATS
from tests.github.runner import ROOT, Runner
from tests.support.command import Gate
from tests.support.programs import require
from tests.support.project import succeed
from tests.system.install.workspace import fill


@pytest.fixture
def repository(gate):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fill(gate, f"http://127.0.0.1:{listener.getsockname()[1]}")
        gate.commit()
        yield gate


def tracing(log):
    return require("strace"), "-f", "-qq", "-e", "trace=%network", "-e", "signal=none", "-o", log


def test_the_trace_would_show_a_socket(tmp_path):
    succeed(*tracing(tmp_path / "log"), sys.executable, "-c", "import socket; socket.socket()")
    assert "socket(AF_INET" in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("args", "code"),
    [
        *((("--format", name), 1) for name in FORMATS),
        (("--base", "HEAD"), 1),
        (("--write-baseline", "mcp-gate.baseline.json", "--write-lock", "mcp-gate.lock"), 0),
    ],
    ids=str,
)
def test_check_opens_no_socket(repository, tmp_path, args, code):
    done = repository.spawn("check", *args, prefix=tracing(tmp_path / "log"))
    assert (done.code, (tmp_path / "log").read_text()) == (code, "")


def test_the_actions_check_opens_no_socket(repository, tmp_path):
    runner = Runner(repository.folder, tmp_path / "runner")
    step = runner.spawn((*tracing(tmp_path / "log"), sys.executable, "-I", ROOT / "entrypoint.py"))
    assert (step.code, (tmp_path / "log").read_text()) == (1, "")


def test_the_same_files_give_the_same_bytes(repository, tmp_path):
    def everything_written(folder, **env):
        gate = Gate(shutil.copytree(repository.folder, tmp_path / folder))
        written = {name: gate.spawn("check", "--format", name, env=env).out for name in FORMATS}
        gate.spawn("check", "--write-baseline", "mcp-gate.baseline.json", "--write-lock", "mcp-gate.lock", env=env)
        gate.spawn("capture", env=env)
        files = ("mcp-gate.baseline.json", "mcp-gate.lock", "mcp-captures/notes.json")
        return written | {file: gate.read(file) for file in files}

    first = everything_written("a", PYTHONHASHSEED="0")
    assert all(first.values())
    assert everything_written("deeper/with a space/é", PYTHONHASHSEED="1", TZ="Pacific/Kiritimati") == first
    assert everything_written("z", PYTHONHASHSEED="4242", LC_ALL="C", COLUMNS="40") == first
