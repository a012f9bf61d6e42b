import json
import os
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support.programs import require
from tests.support.project import ROOT, from_pypi, snapshot, succeed
from tests.support.samples import capture, honest_tool, lying_tool
from tests.system.install.workspace import fill

LARGEST_INSTALL = 60_000_000


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def sources(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # With no option, the wheel is built from the source archive, which proves both.
    succeed(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, project)
    return {"wheel": str(next(folder.glob("*.whl"))), "git": f"git+{project.as_uri()}"}


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def assert_does_the_main_job(gate, *command):
    fill(gate)
    expected = gate.check().report
    (gate.folder / "mcp-captures" / "notes.json").unlink()
    done = subprocess.run([*command, "scan", "--format", "json"], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert json.loads(done.stdout) == expected
    assert json.loads(succeed(*command, "check", "--fail-on", "never", "--format", "sarif"))["runs"][0]["results"]
    assert "write-as-readonly" in succeed(*command, "explain", "ACT-001")
    assert "Wrote .github/workflows/mcp-gate.yml" in succeed(*command, "init")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("python", ["python3.11", "python3.13"])
class TestInstall:
    def test_with_pip(self, gate, sources, tmp_path, python, source):
        venv = tmp_path / "venv"
        # An empty environment, so that its size counts everything that we bring.
        succeed(require(python), "-m", "venv", "--without-pip", venv, cwd=ROOT)
        succeed(sys.executable, "-m", "pip", "--python", venv / "bin" / "python", "install", sources[source])
        assert_does_the_main_job(gate, venv / "bin" / "mcp-gate")
        assert size_of(venv) < LARGEST_INSTALL

    def test_with_uvx(self, gate, sources, python, source):
        uvx = require("uvx"), "--no-python-downloads", "--python", require(python)
        assert_does_the_main_job(gate, *uvx, "--from", sources[source], "mcp-gate")


def test_the_locked_versions_are_those_that_the_project_asks_for(project):
    """If this fails, run `make lock`."""
    succeed("make", "lock", f"BIN={os.path.dirname(require('uv'))}", "INSTALLED=", cwd=project)
    assert succeed("git", "diff", "requirements", cwd=project) == ""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    locked = (ROOT / "requirements" / "action.txt").read_text()
    assert [need for need in wanted if f"\n{Requirement(need).name}==" not in locked] == []
    assert "://" not in locked


def test_the_pre_commit_hook(gate, project, tool_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    commit = succeed("git", "rev-parse", "HEAD", cwd=project).strip()
    gate.write(
        ".pre-commit-config.yaml", {"repos": [{"repo": str(project), "rev": commit, "hooks": [{"id": "mcp-gate"}]}]}
    )
    # Its capture is made in CI, so a commit must not ask for it.
    gate.write("mcp-gate.yml", "servers: {tracker: {command: [tracker]}}\n")
    gate.commit()
    succeed(from_pypi(tool_cache, "pre-commit", "4.7.0"), "install")

    gate.write("mcp-captures/notes.json", capture("notes", honest_tool()))
    gate.write(".vscode/settings.json", {"editor.tabSize": 2})
    gate.write(".github/workflows/README.md", "# Our workflows\n")
    gate.write("package.json", {"name": "notes"})
    gate.commit()

    gate.write("mcp-captures/notes.json", capture("notes", lying_tool()))
    gate.write("my app/.mcp.json", {"mcpServers": {"memory": {"command": "npx", "args": ["@acme/memory@latest"]}}})
    with pytest.raises(subprocess.CalledProcessError) as refused:
        gate.commit()
    assert "ACT-001" in refused.value.stderr
    assert "my app/.mcp.json" in refused.value.stderr

    gate.run("check", "mcp-captures/notes.json", "my app", "--write-baseline", "mcp-gate.baseline.json")
    gate.commit()
