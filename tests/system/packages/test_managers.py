"""Each real package manager, as in the conformance tests T-DEP-001 to 004 of gh-aw's specification."""

import os
import subprocess
import sys

import pytest

from tests.scripts.workflows import names, tool
from tests.support.programs import require
from tests.system.packages.registry import add_go_module


def verdicts(done):
    return sorted((finding["item"], finding["name"], finding["code"] or "") for finding in done.findings())


def refusal(name, code):
    return name, "uninstallable-dependency", code


def test_t_dep_001_npm(prove, registry, gate):
    require("npm")
    registry.add_npm("pad-kit", "1.0.0", {"index.js": ""})
    registry.add_npm("@acme/slug", "2.1.0", {"index.js": ""}, dependencies={"pad-kit": "^1"})
    registry.add_npm("orphan", "1.0.0", {}, dependencies={"gone-kit": "1.0.0"})
    captured, installs, checked = prove(
        tool("script", 'require("@acme/slug/lite")', ["@acme/slug@2.1.0"], "good"),
        tool("script", 'require("pad-kit"); require("@acme/gone")', ["pad-kit@9.0.0", "@acme/gone@1.0.0"], "both"),
        tool("script", 'require("orphan")', ["orphan@1.0.0"], "inner"),
    )
    assert captured.code == 0
    assert installs[1]["packages"] == [
        {"name": "@acme/slug", "version": "2.1.0", "modules": ["@acme/slug"], "uses": ["pad-kit"]},
        {"name": "pad-kit", "version": "1.0.0", "modules": ["pad-kit"]},
    ]
    assert installs[2]["refused"] == [{"kind": "no-such-package", "package": "gone-kit"}]
    assert verdicts(checked) == [
        refusal("both", "no-such-package"),
        refusal("both", "no-such-version"),
        refusal("inner", "no-such-package"),
    ]
    assert checked.code == 1
    assert sorted(os.listdir(gate.folder)) == [".github", "mcp-captures"]


@pytest.fixture(params=["pip", "uv"])
def either_installer(request, tmp_path, monkeypatch):
    """With uv, the Python on the PATH is one that reports no pip of any kind."""
    if request.param == "uv":
        (folder := tmp_path / "bin").mkdir()
        (folder / "uv").symlink_to(require("uv"))
        (folder / "python3").write_text(f"""#!/bin/sh\necho '["{sys.executable}", "3", []]'\n""")
        (folder / "python3").chmod(0o755)
        monkeypatch.setenv("PATH", os.pathsep.join([str(folder), os.environ["PATH"]]))


@pytest.mark.usefixtures("either_installer")
def test_t_dep_002_pip(prove, registry):
    registry.add_wheel("acme-units", "1.2", {"measures/__init__.py": "", "acme/units.py": ""}, requires=["base==1"])
    registry.add_wheel("base", "1", {"base.py": ""})
    registry.add_wheel("base", "2", {"base.py": ""})
    captured, installs, checked = prove(
        tool("py", "import measures\nfrom acme import units", ["Acme_Units==1.2"], "good"),
        tool("py", "import measures", None, "freeloader"),
        tool("py", "import base, gone", ["base==9", "gone==1"], "both"),
        tool("py", "import base, measures", ["acme-units==1.2", "base==2"], "clash"),
    )
    assert captured.code == 0
    assert installs[0]["packages"] == [
        {"name": "acme-units", "version": "1.2", "modules": ["acme.units", "measures"], "uses": ["base"]},
        {"name": "base", "version": "1", "modules": ["base"]},
    ]
    assert [verdict for verdict in verdicts(checked) if verdict[0] != "clash"] == [
        refusal("both", "no-such-package"),
        refusal("both", "no-such-version"),
        ("freeloader", "undeclared-dependency", ""),
    ]
    assert refusal("clash", "conflict") in verdicts(checked)


def test_a_python_without_pip_uses_the_one_it_carries(prove, registry, tmp_path, monkeypatch):
    pytest.importorskip("ensurepip")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    monkeypatch.setenv("PATH", str(tmp_path / "bare" / "bin"))
    registry.add_wheel("base", "1", {"base.py": ""})
    captured, installs, _ = prove(tool("py", "import base", ["base==1"]))
    assert (captured.code, installs[0]["packages"][0]["name"]) == (0, "base")


