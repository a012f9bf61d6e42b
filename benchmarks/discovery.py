"""A whole `check` of a tree of 100,000 files, against `find` looking for one name in it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import GATE, Figure, compare

ENDINGS = (".ts", ".ts", ".ts", ".py", ".py", ".go", ".css", ".png", ".json", ".md")
FOLDERS, FILES_IN_EACH = 10_000, 10


def measure() -> Iterator[Figure]:
    random = Random(0)
    with TemporaryDirectory() as scratch:
        for number in range(FOLDERS):
            folder = Path(scratch, f"package-{number // 200}", f"part-{number // 10 % 20}", f"unit-{number % 10}")
            folder.mkdir(parents=True)
            for file in range(FILES_IN_EACH):
                (folder / f"file-{file}{random.choice(ENDINGS)}").touch()
        (folder / ".mcp.json").write_text('{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}')
        find, gate = compare(["find", ".", "-name", ".mcp.json"], [GATE, "check"], cwd=Path(scratch))
    yield Figure("100,000 files in 11,000 folders: time", gate.seconds, "s")
    yield Figure("100,000 files in 11,000 folders: over `find`", gate.seconds / find.seconds, "times", 3)
