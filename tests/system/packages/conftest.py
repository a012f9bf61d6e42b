import json
import os
import sys
from pathlib import Path

import pytest
from jsonschema_rs import Draft202012Validator

import mcp_gate
from mcp_gate.formats.installs import INSTALLS_FILE
from mcp_gate.packages import installation
from tests.scripts.workflows import FILE, workflow
from tests.support.programs import require
from tests.system.packages.registry import Registry

SCHEMA = json.loads((Path(mcp_gate.__file__).parent / "schemas" / "installs.schema.json").read_text())


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
    monkeypatch.setattr(installation, "RETRY_PAUSES", (0, 0))
    return tmp_path / "cache" / "mcp-gate" / "installs"


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The only index that pip, uv, npm and apt know."""
    served = Registry()
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "NPM_CONFIG_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    (tmp_path / "none").mkdir()
    (tmp_path / "sources.list").write_text(f"deb [trusted=yes] {served.url}/apt ./\n")
    places = {"sourcelist": "sources.list", "sourceparts": "none", "parts": "none", "main": "none/apt.conf"}
    (tmp_path / "apt.conf").write_text("".join(f'Dir::Etc::{key} "{tmp_path / at}";\n' for key, at in places.items()))
    settings = {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": f"{served.url}/simple",
        "UV_DEFAULT_INDEX": f"{served.url}/simple",
        "NPM_CONFIG_REGISTRY": served.url,
        "NPM_CONFIG_USERCONFIG": tmp_path / "npmrc",
        "NPM_CONFIG_CACHE": tmp_path / "npm",
        "APT_CONFIG": tmp_path / "apt.conf",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    yield served
    served.close()


@pytest.fixture
def go_proxy(tmp_path, monkeypatch, tool_cache):
    (proxy := tmp_path / "proxy").mkdir()
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], os.path.dirname(require("go"))]))
    monkeypatch.setenv("GOPROXY", proxy.as_uri())
    monkeypatch.setenv("GOSUMDB", "off")
    monkeypatch.setenv("GOCACHE", str(tool_cache / "go-build"))
    return proxy


@pytest.fixture
def prove(gate):
    """Captures these tools, and gives that run, the record's entries and the check that follows."""

    def run(*tools, flags=()):
        gate.write(FILE, workflow(*tools))
        captured = gate.run("capture", "--install", *flags)
        text = gate.read(f"mcp-captures/{INSTALLS_FILE}")
        assert "127.0.0.1" not in text
        assert str(gate.folder.parent) not in text
        Draft202012Validator(SCHEMA).validate(json.loads(text))
        return captured, json.loads(text)["installs"], gate.check()

    return run
