"""Running whole processes, for their cost or their report."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

GATE = str(Path(sys.executable).with_name("mcp-gate"))
CACHE = Path(__file__).resolve().parent.parent / ".cache"
DATA = Path(__file__).with_name("data")
# Installed packages have their bytecode cached, so ours must too.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    at_most: float | None = None


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def bare_load(file: Path | str) -> list[str]:
    """The yardstick: Python starting up and parsing the file."""
    return [sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1], 'rb'))", str(file)]


def cost(command: Sequence[str], cwd: Path | None = None, exits: Sequence[int] = (0, 1)) -> Cost:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=cwd, env=_ENVIRONMENT, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exits:
        raise SystemExit(f"exit {process.returncode}: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def compare(*commands: Sequence[str], cwd: Path | None = None, runs: int = 11) -> list[Cost]:
    """Each command's median time and peak memory. They take turns, after one warm-up, so that noise hits all alike."""
    rounds = [[cost(command, cwd) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(statistics.median(run.seconds for run in costs), max(run.megabytes for run in costs))
        for costs in zip(*rounds, strict=True)
    ]


def report_of(*arguments: str | Path, cwd: Path) -> dict[str, Any]:
    done = subprocess.run([GATE, "check", "--format", "json", *arguments], cwd=cwd, capture_output=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"exit {done.returncode}: {(done.stderr or done.stdout).decode()}")
    return dict(json.loads(done.stdout))


def rate(what: str, hits: Set[Any], among: Set[Any]) -> Figure:
    found = len(hits & among)
    return Figure(f"{what}: {found:,} of {len(among):,}", 100 * found / len(among), "%")
