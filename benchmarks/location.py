"""How many tools of the public servers are found in the code that their packages ship."""

import json
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure, rate, report_of
from benchmarks.public_servers import SERVERS, capture_of, programs_of, tools_of


def measure() -> Iterator[Figure]:
    lines = {(server, tool): line for server in SERVERS for tool, line in located(server)}
    for registry, title in (("pypi", "Python source"), ("npm", "Compiled JavaScript")):
        servers = [server for server in SERVERS if registry in SERVERS[server]]
        tools = {(server, tool["name"]) for server in servers for tool in tools_of(server)}
        yield rate(f"{title}, located", lines.keys(), tools)
    yield rate("Located on a line with the tool's name", {key for key in lines if key[1] in lines[key]}, lines.keys())


def located(server: str) -> Iterator[tuple[str, str]]:
    """Each tool that a finding would point to in the source, with that line."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(_code_of(server), folder / "src", ignore=shutil.ignore_patterns("node_modules", "*.d.ts"))
        # Against a lock that holds none of them, each tool is a finding.
        capture = json.loads(capture_of(server).read_bytes())
        (folder / "capture.json").write_text(
            json.dumps({**capture, "tools": [{"name": "-", "inputSchema": {"type": "object"}}]}), encoding="utf-8"
        )
        report_of("--write-lock", "mcp-gate.lock", cwd=folder)
        shutil.copy(capture_of(server), folder / "capture.json")
        for finding in report_of("--select", "DRIFT", cwd=folder)["findings"]:
            place = finding["location"]
            if finding["itemKind"] == "tool" and place["file"].startswith("src/"):
                yield finding["item"], (folder / place["file"]).read_text("utf-8").split("\n")[place["line"] - 1]


def _code_of(server: str) -> Path:
    installed = programs_of(server).parent
    if package := SERVERS[server].get("npm"):
        root = installed / package.rpartition("@")[0]
        return next(root / name for name in ("dist", "build", "lib", "out") if (root / name).is_dir())
    packages = next(installed.glob("lib/*/site-packages"))
    (distribution,) = distributions(name=SERVERS[server]["pypi"].partition("==")[0], path=[str(packages)])
    return packages / next(file.parts[0] for file in distribution.files or () if file.name == "__init__.py")
