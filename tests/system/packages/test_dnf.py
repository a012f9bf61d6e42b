"""System packages on a machine that has dnf and no apt."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.scripts.workflows import names, tool
from tests.support.programs import require
from tests.system.packages.test_managers import refusal, verdicts

pytestmark = pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="dnf plans an install only for root")

LONG_NAME = "acme-" + "long" * 20
PACKAGES = [
    ("acme-tool", "2.0", "Epoch: 1\nRequires: acme-library >= 3"),
    ("acme-library", "2", ""),
    ("acme-library", "3", ""),
    (LONG_NAME, "1", ""),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rpms")
    for name, version, more in PACKAGES:
        header = f"Name: {name}\nVersion: {version}\nRelease: 1\nSummary: A\nLicense: MIT\nBuildArch: noarch\n{more}"
        (folder / "a.spec").write_text(f"{header}\n%description\nA\n%files\n")
        places = ["--define", f"_topdir {folder}/work", "--define", f"_rpmdir {folder}/repository"]
        subprocess.run([require("rpmbuild"), "--quiet", "-bb", *places, folder / "a.spec"], check=True)
    subprocess.run([require("createrepo_c"), "--quiet", folder / "repository"], check=True)
    return folder / "repository"


@pytest.fixture
def machine(built, tmp_path, monkeypatch):
    """The real dnf, with a root folder and a repository of its own, and set to say yes to everything."""
    shutil.copytree(built, tmp_path / "rpms")
    main = f"[main]\nassumeyes=True\nstrict=False\nskip_if_unavailable=True\nreposdir={tmp_path}/none\n"
    (tmp_path / "dnf.conf").write_text(f"{main}[acme]\nbaseurl={(tmp_path / 'rpms').as_uri()}\ngpgcheck=0\n")
    command = [require("dnf"), f"--config={tmp_path}/dnf.conf", f"--installroot={tmp_path}/root", "--releasever=9"]
    (program := tmp_path / "bin" / "dnf").parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return lambda *words: subprocess.run([program, "--quiet", *words], check=True, capture_output=True).stdout


def test_t_dep_004_dnf_is_only_simulated(prove, machine):
    captured, installs, checked = prove(
        tool("run", "acme", ["acme-tool=1:2.0-1", f"{LONG_NAME}=1"], "good"),
        tool("run", "acme", ["acme-tool=9", "gone=1"], "both"),
        tool("run", "acme", ["acme-tool=2.0", "acme-library=2"], "clash"),
    )
    assert captured.code == 0, captured.err
    assert installs[1]["packages"] == [
        {"name": "acme-library", "version": "3-1"},
        {"name": LONG_NAME, "version": "1-1"},
        {"name": "acme-tool", "version": "1:2.0-1"},
    ]
    assert verdicts(checked) == [
        refusal("both", "no-such-package"),
        refusal("both", "no-such-version"),
        refusal("clash", "conflict"),
    ]
    assert machine("repoquery", "--installed") == b""


def test_a_package_that_is_already_installed_is_proven(prove, machine):
    machine("install", "acme-library-2")
    _, installs, checked = prove(tool("run", "acme", ["acme-library=2-1"]))
    assert (checked.code, installs[0]["packages"]) == (0, [{"name": "acme-library", "version": "2-1"}])


def test_a_repository_that_is_not_there_is_no_missing_package(prove, machine, tmp_path):
    shutil.rmtree(tmp_path / "rpms")
    captured, _, checked = prove(tool("run", "acme", ["acme-tool=2.0"]))
    assert (captured.code, names(checked)) == (3, ["could-not-look"])
    assert "3 attempts" in captured.err
