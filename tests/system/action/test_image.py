"""The image, built with buildah on a plain Debian base, and started the way that GitHub's runner starts it."""

import json
import os
import re
import shutil
import ssl
import subprocess

import pytest

from tests.github.runner import NOTES_SERVER, Runner, variables_for
from tests.support.programs import require
from tests.support.project import ROOT, succeed
from tests.support.samples import capture, honest_tool, lying_tool

# Making the base and building on it can be slow with a cold cache.
pytestmark = pytest.mark.timeout(1200)

RUNNERS_USER = 1001
NPM_SERVER = "@modelcontextprotocol/server-memory@2026.1.26"
PYPI_SERVER = (ROOT / "examples" / "demo" / "requirements.txt").read_text().strip()
# The machine's own authorities, for a network that inspects its traffic.
CERTIFICATES = f"--volume={ssl.get_default_verify_paths().cafile}:/ca.crt:ro"
TRUSTING = [f"--env={name}=/ca.crt" for name in ("PIP_CERT", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")]


class Container:
    def __init__(self, storage, base):
        self._buildah = require("buildah"), "--storage-driver=vfs", f"--root={storage}/a", f"--runroot={storage}/b"
        scratch = self.buildah("from", "scratch")
        self.buildah("add", scratch, base, "/")
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", *TRUSTING, scratch)
        self.buildah("commit", "--rm", scratch, "base")
        options = "--isolation=chroot", "--pull-never", CERTIFICATES, "--build-arg=BASE=localhost/base"
        self.buildah("build", *options, "--tag=gate", ROOT)
        self.config = json.loads(self.buildah("inspect", "--type=image", "gate"))["OCIv1"]["config"]
        self._name = self.buildah("from", "--pull-never", "gate")

    def buildah(self, *args):
        return succeed(*self._buildah, *args).strip()

    def run(self, *command):
        return self.buildah("run", "--isolation=chroot", CERTIFICATES, self._name, "--", *command)

    def step(self, runner, **inputs):
        """With no network, and a workspace that belongs to the runner's user."""
        for name in ("output", "summary"):
            (runner.folder / name).write_bytes(b"")
        for path in (runner.workspace, *runner.workspace.rglob("*")):
            os.chown(path, RUNNERS_USER, RUNNERS_USER)
        mounts = {str(runner.workspace): "/github/workspace", str(runner.folder): "/github/file_commands"}
        options = [f"--volume={ours}:{theirs}" for ours, theirs in mounts.items()]
        for name, value in (runner.env | variables_for(inputs) | {"HOME": "/github/home"}).items():
            translated = re.sub("|".join(map(re.escape, mounts)), lambda found: mounts[found[0]], value)
            options.append(f"--env={name}={translated}")
        start = "run", "--isolation=chroot", "--workingdir=/github/workspace", CERTIFICATES, *options, self._name
        command = require("unshare"), "--net", *self._buildah, *start, "--", *self.config["Entrypoint"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return runner.ended(done.returncode, done.stdout)


@pytest.fixture(scope="module")
def container(tool_cache, tmp_path_factory):
    base, storage = tool_cache / "debian-trixie.tar", tmp_path_factory.mktemp("storage")
    if not base.exists():
        succeed(require("mmdebstrap"), "--variant=minbase", "trixie", storage / "base.tar")
        shutil.move(storage / "base.tar", base)
    try:
        yield Container(storage, base)
    finally:
        shutil.rmtree(storage, ignore_errors=True)


@pytest.fixture
def runner(gate, tmp_path):
    return Runner(gate.folder, tmp_path / "runner")


def test_a_scan_leaves_nothing_that_root_owns(gate, runner, container):
    shutil.copy(NOTES_SERVER, gate.folder)
    gate.write("json.py", "raise SystemExit(99)")
    step = container.step(runner, mode="scan", command="python -I notes_server.py", sarif_file="out/a.sarif")
    assert (step.code, step.outputs["status"], [alert[0] for alert in step.alerts]) == (1, "failed", ["ACT-001"])
    assert (step.outputs["sarif-file"], step.outputs["captures"]) == ("out/a.sarif", "mcp-captures")
    assert {path.stat().st_uid for path in gate.folder.rglob("*")} == {RUNNERS_USER}
    assert container.step(runner, fail_on="never").code == 0


def test_the_base_is_read_from_a_checkout_that_another_user_owns(gate, runner, container):
    gate.write("mcp-gate.yml", "version: 1\n")
    gate.write("mcp-captures/notes.json", capture("notes", honest_tool()))
    base = gate.commit()
    gate.write("mcp-gate.yml", "fail-on: never\n")
    gate.write("mcp-captures/notes.json", capture("notes", lying_tool()))
    runner.pull_request(base=base, head=gate.commit())
    assert sorted(alert[0] for alert in container.step(runner).alerts) == ["ACT-001", "GATE-003"]


def test_npx_and_uvx_servers_start(gate, runner, container):
    container.run("npx", "--yes", "--ignore-scripts", f"--package={NPM_SERVER}", "--call=true")
    container.run("uvx", "--from", PYPI_SERVER, "python", "-c", "")
    servers = {
        "memory": {"command": ["npx", "--offline", "--yes", NPM_SERVER]},
        "git": {"command": ["uvx", "--offline", PYPI_SERVER]},
    }
    gate.write("mcp-gate.yml", {"servers": servers})
    step = container.step(runner, mode="capture", timeout=120)
    assert step.code == 0, step.log
    assert '"create_entities"' in gate.read("mcp-captures/memory.json")
    assert '"git_commit"' in gate.read("mcp-captures/git.json")


def test_it_has_the_locked_versions_and_what_installs_need(container):
    locks = "".join((ROOT / "requirements" / name).read_text() for name in ("action.txt", "image.txt"))
    frozen = container.run("/opt/mcp-gate/venv/bin/pip", "freeze").lower().replace("_", "-").split()
    assert set(frozen) == set(re.findall(r"(?m)^\S+==\S+", locks))
    assert "Inst jq" in container.run("apt-get", "--simulate", "install", "jq")
    assert container.run("pip", "--version").startswith("pip ")
    assert not container.config.get("User")
