"""`check` on a valid MCP Description of 1,000 tools, against Python merely parsing the same file."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.catalogues import tools
from benchmarks.harness import GATE, Figure, bare_load, compare, cost

TOOLS = 1_000
AT_MOST_TIMES = 15


def measure() -> Iterator[Figure]:
    document = {
        "$schema": "https://mcpdesc.org/schema/mcp-description/0.8.0.json",
        "mcpdesc": "0.8.0",
        "info": {"name": "catalogue", "version": "1.0.0"},
        "protocolVersions": ["2025-11-25"],
        "tools": list(tools(TOOLS)),
    }
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "catalogue.mcpdesc.json")
        file.write_text(json.dumps(document), encoding="utf-8")
        check = [GATE, "check", file.name, "--format", "sarif", "-o", "out.sarif"]
        validate = [*check, "--select", "DESC"]
        # An invalid document would stop early, and so flatter the figure.
        cost(validate, file.parent, exits=(0,))
        bare, whole, alone = compare(bare_load(file), check, validate, cwd=file.parent, runs=21)
    for what, gate in (("every rule", whole), ("DESC rules only", alone)):
        label = f"MCP Description of {TOOLS:,} tools, {what}"
        yield Figure(f"{label}: time", gate.seconds, "s")
        yield Figure(f"{label}: over `json.load`", gate.seconds / bare.seconds, "times", AT_MOST_TIMES)
