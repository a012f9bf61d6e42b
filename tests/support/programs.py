"""Programs that system tests need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

_OUR_FOLDERS = (Path(sys.executable).parent, Path(__file__).resolve().parents[2] / ".cache" / "tools" / "bin")


def require(program):
    """The program's path. Without it the test is skipped, except in CI, where a skip would hide a broken install."""
    found = shutil.which(program, path=os.pathsep.join([*map(str, _OUR_FOLDERS), os.environ["PATH"]]))
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed; see .ci/install")
    return found


def without_network():
    """A prefix that takes the network away from a command, where the system allows that."""
    for prefix in (["unshare", "-n"], ["unshare", "-rn"]):
        if sys.platform == "linux" and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []
