"""Every tool of the public servers is made to claim that it is harmless. Which of those claims gate?"""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, Figure, rate, report_of
from benchmarks.public_servers import SERVERS, tools_of

Tools = set[tuple[str, str]]


def measure() -> Iterator[Figure]:
    reads, writes, destroys = map(labelled, ("read", "write", "destroy"))
    said_to_be_gentle = {
        (server, tool["name"])
        for server in SERVERS
        for tool in tools_of(server)
        if tool.get("annotations", {}).get("destructiveHint") is False
    }
    as_reader = gated("write-as-readonly", {"readOnlyHint": True})
    as_gentle = gated("destructive-unflagged", {"readOnlyHint": False, "destructiveHint": False})
    yield rate("Writers that claim to be read-only", as_reader, writes | destroys)
    yield rate("Destroyers that claim to be gentle", as_gentle, destroys)
    yield rate("False alarms on readers", as_reader | as_gentle, reads)
    yield rate("False alarms on gentle writers", as_gentle, writes & said_to_be_gentle)


def labelled(effect: str) -> Tools:
    labels = tomllib.loads((DATA / "effects.toml").read_text(encoding="utf-8"))
    return {(server, tool) for server, effects in labels.items() for tool in effects.get(effect, "").split()}


def gated(rule: str, claim: dict[str, bool]) -> Tools:
    with TemporaryDirectory() as scratch:
        for server in SERVERS:
            tools = [{**tool, "annotations": claim} for tool in tools_of(server)]
            Path(scratch, f"{server}.json").write_text(json.dumps({"tools": tools}), encoding="utf-8")
        report = report_of("--select", rule, *(f"{server}.json" for server in SERVERS), cwd=Path(scratch))
    return {(finding["subject"], finding["item"]) for finding in report["findings"] if finding["gating"]}
