"""This project as a user would get it, and the tools that are tried on it."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.command import Gate
from tests.support.programs import require

ROOT = Path(__file__).resolve().parents[2]


def succeed(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command[0]} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def snapshot(folder):
    """A new repository with the working tree's files, so that edits are tested before they are committed."""
    for file in succeed(require("git"), "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / file).is_file() and not file.startswith("tests/"):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, folder / file)
    Gate(folder).commit()
    return folder


def from_pypi(tool_cache, program, version):
    folder = tool_cache / f"{program}-{version}"
    if not (folder / "bin" / program).exists():
        succeed(require("uv"), "venv", "--clear", "--python", sys.executable, folder)
        succeed(require("uv"), "pip", "install", "--python", folder, f"{program}=={version}")
    return folder / "bin" / program
