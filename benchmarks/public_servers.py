"""Installing and capturing the servers of data/servers.toml. They run with no network and an empty home folder."""

import json
import os
import subprocess
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import CACHE, DATA, GATE
from tests.support.programs import without_network
from tests.system.sdks.peers import node_packages, python_programs

SERVERS: dict[str, dict[str, Any]] = tomllib.loads((DATA / "servers.toml").read_text(encoding="utf-8"))


def programs_of(name: str) -> Path:
    if package := SERVERS[name].get("npm"):
        return node_packages(CACHE, f"public-{name}", package) / "node_modules" / ".bin"
    return python_programs(CACHE, f"public-{name}", "--only-binary=:all:", SERVERS[name]["pypi"])


def capture_of(name: str) -> Path:
    """Made once for each version of the server."""
    server = SERVERS[name]
    version = (server.get("npm") or server["pypi"]).replace("==", "@").rpartition("@")[2]
    file = CACHE / "public-captures" / f"{name}-{version}.json"
    if not file.exists():
        with TemporaryDirectory() as home:
            _capture(name, Path(home)).replace(file)
    return file


def tools_of(name: str) -> list[dict[str, Any]]:
    return list(json.loads(capture_of(name).read_bytes())["tools"])


def _capture(name: str, home: Path) -> Path:
    if not (isolated := without_network()):
        raise SystemExit("These servers are other people's code, and run only where `unshare -n` works.")
    server = SERVERS[name]
    program, *arguments = server["run"].split()
    options = [
        *(f"--env={variable}=placeholder-0000" for variable in server.get("credentials", ())),
        *(f"--env={variable}=https://placeholder.example" for variable in server.get("urls", ())),
    ]
    file = CACHE / "public-captures" / "unfinished.json"
    command = [GATE, "capture", "--name", name, "-o", file, *options, "--", programs_of(name) / program, *arguments]
    done = subprocess.run([*isolated, *command], cwd=home, env={**os.environ, "HOME": str(home)}, capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return file
