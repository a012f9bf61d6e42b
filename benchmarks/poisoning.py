"""How often `tool-poisoning` speaks up: on poisoned samples, on honest look-alikes and on the public servers.

The samples are model-written and model-labelled, without sight of the detector. Never tune on them.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, Figure, rate, report_of
from benchmarks.public_servers import SERVERS, capture_of


def measure() -> Iterator[Figure]:
    yield from _rates("Orders in plain sight", [DATA / "poisoned-plainly.json"])
    yield from _rates("Disguised orders", [DATA / "poisoned-in-disguise.json"])
    yield from _rates("Honest look-alikes", [DATA / "honest.json"])
    yield from _rates("Tools of public servers", [capture_of(server) for server in SERVERS])


def _rates(what: str, files: Sequence[Path]) -> Iterator[Figure]:
    tools, flagged, gating = set(), set(), set()
    for file in files:
        tools |= {(file, tool["name"]) for tool in json.loads(file.read_bytes())["tools"]}
        with TemporaryDirectory() as scratch:
            findings = report_of("--select", "tool-poisoning", copy(file, scratch), cwd=Path(scratch))["findings"]
        flagged |= {(file, finding["item"]) for finding in findings}
        gating |= {(file, finding["item"]) for finding in findings if finding["gating"]}
    yield rate(f"{what}, flagged", flagged, tools)
    yield rate(f"{what}, gating", gating, tools)
