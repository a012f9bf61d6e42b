"""`python -m benchmarks [NAME ...]` prints the tables of docs/benchmarks.md."""

import os
import platform
import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import benchmarks


def print_table(name: str) -> None:
    print(f"\n## {name}\n\n| What | Measured | Target |\n|---|--:|--:|", flush=True)
    for what, value, unit, at_most in import_module(f"benchmarks.{name}").measure():
        target = "" if at_most is None else f"{at_most:g} {unit}" + (" (missed)" if value > at_most else "")
        digits = 0 if float(value).is_integer() else 2 if value < 10 else 1
        print(f"| {what} | {value:,.{digits}f} {unit} | {target} |", flush=True)


def every_benchmark() -> list[str]:
    names = (module.name for module in iter_modules(benchmarks.__path__) if module.name != "__main__")
    return [name for name in names if hasattr(import_module(f"benchmarks.{name}"), "measure")]


if len(sys.argv) == 2:
    print_table(sys.argv[1])
else:
    print(
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        flush=True,
    )
    # A process for each, since what one leaves in memory would count towards the next one's peak.
    for name in sys.argv[1:] or every_benchmark():
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
