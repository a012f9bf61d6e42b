"""A whole `capture --probe`. Memory is that of the largest process, which over stdio may be the server."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.capture import SDKS
from benchmarks.harness import CACHE, GATE, Figure, compare
from tests.live.running import serving
from tests.system.sdks.peers import peer

SECONDS = {"stdio": 10, "http": 5}
MEGABYTES = 200
SECONDS_FOR_100_TOOLS = 20


def measure() -> Iterator[Figure]:
    for transport, seconds in SECONDS.items():
        for sdk, title in SDKS.items():
            with peer(CACHE, sdk, transport) as target:
                yield from _figures(f"{title}, {transport}", target, seconds)
        with serving(transport, "dual", "many-tools") as target:
            yield from _figures(f"100 safe tools, {transport}", target, SECONDS_FOR_100_TOOLS)


def _figures(what: str, target: list[str], seconds: float) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        (probe,) = compare([GATE, "capture", "--probe", *target], cwd=Path(scratch), runs=3)
    yield Figure(f"{what}: time", probe.seconds, "s", seconds)
    yield Figure(f"{what}: peak memory", probe.megabytes, "MB", MEGABYTES)
