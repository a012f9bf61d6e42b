"""What a cached install adds to a capture, and what script tools add to a check."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import GATE, Figure, compare, cost

_TOOLS = {
    "pip": ("py", "import six", "six==1.16.0"),
    "npm": ("script", 'return require("is-number")(1)', "is-number@7.0.0"),
}
_MANY = 100


def _workflow(folder: Path, tools: list[tuple[str, str, str]]) -> None:
    entries = (
        f"  tool-{number}:\n    {key}: |\n      x{number} = 1\n      {code}\n    dependencies: [{entry}]\n"
        for number, (key, code, entry) in enumerate(tools)
    )
    file = folder / ".github" / "workflows" / "tools.md"
    file.parent.mkdir(parents=True)
    file.write_text(f"---\non: push\nmcp-scripts:\n{''.join(entries)}---\n")


def _capture_in(folder: Path) -> list[str]:
    """The command, in a folder and with a cache of its own."""
    script = 'cd "$1" && XDG_CACHE_HOME="$1" exec "$2" capture --install'
    return ["sh", "-c", script, "sh", str(folder), GATE]


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        _workflow(top / "none", [])
        for manager, tool in _TOOLS.items():
            _workflow(top / manager, [tool])
            cost(_capture_in(top / manager), exits=(0,))
            bare, cached = compare(_capture_in(top / "none"), _capture_in(top / manager))
            yield Figure(f"a cached {manager} install adds", cached.seconds - bare.seconds, "s", at_most=0.5)
        _workflow(top / "many", [*_TOOLS.values()] * (_MANY // len(_TOOLS)))
        (checked,) = compare([GATE, "check"], cwd=top / "many")
        yield Figure(f"check of {_MANY} script tools", checked.seconds, "s")
