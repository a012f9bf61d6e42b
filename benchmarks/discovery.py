"""A whole `check` of a tree of 100,000 files, against `find` looking for one name in it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import GATE, Figure, compare

ENDINGS = (".ts", ".ts", ".ts", ".py", ".py", ".go", ".css", ".png", ".json", ".md")
FILES = 100_000


def plant(top: Path, folders: int) -> None:
    random = Random(0)
    for number in range(folders):
        folder = top / f"package-{number // 200}" / f"part-{number // 10 % 20}" / f"unit-{number % 10}"
        folder.mkdir(parents=True)
        for file in range(FILES // folders):
            (folder / f"file-{file}{random.choice(ENDINGS)}").touch()
    (top / ".mcp.json").write_text('{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}')


def measure() -> Iterator[Figure]:
    for folders in (10_000, 1_000):
        with TemporaryDirectory() as scratch:
            plant(Path(scratch), folders)
            find, gate = compare(["find", ".", "-name", ".mcp.json"], [GATE, "check"], cwd=Path(scratch))
        what = f"{FILES:,} files in {folders:,} folders ({gate.seconds:.2f} s), over `find`"
        yield Figure(what, gate.seconds / find.seconds, "times", 3)