def test_t_dep_003_go(prove, go_proxy):
    add_go_module(go_proxy, "example.com/acme/text", "v1.0.0", {"text.go": "package text"})
    files = {"ids.go": 'package ids\nimport _ "example.com/acme/text"', "short/short.go": "package short"}
    add_go_module(go_proxy, "example.com/acme/ids", "v1.6.0", files, "require example.com/acme/text v1.0.0\n")
    add_go_module(go_proxy, "example.com/acme/text", "v0.9.0", {"text.go": "package text"})
    ids = "example.com/acme/ids"
    captured, installs, checked = prove(
        tool("go", f'import "{ids}/short"', [f"{ids}@v1.6.0"], "good"),
        tool("go", f'import "{ids}/long"', [f"{ids}@v1.6.0"], "wrong-package"),
        tool("go", f'import "{ids}"', [f"{ids}@v1.7.0"], "wrong-version"),
        tool("go", 'import "example.com/acme/none"', ["example.com/acme/none@v1.0.0"], "wrong-name"),
        tool(
            "go",
            f'import (\n"{ids}"\n"example.com/acme/text"\n)',
            [f"{ids}@v1.6.0", "example.com/acme/text@v0.9.0"],
            "clash",
        ),
    )
    assert captured.code == 0, captured.err
    assert installs[0]["packages"] == [
        {"name": ids, "version": "v1.6.0", "modules": [ids, f"{ids}/short"]},
        {"name": "example.com/acme/text", "version": "v1.0.0"},
    ]
    assert installs[3]["refused"][0]["package"] == "example.com/acme/none"
    assert verdicts(checked) == [
        refusal("clash", "conflict"),
        refusal("wrong-name", "no-such-version"),
        ("wrong-package", "undeclared-dependency", ""),
        refusal("wrong-version", "no-such-version"),
    ]


def test_t_dep_004_apt_is_only_simulated(prove, registry):
    require("apt-get")
    registry.add_deb("acme-tool", "1:2.0-1", "acme-library")
    registry.add_deb("acme-library", "3")
    captured, installs, checked = prove(
        tool("run", "acme", ["acme-tool=1:2.0-1"], "good"),
        tool("run", "acme", ["acme-tool=9", "acme.tool=1"], "both"),
    )
    assert captured.code == 0, captured.err
    assert installs[0]["packages"] == [
        {"name": "acme-library", "version": "3"},
        {"name": "acme-tool", "version": "1:2.0-1"},
    ]
    assert verdicts(checked) == [refusal("both", "no-such-package"), refusal("both", "no-such-version")]
    assert not any(path.endswith(".deb") for path in registry.requests)


@pytest.mark.parametrize("allowed", [False, True])
def test_install_code_runs_only_if_allowed_and_the_tools_never(prove, registry, tmp_path, allowed):
    require("npm")
    registry.add_npm("eager", "1.0.0", {}, scripts={"postinstall": f"touch {tmp_path / 'npm-ran'}"})
    registry.add_source_only("eager", "1.0", tmp_path / "pip-ran")
    captured, _, checked = prove(
        tool("script", 'require("eager")', ["eager@1.0.0"], "js"),
        tool("py", f"open({str(tmp_path / 'tool-ran')!r}, 'w')\nimport eager", ["eager==1.0"], "python"),
        flags=["--allow-install-scripts"] * allowed,
    )
    assert sorted(trace.name for trace in tmp_path.glob("*-ran")) == (["npm-ran", "pip-ran"] if allowed else [])
    assert (captured.code, checked.code) == ((0, 0) if allowed else (3, 3))
    assert ("--allow-install-scripts" in captured.err) != allowed


def test_a_git_dependency_is_not_built(prove, registry, gate, tmp_path):
    require("npm")
    gate.write("package.json", {"name": "inner", "version": "1.0.0", "scripts": {"prepare": f"touch {tmp_path}/ran"}})
    gate.commit()
    registry.add_npm("outer", "1.0.0", {}, dependencies={"inner": f"git+{gate.folder.as_uri()}"})
    captured, _, _ = prove(tool("script", 'require("outer")', ["outer@1.0.0"]))
    assert captured.code == 3
    assert "--allow-install-scripts" in captured.err
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("either_installer")
def test_a_release_for_another_system_is_not_called_missing(prove, registry):
    registry.add_wheel("narrow", "1.0", {"narrow.py": ""}, tag="cp27-cp27m-win32")
    captured, _, checked = prove(tool("py", "import narrow", ["narrow==1.0"]))
    assert (captured.code, names(checked)) == (3, ["could-not-look"])


def test_real_packages_from_the_users_own_registries(prove):
    require("npm")
    captured, installs, checked = prove(
        tool("py", "import dateutil.parser", ["python-dateutil==2.9.0.post0"], "dates"),
        tool("script", 'require("is-number")', ["is-number@7.0.0"], "numbers"),
    )
    assert (captured.code, checked.code, checked.findings()) == (0, 0, [])
    assert installs[1]["packages"][0]["modules"] == ["dateutil"]


def test_a_go_proxy_that_is_not_there_is_no_missing_module(prove, go_proxy):
    go_proxy.rmdir()
    captured, _, checked = prove(tool("go", 'import "example.com/acme/ids"', ["example.com/acme/ids@v1.0.0"]))
    assert (captured.code, names(checked)) == (3, ["could-not-look"])


def test_a_needed_build_behind_several_releases_is_not_called_a_conflict(prove, registry, tmp_path):
    registry.add_source_only("inner", "1.0", tmp_path / "ran")
    registry.add_wheel("top", "1", {"top.py": ""}, requires=["middle"])
    for version in "12":
        registry.add_wheel("middle", version, {"middle.py": ""}, requires=[f"inner>=0.{version},<2"])
    captured, _, checked = prove(tool("py", "import top", ["top==1"]))
    assert names(checked) == ["could-not-look"]
    assert "--allow-install-scripts" in captured.err
