"""`check` with every rule on and SARIF written, against Python merely parsing the same file."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.catalogues import write_tools
from benchmarks.harness import GATE, Figure, bare_load, compare

# The number of tools, and the targets for time and memory.
SIZES = ((14, 8, 50), (1_000, 11, 80), (10_000, 10, 290))


def measure() -> Iterator[Figure]:
    for count, times, megabytes in SIZES:
        with TemporaryDirectory() as scratch:
            # The small list has findings too, so that locating and writing them is part of its figure.
            file = write_tools(Path(scratch, "tools.json"), count, lies=0.02 if count > 100 else 0.3)
            check = [GATE, "check", file.name, "--format", "sarif", "-o", "out.sarif"]
            bare, gate = compare(bare_load(file), check, cwd=file.parent, runs=21 if count < 10_000 else 5)
        yield Figure(f"{count:,} tools: time", gate.seconds, "s")
        yield Figure(f"{count:,} tools: over `json.load`", gate.seconds / bare.seconds, "times", times)
        yield Figure(f"{count:,} tools: peak memory", gate.megabytes, "MB", megabytes)
